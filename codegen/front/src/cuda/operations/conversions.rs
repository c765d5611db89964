//! Conversions between any two of the integers and the floats.

use spirv::FPRoundingMode as Mode;
use spv_infer_ir::*;
use spv_infer_runtime::soft_float;

use super::floats::limit;
use super::formats::{flush, join, keep_finite, lane_from_word, narrow, unpack};
use super::modifiers::{Modifiers, Rounding};
use super::types::{PtxKind, PtxType};
use crate::llvm::ieee;
use crate::opencl::convert;
use crate::opencl::convert::to_whole;

pub fn exists(from: PtxType, to: PtxType, modifiers: Modifiers) -> bool {
    let are_numbers = from != PtxType::PREDICATE && to != PtxType::PREDICATE && from.lanes == 1;
    let is_exact = !matches!(modifiers.rounding, Rounding::Approximate | Rounding::FullRange | Rounding::TiesAway);
    let can_limit = match (from.is_float(), to.is_float()) {
        (true, true) => true,
        (false, true) => !modifiers.rectifies && !modifiers.saturates,
        (_, false) => !modifiers.rectifies,
    };
    let can_overflow = from.is_float() && to.is_half();
    are_numbers && is_exact && can_limit && !modifiers.is_for_extremes() && (can_overflow || !modifiers.stays_finite)
}

/// A pair has two sources, and the first goes to its high half.
pub fn emit(b: &mut Builder, from: PtxType, to: PtxType, modifiers: Modifiers, sources: &[Value]) -> Value {
    let lane = PtxType { lanes: 1, ..to };
    let lanes: Args = sources.iter().rev().map(|&source| convert_lane(b, source, from, lane, modifiers)).collect();
    join(b, &lanes, to)
}

fn convert_lane(b: &mut Builder, value: Value, from: PtxType, to: PtxType, modifiers: Modifiers) -> Value {
    let ty = to.in_ir(&mut b.types);
    let mode = if let Rounding::Exact(mode) = modifiers.rounding { mode } else { Mode::RTE };
    match (from.is_float(), to.is_float()) {
        (false, false) if modifiers.saturates => convert::saturate(b, value, ty, [from.is_signed(), to.is_signed()]),
        (false, false) => b.resize(value, ty, from.is_signed()),
        (false, true) => from_integer(b, value, from, to, mode),
        (true, gives_float) => {
            // A conversion flushes only what is a `float`.
            let value = if modifiers.flushes && from == PtxType::F32 { flush(b, value, from) } else { value };
            let value = unpack(b, value, from)[0];
            let value = match modifiers.rounding {
                Rounding::Whole(mode) => to_whole(b, value, mode),
                Rounding::Exact(mode) if !gives_float => to_whole(b, value, mode),
                _ => value,
            };
            if !gives_float {
                return to_integer(b, value, ty, to);
            }
            let mut value = limit(b, value, modifiers);
            if modifiers.stays_finite {
                value = keep_finite(b, value, to.format());
            }
            let result = between_floats(b, value, to, mode);
            if modifiers.flushes && to == PtxType::F32 && from != to { flush(b, result, to) } else { result }
        }
    }
}

/// The result saturates. A NaN gives 0, unless either type has 64 bits, when only the top bit is set.
fn to_integer(b: &mut Builder, value: Value, ty: TypeId, to: PtxType) -> Value {
    let integer = ieee::saturate(b, value, ty, to.is_signed());
    if b.ty(value) == TypeId::F32 && to.bits < 64 {
        return integer;
    }
    let is_nan = b.fcmp(FloatPredicate::Uno, value, value);
    let top_bit = b.int(ty, 1 << (to.bits - 1));
    b.select(is_nan, top_bit, integer)
}

fn from_integer(b: &mut Builder, value: Value, from: PtxType, to: PtxType, mode: Mode) -> Value {
    let cast = if from.is_signed() { CastOp::SiToFp } else { CastOp::UiToFp };
    if !to.is_half() {
        let ty = to.in_ir(&mut b.types);
        return rounded(b, cast, value, ty, mode);
    }
    // A `float` holds each integer exactly that is not far too large for a half.
    if from.bits <= 16 || to.kind != PtxKind::BFloat {
        let exact = b.cast(cast, value, TypeId::F32);
        return narrow(b, exact, to, mode);
    }
    let word = soft_float::from_integer(b, value, from.is_signed(), to.format(), mode);
    lane_from_word(b, word, to)
}

fn between_floats(b: &mut Builder, value: Value, to: PtxType, mode: Mode) -> Value {
    match (b.ty(value), to.bits) {
        (_, 16) => narrow(b, value, to, mode),
        (TypeId::F64, 32) => rounded(b, CastOp::FpTrunc, value, TypeId::F32, mode),
        (_, 32) => value,
        _ => b.cast(CastOp::FpExt, value, TypeId::F64),
    }
}

/// To the nearest is the default, which needs no decoration.
fn rounded(b: &mut Builder, cast: CastOp, value: Value, ty: TypeId, mode: Mode) -> Value {
    ieee::rounded(b, cast, value, ty, (mode != Mode::RTE).then_some(mode))
}

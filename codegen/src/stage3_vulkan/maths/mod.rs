//! `OpenCL.std` on Vulkan, at OpenCL's precision. A function is the hardware's where that is exact or the caller
//! accepts an approximation, a few plain operations where those suffice, and libclc's otherwise.

mod conversions;
mod division;
mod floats;
mod fma;
mod guarantees;
mod integers;
mod library;
mod special_values;
mod subnormals;
mod vectors;
mod veils;

use spv_infer_core::ir::*;

use crate::support::float_format::FloatFormat;
use crate::support::native;
use crate::target::Profile;
pub(crate) use conversions::{half_to_float, narrow};
pub(super) use floats::classify;
pub(crate) use guarantees::enforce;
pub(super) use library::Library;

/// Whether Vulkan's form of a plain operation falls short.
pub(super) fn needs_lowering(types: &Types, inst: &Inst, profile: &Profile) -> bool {
    match inst.op {
        Op::Binary(BinOp::FRem) => !inst.flags.has(Flags::APPROXIMATE),
        Op::Binary(BinOp::FDiv) => !profile.floats.has_exact_division,
        Op::Cast(CastOp::FpTrunc) if conversions::narrows_to_nearest_half(types, inst) => !profile.floats.rounds_halves,
        Op::Cast(_) => {
            conversions::saturates(inst) || conversions::rounding(inst).is_some() && !profile.floats.has_rounding_modes
        }
        _ => false,
    }
}

/// Splits bits into an exponent field of at least 1 and the significand that goes with it.
fn unpack(b: &mut Builder, format: FloatFormat, bits: Value) -> (Value, Value) {
    let magnitude = b.binary_imm(BinOp::And, bits, !format.sign());
    let field = b.binary_imm(BinOp::LShr, magnitude, format.fraction);
    let exponent = at_least(b, field, 1);
    let below = b.binary_imm(BinOp::Sub, exponent, 1);
    let below = b.binary_imm(BinOp::Shl, below, format.fraction);
    (exponent, b.binary(BinOp::Sub, magnitude, below))
}

fn to_bits(b: &mut Builder, value: Value) -> Value {
    let ty = b.int_lanes(b.ty(value), b.types.lane_bits(b.ty(value)));
    b.bitcast(value, ty)
}

fn at_least(b: &mut Builder, value: Value, least: i64) -> Value {
    let least = b.module.int(b.ty(value), least);
    native::glsl(b, spirv::GlslStd450Op::SMax, &[value, least])
}

fn at_most(b: &mut Builder, value: Value, most: i64) -> Value {
    let most = b.module.int(b.ty(value), most);
    native::glsl(b, spirv::GlslStd450Op::SMin, &[value, most])
}

/// `left - right`, where `left` is a constant.
fn subtract_from(b: &mut Builder, left: i64, right: Value) -> Value {
    let left = b.module.int(b.ty(right), left);
    b.binary(BinOp::Sub, left, right)
}

/// `condition ? constant : otherwise`, for an integer constant.
fn select_imm(b: &mut Builder, condition: Value, constant: i64, otherwise: Value) -> Value {
    let constant = b.module.int(b.ty(otherwise), constant);
    b.select(condition, constant, otherwise)
}

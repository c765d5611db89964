//! Moves floats of 16 bits to and from `float`, in which most of their arithmetic is done.
//!
//! A `float` has more than twice their digits. So a sum, a product, a quotient or a root that is rounded first to
//! `float` and then to 16 bits is what rounding once would give.

use spirv::FPRoundingMode as Rounding;
use spv_infer_import::round_to_bfloat;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_runtime::soft_float;

use super::types::{PtxKind, PtxType};

/// The lanes of a register of floats, each as a `float` or a `double`.
pub fn unpack(b: &mut Builder, value: Value, ty: PtxType) -> Vec<Value> {
    if ty.kind == PtxKind::BFloat {
        let word = b.resize(value, TypeId::I32, false);
        let halves = [b.binary_imm(Shl, word, 16), b.binary_imm(And, word, !0xffff)];
        return halves[..ty.lanes as usize].iter().map(|&bits| b.bitcast(bits, TypeId::F32)).collect();
    } else if ty.kind == PtxKind::HalfBits {
        let word = b.resize(value, TypeId::I32, false);
        let halves = [word, b.binary_imm(LShr, word, 16)];
        return halves[..ty.lanes as usize].iter().map(|&bits| soft_float::widen_half(b, bits)).collect();
    }
    let lanes = b.split_lanes(value);
    lanes.into_iter().map(|lane| if ty.is_half() { b.cast(CastOp::FpExt, lane, TypeId::F32) } else { lane }).collect()
}

/// The inverse of `unpack`, which rounds to the nearest.
pub fn pack(b: &mut Builder, lanes: &[Value], ty: PtxType) -> Value {
    if !ty.is_half() {
        return lanes[0];
    }
    let narrowed: Vec<Value> = lanes.iter().map(|&lane| narrow(b, lane, ty, Rounding::RTE)).collect();
    join(b, &narrowed, ty)
}

/// Puts lanes of 16 bits into one register, the first lowest.
pub fn join(b: &mut Builder, lanes: &[Value], ty: PtxType) -> Value {
    let register = ty.in_ir(&mut b.types);
    if ty.kind == PtxKind::Float { b.join_lanes(register, lanes) } else { concatenate(b, lanes) }
}

/// One integer that holds all of these, which have one width. The first is lowest.
pub fn concatenate(b: &mut Builder, parts: &[Value]) -> Value {
    let bits = b.types.lane_bits(b.ty(parts[0]));
    let ty = b.types.int(bits * parts.len() as u32);
    parts.iter().zip(0..).fold(b.zero(ty), |whole, (&part, index)| {
        let wide = b.resize(part, ty, false);
        let raised = b.binary_imm(Shl, wide, (index * bits).into());
        b.binary(Or, whole, raised)
    })
}

/// Rounds a `float` or a `double` to one lane of `ty`, which has 16 bits.
pub fn narrow(b: &mut Builder, value: Value, ty: PtxType, mode: Rounding) -> Value {
    match (b.ty(value), mode, ty.kind) {
        (TypeId::F32, Rounding::RTE, PtxKind::BFloat) => round_to_bfloat(b, value),
        (TypeId::F32, Rounding::RTE, PtxKind::Float) => b.cast(CastOp::FpTrunc, value, TypeId::F16),
        _ => {
            let word = soft_float::narrow(b, value, ty.format(), mode);
            lane_from_word(b, word, ty)
        }
    }
}

/// Makes each subnormal lane a zero of its sign. This works on bits, since a device may compare such a number as zero.
pub fn flush(b: &mut Builder, value: Value, ty: PtxType) -> Value {
    let integer = ty.as_bits().in_ir(&mut b.types);
    let fraction = (1 << ty.format().fraction) - 1;
    let mut bits = b.bitcast(value, integer);
    for shift in (0..ty.lanes).map(|lane| lane * ty.bits) {
        let field = b.binary_imm(And, bits, ty.format().infinity() << shift);
        let is_tiny = b.icmp_imm(IntPredicate::Eq, field, 0);
        let cleared = b.binary_imm(And, bits, !(fraction << shift));
        bits = b.select(is_tiny, cleared, bits);
    }
    b.bitcast(bits, b.ty(value))
}

/// Clamps a `float` or a `double` to the finite numbers of a narrower format. A NaN stays.
pub fn keep_finite(b: &mut Builder, value: Value, format: FloatFormat) -> Value {
    let largest = 2f64.powi(format.bias() as i32) * (2.0 - 0.5f64.powi(format.fraction as i32));
    [(FloatPredicate::Ogt, largest), (FloatPredicate::Olt, -largest)].into_iter().fold(value, |value, (past, bound)| {
        let bound = b.module.float(b.ty(value), bound);
        let is_past = b.fcmp(past, value, bound);
        b.select(is_past, bound, value)
    })
}

/// One lane of `ty`, from what soft float gives.
pub fn lane_from_word(b: &mut Builder, word: Value, ty: PtxType) -> Value {
    let lane = PtxType { lanes: 1, ..ty }.in_ir(&mut b.types);
    soft_float::from_word(b, word, lane)
}

//! Moves floats of 16 bits to and from `float`, in which most of their arithmetic is done.
//!
//! A `float` has more than twice their digits. So a sum, a product, a quotient or a root that is rounded first to
//! `float` and then to 16 bits is what rounding once would give.

use spirv::FPRoundingMode as Rounding;
use spv_infer_core::ir::{BinOp::*, *};
use spv_infer_core::round_to_bfloat;

use super::super::library;
use super::types::{Kind, Type};

/// The lanes of a register of floats, each as a `float` or a `double`.
pub fn unpack(b: &mut Builder, value: Value, ty: Type) -> Vec<Value> {
    if ty.kind == Kind::BFloat {
        let word = b.resize(value, TypeId::I32, false);
        let halves = [b.binary_imm(Shl, word, 16), b.binary_imm(And, word, !0xffff)];
        return halves[..ty.lanes as usize].iter().map(|&bits| b.bitcast(bits, TypeId::F32)).collect();
    } else if ty.kind == Kind::HalfBits {
        let word = b.resize(value, TypeId::I32, false);
        let halves = [word, b.binary_imm(LShr, word, 16)];
        return halves[..ty.lanes as usize].iter().map(|&bits| library::call(b, "cuda.widen.half", &[bits])).collect();
    }
    let lanes = b.split_lanes(value);
    lanes.into_iter().map(|lane| if ty.is_half() { b.cast(CastOp::FpExt, lane, TypeId::F32) } else { lane }).collect()
}

/// The inverse of `unpack`, which rounds to the nearest.
pub fn pack(b: &mut Builder, lanes: &[Value], ty: Type) -> Value {
    if !ty.is_half() {
        return lanes[0];
    }
    let narrowed: Vec<Value> = lanes.iter().map(|&lane| narrow(b, lane, ty, Rounding::RTE)).collect();
    join(b, &narrowed, ty)
}

/// Puts lanes of 16 bits into one register, the first lowest.
pub fn join(b: &mut Builder, lanes: &[Value], ty: Type) -> Value {
    let register = ty.in_ir(&mut b.types);
    if ty.kind == Kind::Float { b.join_lanes(register, lanes) } else { concatenate(b, lanes) }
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
pub fn narrow(b: &mut Builder, value: Value, ty: Type, mode: Rounding) -> Value {
    match (b.ty(value), mode, ty.kind) {
        (TypeId::F32, Rounding::RTE, Kind::BFloat) => round_to_bfloat(b, value),
        (TypeId::F32, Rounding::RTE, Kind::HalfBits) => {
            let bits = library::call(b, "cuda.nearest.half", &[value]);
            b.resize(bits, TypeId::I16, false)
        }
        (TypeId::F32, Rounding::RTE, _) => b.cast(CastOp::FpTrunc, value, TypeId::F16),
        (from, ..) => {
            let from = Type::new(Kind::Float, b.types.lane_bits(from));
            let format = format_of(b, from);
            in_software(b, "cuda.narrow", &[value], &[format], ty, mode)
        }
    }
}

/// Makes each subnormal lane a zero of its sign. This works on bits, since a device may compare such a number as zero.
pub fn flush(b: &mut Builder, value: Value, ty: Type) -> Value {
    let integer = ty.as_bits().in_ir(&mut b.types);
    let fraction = (1 << ty.fraction_bits()) - 1;
    let exponent = (i64::MAX >> (64 - ty.bits)) - fraction;
    let mut bits = b.bitcast(value, integer);
    for shift in (0..ty.lanes).map(|lane| lane * ty.bits) {
        let field = b.binary_imm(And, bits, exponent << shift);
        let is_tiny = b.icmp_imm(IntPredicate::Eq, field, 0);
        let cleared = b.binary_imm(And, bits, !(fraction << shift));
        bits = b.select(is_tiny, cleared, bits);
    }
    b.bitcast(bits, b.ty(value))
}

/// Clamps a `float` or a `double` to the finite numbers of a narrower format. A NaN stays.
pub fn keep_finite(b: &mut Builder, value: Value, top_exponent: i32, fraction_bits: u32) -> Value {
    let largest = 2f64.powi(top_exponent) * (2.0 - 0.5f64.powi(fraction_bits as i32));
    [(FloatPredicate::Ogt, largest), (FloatPredicate::Olt, -largest)].into_iter().fold(value, |value, (past, bound)| {
        let bound = b.module.float(b.ty(value), bound);
        let is_past = b.fcmp(past, value, bound);
        b.select(is_past, bound, value)
    })
}

/// The runtime's number for a format: the bits of its exponent, times 256, plus those of its fraction.
pub fn format_of(b: &mut Builder, ty: Type) -> Value {
    let fraction = ty.fraction_bits();
    b.u32((ty.bits - 1 - fraction) << 8 | fraction)
}

/// Calls a function of `codegen/runtime/cuda/rounding.c`, which gives one lane of `ty`. It takes the bits of each of
/// `numbers`, then `more`, the result's format and the mode.
pub fn in_software(b: &mut Builder, name: &str, numbers: &[Value], more: &[Value], ty: Type, mode: Rounding) -> Value {
    let mut args = Vec::new();
    for &number in numbers {
        let integer = b.int_lanes(b.ty(number), b.types.lane_bits(b.ty(number)));
        let bits = b.bitcast(number, integer);
        args.push(b.resize(bits, TypeId::I64, false));
    }
    args.extend(more);
    args.extend([format_of(b, ty), b.u32(mode as u32)]);
    let bits = library::call(b, name, &args);
    let integer = b.types.int(ty.bits);
    let lane = Type { lanes: 1, ..ty };
    let bits = b.resize(bits, integer, false);
    let lane = lane.in_ir(&mut b.types);
    b.bitcast(bits, lane)
}

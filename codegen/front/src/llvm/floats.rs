//! Maths, classes and conversions of floats.
//!
//! Most have an instruction of the same meaning in `OpenCL.std`, as `llvm.sqrt` has `sqrt`. The rest are built from
//! those, as `llvm.lround` is from `round` and a conversion.

use spirv::OpenclStd100Op as Cl;
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::Dialect;

use super::call::{IntrinsicCall, low_mask, maths};
use super::ieee::{extreme, rounded, rounding, saturate};
use crate::tables::look_up;

#[rustfmt::skip]
const SAME_IN_OPENCL: [(&str, Cl); 32] = [
    ("sqrt", Cl::sqrt), ("sin", Cl::sin), ("cos", Cl::cos), ("tan", Cl::tan), ("asin", Cl::asin), ("acos", Cl::acos),
    ("atan", Cl::atan), ("atan2", Cl::atan2), ("sinh", Cl::sinh), ("cosh", Cl::cosh), ("tanh", Cl::tanh),
    ("pow", Cl::pow), ("exp", Cl::exp), ("exp2", Cl::exp2), ("exp10", Cl::exp10), ("log", Cl::log), ("log2", Cl::log2),
    ("log10", Cl::log10), ("fma", Cl::fma), ("fabs", Cl::fabs), ("copysign", Cl::copysign), ("floor", Cl::floor),
    ("ceil", Cl::ceil), ("trunc", Cl::trunc), ("rint", Cl::rint), ("nearbyint", Cl::rint), ("roundeven", Cl::rint),
    ("round", Cl::round), ("minnum", Cl::fmin), ("maxnum", Cl::fmax), ("frem", Cl::fmod), ("fmuladd", Cl::fma),
];

pub fn expand(b: &mut Builder, call: &IntrinsicCall) -> Option<Value> {
    let &IntrinsicCall { name, ty, args, profile } = call;
    let &x = args.first()?;
    let float = b.ty(x);
    if name == "convert.from.fp16" {
        let half = b.bitcast(x, TypeId::F16);
        return Some(b.cast(CastOp::FpExt, half, ty));
    } else if !b.types.is_float(float) {
        return None;
    }
    Some(match name {
        "fmuladd" if profile.floats.splits_fmuladd => {
            let product = b.binary(BinOp::FMul, x, args[1]);
            b.binary(BinOp::FAdd, product, args[2])
        }
        // OpenCL's `fma` is exact on every device, and so is a long routine on one that has no such instruction.
        "fmuladd" if profile.dialect() == Dialect::Kernel => maths(b, Cl::mad, ty, args),
        "fmuladd" if !profile.floats.fused_widths.contains(b.types.lane_bits(ty)) => maths(b, Cl::mad, ty, args),
        "minimum" | "maximum" | "minimumnum" | "maximumnum" => extreme(b, name, x, args[1]),
        "powi" | "ldexp" => {
            let exponent = narrow_exponent(b, args[1]);
            let exponent = b.splat(exponent, ty);
            maths(b, if name == "powi" { Cl::pown } else { Cl::ldexp }, ty, &[x, exponent])
        }
        "lround" | "llround" | "lrint" | "llrint" => {
            let whole = maths(b, if name.ends_with("round") { Cl::round } else { Cl::rint }, float, &[x]);
            b.cast(CastOp::FpToSi, whole, ty)
        }
        "canonicalize" => {
            let one = b.float(ty, 1.0);
            b.binary(BinOp::FMul, x, one)
        }
        "sincos" | "sincospi" => {
            let ops = if name == "sincos" { [Cl::sin, Cl::cos] } else { [Cl::sinpi, Cl::cospi] };
            let parts = ops.map(|op| maths(b, op, float, &[x]));
            b.emit(Op::Construct, ty, &parts)
        }
        "modf" => {
            let whole = maths(b, Cl::trunc, float, &[x]);
            let zero = b.float(float, 0.0);
            let is_whole = b.fcmp(Oeq, whole, x);
            let difference = b.binary(BinOp::FSub, x, whole);
            let fraction = b.select(is_whole, zero, difference);
            let fraction = maths(b, Cl::copysign, float, &[fraction, x]);
            b.emit(Op::Construct, ty, &[fraction, whole])
        }
        "frexp" => {
            const NORMAL_OR_SUBNORMAL: u64 = 0b01_1001_1000;
            let int = b.int_lanes(float, 32);
            let logarithm = maths(b, Cl::ilogb, int, &[x]);
            let zero = b.int(int, 0);
            let has_exponent = is_class(b, x, NORMAL_OR_SUBNORMAL);
            let above = b.binary_imm(BinOp::Add, logarithm, 1);
            let exponent = b.select(has_exponent, above, zero);
            let negated = b.binary(BinOp::Sub, zero, exponent);
            let parts = [maths(b, Cl::ldexp, float, &[x, negated]), b.resize(exponent, b.types.member(ty, 1).ty, true)];
            b.emit(Op::Construct, ty, &parts)
        }
        "is.fpclass" => is_class(b, x, b.as_bits(args[1])?),
        "fptoui.sat" | "fptosi.sat" => saturate(b, x, ty, name == "fptosi.sat"),
        "convert.to.fp16" => {
            let half = b.cast(CastOp::FpTrunc, x, TypeId::F16);
            b.bitcast(half, ty)
        }
        "fptrunc.round" => {
            let mode = rounding(b, args)?;
            rounded(b, CastOp::FpTrunc, x, ty, Some(mode))
        }
        _ => maths(b, look_up(&SAME_IN_OPENCL, name)?, ty, args),
    })
}

/// An exponent as an `i32`. One that is cut off is still far outside every float's range.
fn narrow_exponent(b: &mut Builder, mut exponent: Value) -> Value {
    let ty = b.ty(exponent);
    if b.types.lane_bits(ty) > 32 {
        for (predicate, limit) in [(IntPredicate::Sgt, i32::MIN), (IntPredicate::Slt, i32::MAX)] {
            let limit = b.int(ty, limit.into());
            exponent = super::integers::extreme(b, predicate, exponent, limit);
        }
    }
    let int = b.int_lanes(ty, 32);
    b.resize(exponent, int, true)
}

/// Each class is a range of bit patterns, so the test works where NaNs and subnormals may be ignored.
pub fn is_class(b: &mut Builder, x: Value, classes: u64) -> Value {
    let bits = b.types.lane_bits(b.ty(x));
    let int = b.int_lanes(b.ty(x), bits);
    let normal: u64 = 1 << FloatFormat::of(&b.types, b.ty(x)).fraction;
    let sign = 1 << (bits - 1);
    let infinity = sign - normal;
    let pattern = b.bitcast(x, int);
    let all_but_sign = low_mask(b, int, bits - 1);
    let magnitude = b.binary(BinOp::And, pattern, all_but_sign);
    // LLVM's bits for the negative and the positive class, and the magnitudes in it.
    let ranges = [
        (0, 0, infinity + 1..infinity + normal / 2),
        (1, 1, infinity + normal / 2..sign),
        (2, 9, infinity..infinity + 1),
        (3, 8, normal..infinity),
        (4, 7, 1..normal),
        (5, 6, 0..1),
    ];
    let mask = b.int_lanes(int, 1);
    let mut result = None;
    for (negative, positive, range) in ranges {
        let (tested, start) = match (classes >> negative & 1, classes >> positive & 1) {
            (0, 0) => continue,
            (1, 0) => (pattern, range.start | sign),
            (0, _) => (pattern, range.start),
            _ => (magnitude, range.start),
        };
        let above = b.binary_imm(BinOp::Sub, tested, start as i64);
        let is_in = b.icmp_imm(IntPredicate::Ult, above, (range.end - range.start) as i64);
        result = Some(result.map_or(is_in, |earlier| b.binary(BinOp::Or, earlier, is_in)));
    }
    result.unwrap_or_else(|| b.int(mask, 0))
}

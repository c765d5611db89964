//! Maths, classes and conversions of floats.
//!
//! Most have an instruction of the same meaning in `OpenCL.std`, as `llvm.sqrt` has `sqrt`. The rest are built from
//! those, as `llvm.lround` is from `round` and a conversion.

use spirv::{FPRoundingMode, OpenclStd100Op as Cl};
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::{Call, low_mask, maths, range};

#[rustfmt::skip]
const SAME_IN_OPENCL: [(&str, Cl); 32] = [
    ("sqrt", Cl::sqrt), ("sin", Cl::sin), ("cos", Cl::cos), ("tan", Cl::tan), ("asin", Cl::asin), ("acos", Cl::acos),
    ("atan", Cl::atan), ("atan2", Cl::atan2), ("sinh", Cl::sinh), ("cosh", Cl::cosh), ("tanh", Cl::tanh),
    ("pow", Cl::pow), ("exp", Cl::exp), ("exp2", Cl::exp2), ("exp10", Cl::exp10), ("log", Cl::log), ("log2", Cl::log2),
    ("log10", Cl::log10), ("fma", Cl::fma), ("fabs", Cl::fabs), ("copysign", Cl::copysign), ("floor", Cl::floor),
    ("ceil", Cl::ceil), ("trunc", Cl::trunc), ("rint", Cl::rint), ("nearbyint", Cl::rint), ("roundeven", Cl::rint),
    ("round", Cl::round), ("minnum", Cl::fmin), ("maxnum", Cl::fmax), ("frem", Cl::fmod), ("fmuladd", Cl::fma),
];

pub fn expand(b: &mut Builder, call: &Call) -> Option<Value> {
    let &Call { name, ty, args, profile } = call;
    if let Some(name) = name.strip_prefix("experimental.constrained.") {
        return super::constrained::expand(b, &Call { name, ..*call });
    }
    let &x = args.first()?;
    let float = b.ty(x);
    if name == "convert.from.fp16" {
        let half = b.bitcast(x, TypeId::F16);
        return Some(b.cast(CastOp::FpExt, half, ty));
    } else if !b.types.is_float(float) {
        return None;
    }
    Some(match name {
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
            let (whole, zero) = (maths(b, Cl::trunc, float, &[x]), b.float(float, 0.0));
            let (is_whole, difference) = (b.fcmp(Oeq, whole, x), b.binary(BinOp::FSub, x, whole));
            let fraction = b.select(is_whole, zero, difference);
            let fraction = maths(b, Cl::copysign, float, &[fraction, x]);
            b.emit(Op::Construct, ty, &[fraction, whole])
        }
        "frexp" => {
            const NORMAL_OR_SUBNORMAL: u64 = 0b01_1001_1000;
            let int = b.int_lanes(float, 32);
            let (logarithm, zero) = (maths(b, Cl::ilogb, int, &[x]), b.int(int, 0));
            let (has_exponent, above) = (is_class(b, x, NORMAL_OR_SUBNORMAL), b.binary_imm(BinOp::Add, logarithm, 1));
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
        _ => maths(b, SAME_IN_OPENCL.iter().find(|pair| pair.0 == name)?.1, ty, args),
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

pub(super) fn rounding(module: &Module, args: &[Value]) -> Option<FPRoundingMode> {
    args.iter().find_map(|&arg| match module.as_const(arg)? {
        Const::Text(text) => match text.strip_prefix("round.")? {
            "tonearest" => Some(FPRoundingMode::RTE),
            "towardzero" => Some(FPRoundingMode::RTZ),
            "upward" => Some(FPRoundingMode::RTP),
            "downward" => Some(FPRoundingMode::RTN),
            _ => None,
        },
        _ => None,
    })
}

pub(super) fn rounded(b: &mut Builder, op: CastOp, value: Value, ty: TypeId, mode: Option<FPRoundingMode>) -> Value {
    let result = b.cast(op, value, ty);
    // A boolean becomes a select, which has no rounding.
    if let Some(mode) = mode
        && b.types.lane(b.ty(value)) != TypeId::BOOL
    {
        b.decorate(result, native::decoration(spirv::Decoration::FPRoundingMode, &[mode as u32]));
    }
    result
}

/// IEEE 754-2019's minima and maxima, in which -0 is below +0. The plain ones give NaN if either operand is one.
pub fn extreme(b: &mut Builder, name: &str, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let (op, merge_signs) = if name.starts_with("min") { (Cl::fmin, BinOp::Or) } else { (Cl::fmax, BinOp::And) };
    let int = b.int_lanes(ty, b.types.lane_bits(ty));
    let [x_bits, y_bits] = [x, y].map(|value| b.bitcast(value, int));
    let merged = b.binary(merge_signs, x_bits, y_bits);
    let (is_tie, if_tie, usual) = (b.fcmp(Oeq, x, y), b.bitcast(merged, ty), maths(b, op, ty, &[x, y]));
    let ordered = b.select(is_tie, if_tie, usual);
    if name.ends_with("num") {
        return ordered;
    }
    let (has_nan, nan) = (b.fcmp(Uno, x, y), b.float(ty, f64::NAN));
    b.select(has_nan, nan, ordered)
}

/// Each class is a range of bit patterns, so the test works where NaNs and subnormals may be ignored.
pub fn is_class(b: &mut Builder, x: Value, classes: u64) -> Value {
    let bits = b.types.lane_bits(b.ty(x));
    let int = b.int_lanes(b.ty(x), bits);
    let normal: u64 = 1 << FloatFormat::of(&b.types, b.ty(x)).fraction;
    let sign = 1 << (bits - 1);
    let (infinity, pattern) = (sign - normal, b.bitcast(x, int));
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

/// Converts a float to the nearest integer that the type has, toward zero. NaN gives 0.
pub fn saturate(b: &mut Builder, x: Value, ty: TypeId, signed: bool) -> Value {
    let float = b.ty(x);
    // A bound that the float cannot hold becomes infinite, which is right: every finite value then fits.
    let bound = 2f64.powi((b.types.lane_bits(ty) - u32::from(signed)) as i32);
    let (low, high) = (b.float(float, if signed { -bound } else { 0.0 }), b.float(float, bound));
    let ([least, greatest], zero) = (range(b, ty, signed), b.int(ty, 0));
    // To convert what does not fit is undefined behaviour in SPIR-V, even if the result is not used.
    let (is_above, is_below, harmless) = (b.fcmp(Ogt, x, low), b.fcmp(Olt, x, high), b.float(float, 0.0));
    let fits = b.binary(BinOp::And, is_above, is_below);
    let fitting = b.select(fits, x, harmless);
    let mut result = b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, fitting, ty);
    for (predicate, against, then) in [(Ole, low, least), (Oge, high, greatest), (Uno, x, zero)] {
        let holds = b.fcmp(predicate, x, against);
        result = b.select(holds, then, result);
    }
    result
}

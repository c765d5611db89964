//! The functions of floats that are one instruction of Vulkan, or a few.
//!
//! `floor` is `Floor`. `round` is `Trunc`, plus one away from zero if the rest is at least a half.

use std::f64::consts::{LOG2_10, LOG10_2, PI};

use spirv::GlslStd450Op as Glsl;
use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_ir::BinOp::{And, FAdd, FDiv, FMul, FSub, Or};
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::edit::addresses::unviewed;
use spv_infer_ir::{BinOp, Builder, CastOp, Flags, FloatFormat, Inst, IntPredicate, TypeId, Value};
use spv_infer_targets::native::glsl;

/// As precise as OpenCL asks, at every width.
const EXACT: [(Std, Glsl); 13] = [
    (ceil, Glsl::Ceil),
    (floor, Glsl::Floor),
    (trunc, Glsl::Trunc),
    (rint, Glsl::RoundEven),
    (fabs, Glsl::FAbs),
    (fmax, Glsl::NMax),
    (fmin, Glsl::NMin),
    (fmax_common, Glsl::FMax),
    (fmin_common, Glsl::FMin),
    (fclamp, Glsl::NClamp),
    (sqrt, Glsl::Sqrt),
    (rsqrt, Glsl::InverseSqrt),
    (mad, Glsl::Fma),
];

/// Looser than OpenCL asks, and not for doubles.
const APPROXIMATE: [(Std, Glsl); 18] = [
    (sin, Glsl::Sin),
    (cos, Glsl::Cos),
    (tan, Glsl::Tan),
    (asin, Glsl::Asin),
    (acos, Glsl::Acos),
    (atan, Glsl::Atan),
    (atan2, Glsl::Atan2),
    (sinh, Glsl::Sinh),
    (cosh, Glsl::Cosh),
    (tanh, Glsl::Tanh),
    (asinh, Glsl::Asinh),
    (acosh, Glsl::Acosh),
    (atanh, Glsl::Atanh),
    (exp, Glsl::Exp),
    (exp2, Glsl::Exp2),
    (log, Glsl::Log),
    (log2, Glsl::Log2),
    (powr, Glsl::Pow),
];

/// A function, its `native_` form and its `half_` form, which still bounds the relative error.
const RELAXED: [[Std; 3]; 12] = [
    [cos, native_cos, half_cos],
    [sin, native_sin, half_sin],
    [tan, native_tan, half_tan],
    [exp, native_exp, half_exp],
    [exp2, native_exp2, half_exp2],
    [exp10, native_exp10, half_exp10],
    [log, native_log, half_log],
    [log2, native_log2, half_log2],
    [log10, native_log10, half_log10],
    [powr, native_powr, half_powr],
    [sqrt, native_sqrt, half_sqrt],
    [rsqrt, native_rsqrt, half_rsqrt],
];

/// The plain function behind a relaxed one, and whether any precision will do.
pub(super) fn precise_form(opcode: Std) -> (Std, bool) {
    RELAXED.iter().find(|forms| forms.contains(&opcode)).map_or((opcode, false), |forms| (forms[0], forms[1] == opcode))
}

pub(super) fn is_in_hardware(opcode: Std) -> bool {
    matches!(opcode, exp10 | log10 | pow | pown | cbrt | hypot | fmod | length | distance | normalize)
        || APPROXIMATE.iter().any(|function| function.0 == opcode)
}

pub(super) fn store_result(b: &mut Builder, pointer: Value, value: Value) {
    b.store_aligned(unviewed(b, pointer), value);
}

pub(super) fn lower(b: &mut Builder, opcode: Std, ty: TypeId, args: &[Value]) -> Option<Value> {
    let opcode = precise_form(opcode).0;
    if opcode == tanh {
        // The device may divide one exponential by another, and both overflow. Past 10 the result rounds to 1 anyway.
        let limit = if b.types.lane(ty) == TypeId::F16 { 5.0 } else { 10.0 };
        if b.flags.has(Flags::NO_NANS) {
            let [low, high] = [-limit, limit].map(|bound| b.float(ty, bound));
            let bounded = glsl(b, Glsl::FClamp, &[args[0], low, high]);
            return Some(glsl(b, Glsl::Tanh, &[bounded]));
        }
        let is_low = b.fcmp_imm(Olt, args[0], -limit);
        let is_high = b.fcmp_imm(Ogt, args[0], limit);
        let raised = b.select_float(is_low, -limit, args[0]);
        let bounded = b.select_float(is_high, limit, raised);
        return Some(glsl(b, Glsl::Tanh, &[bounded]));
    }
    if let Some(&(_, function)) = EXACT.iter().chain(&APPROXIMATE).find(|function| function.0 == opcode) {
        return Some(glsl(b, function, args));
    }
    Some(match (opcode, args) {
        (native_divide | half_divide, &[x, y]) => b.binary(FDiv, x, y),
        (native_recip | half_recip, &[x]) => {
            let one = b.float(ty, 1.0);
            b.binary(FDiv, one, x)
        }
        (exp10, &[x]) => {
            let power = b.binary_float(FMul, x, LOG2_10);
            glsl(b, Glsl::Exp2, &[power])
        }
        (log10, _) => {
            let power = glsl(b, Glsl::Log2, args);
            b.binary_float(FMul, power, LOG10_2)
        }
        (pow, &[x, y]) => approximate_power(b, x, y),
        (pown, &[x, n]) => {
            let y = b.cast(CastOp::SiToFp, n, ty);
            approximate_power(b, x, y)
        }
        (cbrt, &[x]) => {
            let operands = [glsl(b, Glsl::FAbs, args), b.float(ty, 1.0 / 3.0)];
            let root = glsl(b, Glsl::Pow, &operands);
            with_sign(b, root, x)
        }
        (hypot, &[x, y]) => {
            let square = b.binary(FMul, y, y);
            let sum = glsl(b, Glsl::Fma, &[x, x, square]);
            glsl(b, Glsl::Sqrt, &[sum])
        }
        (fmod, &[x, y]) => b.binary(BinOp::FRem, x, y),
        (degrees, &[x]) => b.binary_float(FMul, x, 180.0 / PI),
        (radians, &[x]) => b.binary_float(FMul, x, PI / 180.0),
        (copysign, &[x, y]) => with_sign(b, x, y),
        (round, &[x]) => {
            let whole = glsl(b, Glsl::Trunc, args);
            let rest = b.binary(FSub, x, whole);
            let rest = glsl(b, Glsl::FAbs, &[rest]);
            let zero = b.zero(ty);
            let away = b.fcmp_imm(Oge, rest, 0.5);
            let increment = b.select_float(away, 1.0, zero);
            let increment = with_sign(b, increment, x);
            b.binary(FAdd, whole, increment)
        }
        (sign, &[x]) => {
            let positive = b.fcmp_imm(Ogt, x, 0.0);
            let negative = b.fcmp_imm(Olt, x, 0.0);
            let is_nan = b.fcmp(Uno, x, x);
            [(positive, 1.0), (negative, -1.0), (is_nan, 0.0)]
                .iter()
                .fold(x, |rest, it| b.select_float(it.0, it.1, rest))
        }
        (step, &[edge, x]) => {
            let below = b.fcmp(Olt, x, edge);
            let one = b.float(ty, 1.0);
            b.select_float(below, 0.0, one)
        }
        (smoothstep, _) => glsl(b, Glsl::SmoothStep, args),
        (mix, &[x, y, share]) => {
            let span = b.binary(FSub, y, x);
            glsl(b, Glsl::Fma, &[span, share, x])
        }
        (nan, &[code]) => {
            let format = FloatFormat::of(&b.types, ty);
            let bits = b.int_lanes(ty, format.bits as u32);
            let code = b.resize(code, bits, false);
            let bits = b.binary_imm(Or, code, format.infinity() | 1 << (format.fraction - 1));
            b.bitcast(bits, ty)
        }
        (nextafter, &[x, y]) => next_after(b, x, y),
        (fract | modf, &[x, out]) => split(b, opcode, x, out),
        _ => return None,
    })
}

pub(super) fn with_sign(b: &mut Builder, magnitude: Value, signed: Value) -> Value {
    let ty = b.ty(magnitude);
    let mask = FloatFormat::of(&b.types, ty).sign();
    let magnitude = b.float_bits(magnitude);
    let signed = b.float_bits(signed);
    let magnitude = b.binary_imm(And, magnitude, !mask);
    let signed = b.binary_imm(And, signed, mask);
    let bits = b.binary(Or, magnitude, signed);
    b.bitcast(bits, ty)
}

/// The hardware's power is undefined for a base that is not positive.
fn approximate_power(b: &mut Builder, x: Value, y: Value) -> Value {
    let base = glsl(b, Glsl::FAbs, &[x]);
    let power = glsl(b, Glsl::Pow, &[base, y]);
    let half = b.binary_float(FMul, y, 0.5);
    let rest = glsl(b, Glsl::Fract, &[half]);
    let is_odd = b.fcmp_imm(Oeq, rest, 0.5);
    let signed = with_sign(b, power, x);
    let is_zeroth = b.fcmp_imm(Oeq, y, 0.0);
    let power = b.select(is_odd, signed, power);
    b.select_float(is_zeroth, 1.0, power)
}

/// On the bits alone, since a device may compare subnormal numbers as zero.
fn next_after(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let format = FloatFormat::of(&b.types, b.ty(x));
    let [from, to] = [x, y].map(|value| {
        let bits = b.float_bits(value);
        let negative = b.icmp_imm(IntPredicate::Slt, bits, 0);
        let mirrored = b.imm_binary(BinOp::Sub, format.sign(), bits);
        b.select(negative, mirrored, bits)
    });
    let rises = b.icmp(IntPredicate::Slt, from, to);
    let down = b.module.int(b.ty(from), -1);
    let change = b.select_imm(rises, 1, down);
    let rank = b.binary(BinOp::Add, from, change);
    let nearer = b.select(rises, from, rank);
    let negative = b.icmp_imm(IntPredicate::Slt, nearer, 0);
    let mirrored = b.imm_binary(BinOp::Sub, format.sign(), rank);
    let next = b.select(negative, mirrored, rank);
    let next = b.bitcast(next, ty);
    let same = b.icmp(IntPredicate::Eq, from, to);
    let unordered = b.fcmp(Uno, x, y);
    let next = b.select(same, y, next);
    b.select_float(unordered, f64::NAN, next)
}

/// `fract` or `modf`: stores the whole part, and gives the rest.
fn split(b: &mut Builder, opcode: Std, x: Value, out: Value) -> Value {
    let whole = glsl(b, if opcode == fract { Glsl::Floor } else { Glsl::Trunc }, &[x]);
    store_result(b, out, whole);
    let rest = b.binary(FSub, x, whole);
    let is_whole = b.fcmp(Oeq, x, whole);
    let rest = b.select_float(is_whole, 0.0, rest);
    if opcode == modf {
        return with_sign(b, rest, x);
    }
    let below_one = 1.0 - 0.5f64.powi(FloatFormat::of(&b.types, b.ty(x)).fraction as i32 + 1);
    let rounded_up = b.fcmp_imm(Oge, rest, 1.0);
    let rest = b.select_float(rounded_up, below_one, rest);
    // A zero and an infinity give a zero of their sign.
    let magnitude = glsl(b, Glsl::FAbs, &[x]);
    let [is_zero, is_infinite] = [0.0, f64::INFINITY].map(|edge| b.fcmp_imm(Oeq, magnitude, edge));
    let keeps_sign = b.binary(Or, is_zero, is_infinite);
    let signed = with_sign(b, rest, x);
    b.select(keeps_sign, signed, rest)
}

/// The classifications and comparisons that only kernels have as instructions.
pub(crate) fn classify(b: &mut Builder, opcode: spirv::Op, inst: &Inst) -> Option<Value> {
    use spirv::Op::{IsFinite, IsNormal, LessOrGreater, Ordered, SignBitSet, Unordered};
    match (opcode, &inst.args[..]) {
        (Ordered, &[x, y]) => Some(b.fcmp(Ord, x, y)),
        (Unordered, &[x, y]) => Some(b.fcmp(Uno, x, y)),
        (LessOrGreater, &[x, y]) => Some(b.fcmp(One, x, y)),
        (SignBitSet | IsFinite | IsNormal, &[x]) => {
            let format = FloatFormat::of(&b.types, b.ty(x));
            let bits = b.float_bits(x);
            if opcode == SignBitSet {
                return Some(b.icmp_imm(IntPredicate::Slt, bits, 0));
            }
            let least = if opcode == IsNormal { 1 << format.fraction } else { 0 };
            let magnitude = b.binary_imm(And, bits, !format.sign());
            let above = b.binary_imm(BinOp::Sub, magnitude, least);
            Some(b.icmp_imm(IntPredicate::Ult, above, format.infinity() - least))
        }
        _ => None,
    }
}

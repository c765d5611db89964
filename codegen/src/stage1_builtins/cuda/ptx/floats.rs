//! Arithmetic on floats.
//!
//! What rounds to the nearest is the device's own operation. SPIR-V has no arithmetic that rounds in another direction,
//! so that is soft float. `.ftz` is taken to allow the flushing of subnormal numbers, and not to demand it.

use spirv::{FPRoundingMode as Rounding, OpenclStd100Op as Std};
use spv_infer_core::ir::{BinOp::*, *};

use super::formats::{in_software, pack, unpack};
use super::step::Step;
use super::types::{Kind, Type};
use crate::stage1_builtins::llvm;
use crate::stage1_builtins::opencl::maths::extended;

fn float_type(s: &mut Step) -> Option<Type> {
    s.take("ftz");
    s.ty().filter(|ty| ty.is_float())
}

fn operands(s: &mut Step, ty: Type, count: usize) -> Option<Vec<Value>> {
    s.expect_operands(count + 1)?;
    (1..=count).map(|position| s.read(position, ty)).collect()
}

/// Computes each lane as a `float` or a `double`, and sets the result.
fn by_lane(s: &mut Step, ty: Type, args: &[Value], each: impl Fn(&mut Builder, &[Value]) -> Value) -> Option<()> {
    let (saturates, rectifies) = (s.take("sat"), s.take("relu"));
    let (unpacked, b): (Vec<_>, _) = (args.iter().map(|&arg| unpack(s.b, arg, ty)).collect(), &mut *s.b);
    let mut lanes = Vec::new();
    for lane in 0..ty.lanes as usize {
        let mut result = each(b, &unpacked.iter().map(|arg| arg[lane]).collect::<Args>());
        if saturates {
            result = saturate(b, result);
        } else if rectifies {
            result = rectify(b, result);
        }
        lanes.push(result);
    }
    let result = pack(b, &lanes, ty);
    s.write(result, ty)
}

/// Clamps to the range from 0 to 1. A NaN becomes 0.
pub fn saturate(b: &mut Builder, value: Value) -> Value {
    let [zero, one] = [0.0, 1.0].map(|bound| b.module.float(b.ty(value), bound));
    let (is_positive, is_large) = (b.fcmp(FloatPredicate::Ogt, value, zero), b.fcmp(FloatPredicate::Ogt, value, one));
    let raised = b.select(is_positive, value, zero);
    b.select(is_large, one, raised)
}

/// Makes a negative number 0. A NaN stays.
pub fn rectify(b: &mut Builder, value: Value) -> Value {
    let zero = b.module.float(b.ty(value), 0.0);
    let is_negative = b.fcmp(FloatPredicate::Ole, value, zero);
    b.select(is_negative, zero, value)
}

pub fn arithmetic(s: &mut Step) -> Option<()> {
    let (ty, rounding, name) = (float_type(s)?, s.rounding(), s.name);
    let count = match name {
        "fma" | "mad" => 3,
        "rcp" | "sqrt" => 1,
        _ => 2,
    };
    let args = operands(s, ty, count)?;
    if let Some(mode) = rounding.filter(|&mode| mode != Rounding::RTE) {
        return if ty.is_half() { None } else { by_lane(s, ty, &args, |b, args| directed(b, name, args, ty, mode)) };
    }
    let is_loose = matches!(name, "div" | "rcp" | "sqrt") && (s.take("approx") || s.take("full"));
    let flags = match (name, rounding) {
        _ if is_loose => Flags::APPROXIMATE.when(!s.instruction.opcode.contains("full") && ty.bits < 64),
        ("div" | "rcp" | "sqrt", _) => Flags::CORRECTLY_ROUNDED,
        // Only an instruction that names no rounding may be fused with another.
        (_, None) => Flags::CONTRACT,
        _ => Flags::NONE,
    };
    if ty.kind == Kind::Float && matches!(name, "add" | "sub" | "mul") && s.modifiers.is_empty() {
        let result = s.b.with_flags(flags, |b| to_nearest(b, name, &args));
        return s.write(result, ty);
    }
    by_lane(s, ty, &args, |b, args| match *args {
        [left, right, addend] if ty.is_half() => fused_for_halves(b, left, right, addend),
        _ => b.with_flags(flags, |b| to_nearest(b, name, args)),
    })
}

fn to_nearest(b: &mut Builder, name: &str, args: &[Value]) -> Value {
    match name {
        "add" => b.binary(FAdd, args[0], args[1]),
        "sub" => b.binary(FSub, args[0], args[1]),
        "mul" => b.binary(FMul, args[0], args[1]),
        "div" => b.binary(FDiv, args[0], args[1]),
        "sqrt" => extended(b, Std::sqrt, args),
        "rcp" => {
            let one = b.module.float(b.ty(args[0]), 1.0);
            b.binary(FDiv, one, args[0])
        }
        _ => extended(b, Std::fma, args),
    }
}

/// `left × right + addend` as a `float` that is rounded to odd, so that it can be rounded again to 16 bits. The product
/// is exact, and Knuth's two-sum gives the error of the sum.
fn fused_for_halves(b: &mut Builder, left: Value, right: Value, addend: Value) -> Value {
    let product = b.binary(FMul, left, right);
    let sum = b.binary(FAdd, product, addend);
    let kept_addend = b.binary(FSub, sum, product);
    let kept_product = b.binary(FSub, sum, kept_addend);
    let lost = [b.binary(FSub, product, kept_product), b.binary(FSub, addend, kept_addend)];
    let (error, zero) = (b.binary(FAdd, lost[0], lost[1]), b.float(TypeId::F32, 0.0));
    let [sum_bits, error_bits] = [sum, error].map(|value| b.bitcast(value, TypeId::I32));
    // If the signs differ the sum was rounded away from zero, and the float before it is the truncation.
    let signs = b.binary(Xor, sum_bits, error_bits);
    let was_rounded_away = b.binary_imm(LShr, signs, 31);
    let truncated = b.binary(Sub, sum_bits, was_rounded_away);
    let odd = b.binary_imm(Or, truncated, 1);
    let (is_inexact, odd) = (b.fcmp(FloatPredicate::One, error, zero), b.bitcast(odd, TypeId::F32));
    b.select(is_inexact, odd, sum)
}

fn directed(b: &mut Builder, name: &str, args: &[Value], ty: Type, mode: Rounding) -> Value {
    // Adding this zero changes no product's sign.
    let neutral = if mode == Rounding::RTN { 0.0 } else { -0.0 };
    let [one, minus_one, zero] = [1.0, -1.0, neutral].map(|number| b.module.float(b.ty(args[0]), number));
    let fused = if ty.bits == 32 { "cuda.fma.f32" } else { "cuda.fma.f64" };
    let (function, numbers): (_, &[Value]) = match name {
        "add" => (fused, &[args[1], one, args[0]]),
        "sub" => (fused, &[args[1], minus_one, args[0]]),
        "mul" => (fused, &[args[0], args[1], zero]),
        "div" => ("cuda.divide", args),
        "rcp" => ("cuda.divide", &[one, args[0]]),
        "sqrt" => ("cuda.root", args),
        _ => (fused, args),
    };
    in_software(b, function, numbers, &[], ty, mode)
}

/// `abs`, `neg` and `copysign`.
pub fn change_sign(s: &mut Step) -> Option<()> {
    let ty = float_type(s)?;
    let result = if s.name == "copysign" {
        let [sign, magnitude] = s.sources([Some(ty).filter(|ty| !ty.is_half())?; 2])?;
        extended(s.b, Std::copysign, &[magnitude, sign])
    } else if ty.is_half() {
        let ([bits], signs) = (s.sources([ty.as_bits()])?, 0x8000_8000);
        if s.name == "neg" { s.b.binary_imm(Xor, bits, signs) } else { s.b.binary_imm(And, bits, !signs) }
    } else {
        let [value] = s.sources([ty])?;
        if s.name == "neg" { s.b.emit(Op::FNeg, s.b.ty(value), &[value]) } else { extended(s.b, Std::fabs, &[value]) }
    };
    s.write(result, ty)
}

/// `min` and `max`, for which -0 is below +0.
pub fn extreme(s: &mut Step) -> Option<()> {
    let ty = float_type(s)?;
    let keeps_nans = s.take("NaN") || s.take("nan");
    let name = format!("{}imum{}", s.name, if keeps_nans { "" } else { "num" });
    let args = operands(s, ty, 2)?;
    by_lane(s, ty, &args, |b, args| llvm::extreme(b, &name, args[0], args[1]))
}

/// The functions that a GPU has in hardware. CUDA promises no more of them than Vulkan and OpenCL's drivers give.
pub fn approximate(s: &mut Step) -> Option<()> {
    let ty = float_type(s)?;
    s.take("approx").then_some(())?;
    let (function, flags) = match s.name {
        "rsqrt" => (Std::rsqrt, Flags::NONE),
        "tanh" => (Std::tanh, Flags::APPROXIMATE),
        "sin" => (Std::native_sin, Flags::NONE),
        "cos" => (Std::native_cos, Flags::NONE),
        "ex2" => (Std::native_exp2, Flags::NONE),
        _ => (Std::native_log2, Flags::NONE),
    };
    let args = operands(s, ty, 1).filter(|_| ty.bits < 64 || function == Std::rsqrt)?;
    by_lane(s, ty, &args, |b, args| b.with_flags(flags, |b| extended(b, function, args)))
}

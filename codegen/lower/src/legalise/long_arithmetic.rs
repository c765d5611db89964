//! Division and float conversions of integers that are wider than the device's, in terms of their shifts and sums.
//!
//! `udiv i128` becomes a loop of restoring division, with 128 steps. What is left is then expanded into words.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::CastOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::lanes::{highest_bit, words};

use super::Rules;
use super::growth::check_growth;

pub fn expand(module: &mut Module, rules: Rules) -> Result<()> {
    let is_long = |module: &Module, ty: TypeId| rules.is_long(&module.types, ty);
    if !module.types.iter().any(|(ty, _)| is_long(module, ty)) {
        return Ok(());
    }
    let wanted = |module: &Module, inst: &Inst| match inst.op {
        Op::Binary(UDiv | SDiv | URem | SRem) | Op::Cast(FpToUi | FpToSi) => is_long(module, inst.ty),
        Op::Cast(UiToFp | SiToFp) => true,
        _ => false,
    };
    module.rewrite_where(wanted, |b, id| {
        check_growth(b)?;
        let Inst { op, ty, args, .. } = b.body[id].clone();
        Ok(Rewrite::Replace(match op {
            Op::Binary(op) => divide(b, op, args[0], args[1]),
            Op::Cast(FpToUi | FpToSi) => from_float(b, args[0], ty),
            _ if !is_long(b, b.ty(args[0])) => return Ok(Rewrite::Keep),
            _ => to_float(b, args[0], ty, op == Op::Cast(SiToFp), rules),
        }))
    })
}

fn negate_if(b: &mut Builder, condition: Value, value: Value) -> Value {
    let negated = b.imm_binary(Sub, 0, value);
    b.select(condition, negated, value)
}

/// Whether it is negative, and its magnitude.
fn sign_apart(b: &mut Builder, value: Value, signed: bool) -> (Value, Value) {
    let is_negative = if signed { b.icmp_imm(Slt, value, 0) } else { b.bool(false) };
    (is_negative, negate_if(b, is_negative, value))
}

/// Long division, a bit a step. The quotient's bits enter the dividend as its own leave.
fn divide(b: &mut Builder, op: BinOp, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let bits = i64::from(b.types.lane_bits(b.ty(x)));
    let [(x_is_negative, x), (y_is_negative, y)] = [x, y].map(|value| sign_apart(b, value, matches!(op, SDiv | SRem)));
    let start = [x, b.int(ty, 0), b.u32(0)];
    let end = b.do_while(&start, |b, state| {
        let [dividend, partial, steps] = leading(state);
        let leaving = b.binary_imm(LShr, dividend, bits - 1);
        let doubled = b.binary_imm(Shl, partial, 1);
        let remainder = b.binary(Or, doubled, leaving);
        // The remainder is below 2^steps, so doubling it never overflows.
        let fits = b.icmp(Uge, remainder, y);
        let reduced = b.binary(Sub, remainder, y);
        let shifted = b.binary_imm(Shl, dividend, 1);
        let bit = b.resize(fits, ty, false);
        let steps = b.binary_imm(Add, steps, 1);
        (b.icmp_imm(Ult, steps, bits), vec![b.binary(Or, shifted, bit), b.select(fits, reduced, remainder), steps])
    });
    let [quotient, remainder] = leading(&end);
    if matches!(op, URem | SRem) {
        return negate_if(b, x_is_negative, remainder);
    }
    let is_negative = b.binary(Xor, x_is_negative, y_is_negative);
    negate_if(b, is_negative, quotient)
}

fn from_float(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    let format = FloatFormat::of(&b.types, b.ty(value));
    let int = b.types.int(format.bits as u32);
    let fraction_bits = format.fraction;
    let bias = format.bias();
    let pattern = b.bitcast(value, int);
    let fraction = b.binary_imm(And, pattern, (1 << fraction_bits) - 1);
    let high = b.binary_imm(LShr, pattern, fraction_bits);
    let significand = b.binary_imm(Or, fraction, 1 << fraction_bits);
    let biased = b.binary_imm(And, high, 2 * bias + 1);
    let whole_from = b.int(int, bias + fraction_bits);
    let is_below_one = b.icmp_imm(Ult, biased, bias);
    let [significand, biased, whole_from] = [significand, biased, whole_from].map(|part| b.resize(part, ty, false));
    let up = b.binary(Sub, biased, whole_from);
    let down = b.binary(Sub, whole_from, biased);
    let raised = b.binary(Shl, significand, up);
    let lowered = b.binary(LShr, significand, down);
    let is_whole = b.icmp(Uge, biased, whole_from);
    let shifted = b.select(is_whole, raised, lowered);
    let magnitude = b.select_imm(is_below_one, 0, shifted);
    let is_negative = b.icmp_imm(Slt, pattern, 0);
    negate_if(b, is_negative, magnitude)
}

fn to_float(b: &mut Builder, value: Value, ty: TypeId, signed: bool, rules: Rules) -> Value {
    let (is_negative, magnitude) = sign_apart(b, value, signed);
    let (short, scale) = shorten(b, magnitude, ty);
    let converted =
        if rules.widths.contains(64) { b.cast(UiToFp, short, ty) } else { two_words_to_float(b, short, ty) };
    let scaled = scale.map_or(converted, |scale| b.binary(FMul, converted, scale));
    let negated = b.emit(Op::FNeg, ty, &[scaled]);
    b.select(is_negative, negated, scaled)
}

/// Drops a byte at a time until an `i64` holds the rest, and gives that with the float to multiply it by. What is
/// dropped stays as one low bit, so that the conversion rounds as that of the whole would.
fn shorten(b: &mut Builder, value: Value, ty: TypeId) -> (Value, Option<Value>) {
    if b.types.lane_bits(b.ty(value)) <= 64 {
        return (b.resize(value, TypeId::I64, false), None);
    }
    let start = [value, b.float(ty, 1.0)];
    let end = b.do_while(&start, |b, state| {
        let high = b.binary_imm(LShr, state[0], 64);
        let dropped = b.binary_imm(And, state[0], 0xff);
        let is_long = b.icmp_imm(Ne, high, 0);
        let is_inexact = b.icmp_imm(Ne, dropped, 0);
        let shorter = b.binary_imm(LShr, state[0], 8);
        let sticky = b.resize(is_inexact, b.ty(value), false);
        let shorter = b.binary(Or, shorter, sticky);
        let scale = b.binary_float(FMul, state[1], 256.0);
        (is_long, vec![b.select(is_long, shorter, state[0]), b.select(is_long, scale, state[1])])
    });
    (b.resize(end[0], TypeId::I64, false), Some(end[1]))
}

/// An unsigned `i64` as a float, by conversions of words alone.
fn two_words_to_float(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    let [low, high] = words(b, value)[..] else { unreachable!("an `i64` has two words") };
    if ty == TypeId::F64 {
        // Both terms are exact, so only the sum rounds.
        let [low, high] = [low, high].map(|word| b.cast(UiToFp, word, ty));
        let raised = b.binary_float(FMul, high, 2f64.powi(32));
        return b.binary(FAdd, raised, low);
    }
    // The highest 32 bits are more than a float holds, so one low bit can stand for the rest.
    let top = highest_bit(b, high);
    let dropped = b.binary_imm(Add, top, 1);
    let amount = b.resize(dropped, TypeId::I64, false);
    let kept = b.binary(LShr, value, amount);
    let restored = b.binary(Shl, kept, amount);
    let is_inexact = b.icmp(Ne, restored, value);
    let [kept, sticky] = [kept, is_inexact].map(|part| b.resize(part, TypeId::I32, false));
    let word = b.binary(Or, kept, sticky);
    let format = FloatFormat::with_bits(32);
    let field = b.binary_imm(Add, dropped, format.bias());
    let scale = b.binary_imm(Shl, field, format.fraction);
    let converted = b.cast(UiToFp, word, TypeId::F32);
    let scale = b.bitcast(scale, TypeId::F32);
    let float = b.binary(FMul, converted, scale);
    b.resize_float(float, ty)
}

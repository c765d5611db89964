//! A fused multiply-add, which Vulkan's `Fma` need not be.
//!
//! `exact` is soft float: it multiplies the significands at twice their width, aligns the addend with a sticky bit, and
//! rounds once. `compensated` is Dekker's product and Knuth's two-sum, which stay in floats.

use spv_infer_core::ir::BinOp::*;
use spv_infer_core::ir::IntPredicate::*;
use spv_infer_core::ir::{Builder, Flags, FloatPredicate, NativeKind, TypeId, Value};

use super::{FloatFormat, at_least, at_most, select_imm, subtract_from, to_bits};
use crate::support::lanes::highest_bit;
use crate::support::{leading, native};
use crate::target::Floats;

/// The device's own, if it rounds only once at this width.
pub(super) fn on_device(b: &mut Builder, args: &[Value], device: Floats) -> Option<Value> {
    let (ty, bits) = (b.ty(args[0]), b.types.lane_bits(b.ty(args[0])));
    // A flag that allows reassociation would let the driver split it.
    b.with_flags(Flags::NONE, |b| {
        if device.fma_instruction_widths.contains(bits) {
            return Some(b.emit(native::core(spirv::Op::FmaKHR, NativeKind::Lanewise), ty, args));
        }
        device.fused_widths.contains(bits).then(|| native::glsl(b, spirv::GlslStd450Op::Fma, args))
    })
}

/// For libclc, which needs only the product's rounding error: adds that error, found from products of halves.
pub(super) fn compensated(b: &mut Builder, args: &[Value]) -> Value {
    let (ty, format) = (b.ty(args[0]), FloatFormat::of(&b.types, b.ty(args[0])));
    b.with_flags(Flags::NONE, |b| {
        let [(x_high, x_low), (y_high, y_low)] = [args[0], args[1]].map(|factor| {
            let bits = to_bits(b, factor);
            let high = b.binary_imm(And, bits, -1 << (format.fraction / 2 + 1));
            let high = b.bitcast(high, ty);
            (high, b.binary(FSub, factor, high))
        });
        let [left, right, addend] = leading(args);
        let (product, largest) = (b.binary(FMul, left, right), b.binary(FMul, x_high, y_high));
        let start = b.binary(FSub, largest, product);
        let product_error =
            [(x_high, y_low), (x_low, y_high), (x_low, y_low)].into_iter().fold(start, |error, (x, y)| {
                let term = b.binary(FMul, x, y);
                b.binary(FAdd, error, term)
            });
        let sum = b.binary(FAdd, product, addend);
        let from_addend = b.binary(FSub, sum, product);
        let from_product = b.binary(FSub, sum, from_addend);
        let lost = [b.binary(FSub, product, from_product), b.binary(FSub, addend, from_addend)];
        let sum_error = b.binary(FAdd, lost[0], lost[1]);
        let (error, zero) = (b.binary(FAdd, sum_error, product_error), b.zero(ty));
        // The error is a NaN where the sum is not finite.
        let (matters, corrected) = (b.fcmp(FloatPredicate::One, error, zero), b.binary(FAdd, sum, error));
        b.select(matters, corrected, sum)
    })
}

/// `significand × 2^exponent`, with the significand in an integer twice as wide as the float.
#[derive(Clone, Copy)]
struct Number {
    negative: Value,
    exponent: Value,
    significand: Value,
}

/// An operand, and the two cases that the integer arithmetic does not cover.
struct Operand {
    number: Number,
    is_infinite_or_nan: Value,
    is_zero: Value,
}

/// Correctly rounded for all scalars, subnormal ones too, because it computes in integers.
pub(super) fn exact(b: &mut Builder, args: &[Value]) -> Value {
    let (ty, format) = (b.ty(args[0]), FloatFormat::of(&b.types, b.ty(args[0])));
    let wide = b.types.int(2 * format.bits as u32);
    let [x, y, z] = [0, 1, 2].map(|index| {
        let bits = to_bits(b, args[index]);
        let (field, significand) = super::unpack(b, format, bits);
        let field = b.resize(field, TypeId::I32, false);
        let number = Number {
            negative: b.icmp_imm(Slt, bits, 0),
            exponent: b.binary_imm(Sub, field, format.bias() + format.fraction),
            significand: b.resize(significand, wide, false),
        };
        Operand {
            number,
            is_infinite_or_nan: b.icmp_imm(Eq, field, format.top_exponent()),
            is_zero: b.icmp_imm(Eq, significand, 0),
        }
    });
    let product = Number {
        negative: b.binary(Xor, x.number.negative, y.number.negative),
        exponent: b.binary(Add, x.number.exponent, y.number.exponent),
        significand: b.binary(Mul, x.number.significand, y.number.significand),
    };
    let [product, mut addend] = [product, z.number].map(|number| normalise(b, number, 2 * format.bits - 2));
    // A zero addend must not be what the product is aligned to.
    addend.exponent = select_imm(b, z.is_zero, i16::MIN.into(), addend.exponent);
    let sum = add(b, product, addend);
    let fused = pack(b, format, sum);
    let fused = b.bitcast(fused, ty);
    // A product that is zero or not finite has no rounding error.
    let mut is_simple = x.is_infinite_or_nan;
    for condition in [x.is_zero, y.is_infinite_or_nan, y.is_zero] {
        is_simple = b.binary(Or, is_simple, condition);
    }
    let [left, right, addend] = leading(args);
    let simple = b.binary(FMul, left, right);
    let (simple, fused) = (b.binary(FAdd, simple, addend), b.select(z.is_infinite_or_nan, addend, fused));
    b.select(is_simple, simple, fused)
}

/// Moves the highest bit to position `top`.
fn normalise(b: &mut Builder, number: Number, top: i64) -> Number {
    let highest = highest_bit(b, number.significand);
    let highest = at_least(b, highest, 0);
    let shift = subtract_from(b, top, highest);
    let amount = b.resize(shift, b.ty(number.significand), false);
    Number {
        exponent: b.binary(Sub, number.exponent, shift),
        significand: b.binary(Shl, number.significand, amount),
        ..number
    }
}

/// Shifts right, and sets the lowest bit if any bit is lost.
pub(super) fn shift_sticky(b: &mut Builder, value: Value, by: Value) -> Value {
    let by = at_most(b, by, i64::from(b.types.lane_bits(b.ty(value))) - 1);
    let by = b.resize(by, b.ty(value), false);
    let kept = b.binary(LShr, value, by);
    let restored = b.binary(Shl, kept, by);
    let lost = b.icmp(Ne, restored, value);
    let lost = b.resize(lost, b.ty(value), false);
    b.binary(Or, kept, lost)
}

fn add(b: &mut Builder, x: Number, y: Number) -> Number {
    let exponent = native::glsl(b, spirv::GlslStd450Op::SMax, &[x.exponent, y.exponent]);
    let [first, second] = [x, y].map(|number| {
        let by = b.binary(Sub, exponent, number.exponent);
        shift_sticky(b, number.significand, by)
    });
    let (opposed, second_wins) = (b.binary(Xor, x.negative, y.negative), b.icmp(Ugt, second, first));
    let (larger, smaller) = (b.select(second_wins, second, first), b.select(second_wins, first, second));
    let (sum, difference) = (b.binary(Add, larger, smaller), b.binary(Sub, larger, smaller));
    Number {
        negative: b.select(second_wins, y.negative, x.negative),
        exponent,
        significand: b.select(opposed, difference, sum),
    }
}

/// The bits of the nearest float.
fn pack(b: &mut Builder, format: FloatFormat, number: Number) -> Value {
    let (top, narrow) = (2 * format.bits - 1, b.types.int(format.bits as u32));
    let is_zero = b.icmp_imm(Eq, number.significand, 0);
    let Number { negative, exponent, significand } = normalise(b, number, top);
    let field = b.binary_imm(Add, exponent, top + format.bias());
    let normal_field = at_least(b, field, 1);
    let underflow = b.binary(Sub, normal_field, field);
    // Two bits stay below the last place: one for a half, and one for anything less.
    let by = b.binary_imm(Add, underflow, top - format.fraction - 2);
    let kept = shift_sticky(b, significand, by);
    let kept = b.resize(kept, narrow, false);
    let magnitude = round_to_nearest(b, format, kept, normal_field);
    let negated = b.binary_imm(Or, magnitude, format.sign());
    let bits = b.select(negative, negated, magnitude);
    select_imm(b, is_zero, 0, bits)
}

/// The magnitude of a float. `kept` is its significand with two more bits, and `field` is at least 1.
pub(super) fn round_to_nearest(b: &mut Builder, format: FloatFormat, kept: Value, field: Value) -> Value {
    let last = b.binary_imm(LShr, kept, 2);
    let (odd, raised) = (b.binary_imm(And, last, 1), b.binary_imm(Add, kept, 1));
    let rounded = b.binary(Add, raised, odd);
    // The significand's leading bit adds one to the field, and so does a carry out of it.
    let (rounded, below) = (b.binary_imm(LShr, rounded, 2), b.binary_imm(Sub, field, 1));
    let below = b.resize(below, b.ty(kept), false);
    let below = b.binary_imm(Shl, below, format.fraction);
    let (magnitude, overflows) = (b.binary(Add, below, rounded), b.icmp_imm(Sge, field, format.top_exponent()));
    select_imm(b, overflows, format.infinity(), magnitude)
}

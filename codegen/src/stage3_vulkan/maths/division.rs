//! Division and square roots, which Vulkan gives only to within a few units in the last place of a `float`.
//!
//! The correctly rounded ones are digit recurrences on the significands. Each round takes its digit from the device's
//! `float` arithmetic, which leaves the result less than two units off. The remainder is therefore small, and exact in
//! an integer as wide as the number. Two steps of the restoring algorithm then settle the last bits. Each operation is
//! one helper function in the module. Halves go through `float`, which is wide enough to round them only once.

use rustc_hash::FxHashMap;
use spirv::GlslStd450Op as Glsl;
use spv_infer_core::ir::{BinOp::*, IntPredicate::*, *};

use super::conversions::through_float;
use super::fma::{round_to_nearest, shift_sticky};
use super::{FloatFormat, at_least, select_imm, subtract_from, to_bits, unpack};
use crate::support::lanes::highest_bit;
use crate::support::native::glsl;

/// How far below the recurrence's result the restoring steps start.
const MARGIN: i64 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Divide,
    SquareRoot,
}

/// The helpers that the module has so far.
#[derive(Default)]
pub(super) struct Helpers(FxHashMap<(Operation, TypeId), FuncId>);

impl Helpers {
    pub fn compute(&mut self, b: &mut Builder, operation: Operation, args: &[Value]) -> Value {
        let ty = b.ty(args[0]);
        let lane = if b.types.lane(ty) == TypeId::F64 { TypeId::F64 } else { TypeId::F32 };
        let helper = *self.0.entry((operation, lane)).or_insert_with(|| define(b, operation, lane));
        b.map_lanes(ty, args, |b, operands| match b.ty(operands[0]) {
            TypeId::F16 => through_float(b, operands, |b, floats| b.call(helper, floats)),
            _ => b.call(helper, operands),
        })
    }
}

fn define(module: &mut Module, operation: Operation, ty: TypeId) -> FuncId {
    let (name, arity) = match operation {
        Operation::Divide => ("divide", 2),
        Operation::SquareRoot => ("sqrt", 1),
    };
    let name = format!("{name}.exact.f{}", module.types.lane_bits(ty));
    let function = module.functions.push(Function::new(&name, &vec![ty; arity], ty));
    let b = &mut Builder::new(module, function);
    let (params, as_it_is) = (b.params(), |_: &mut Builder, estimate| estimate);
    let result = match operation {
        Operation::Divide => divide(b, params[0], params[1], as_it_is),
        Operation::SquareRoot => square_root(b, params[0], as_it_is),
    };
    b.ret(Some(result));
    function
}

/// The device's division, for any divisor. Vulkan bounds its error only up to 2^126, so a larger one is scaled down.
pub(super) fn divide_in_range(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let (magnitude, limit) = (glsl(b, Glsl::FAbs, &[y]), b.float(ty, 2f64.powi(126)));
    let (is_large, quarter, one) = (b.fcmp(FloatPredicate::Ogt, magnitude, limit), b.float(ty, 0.25), b.float(ty, 1.0));
    let scale = b.select(is_large, quarter, one);
    let [x, y] = [x, y].map(|value| b.binary(FMul, value, scale));
    b.binary(FDiv, x, y)
}

/// A finite number that is not zero is `significand × 2^(exponent - bias - fraction)`, with the significand's highest
/// bit at the position `fraction`. The exponent is an `i32`.
struct Parts {
    bits: Value,
    magnitude: Value,
    exponent: Value,
    significand: Value,
}

fn split(b: &mut Builder, format: FloatFormat, value: Value) -> Parts {
    let bits = to_bits(b, value);
    let (field, significand) = unpack(b, format, bits);
    // Zero takes the place of the least number, so that the arithmetic on it stays defined.
    let significand = at_least(b, significand, 1);
    let top = highest_bit(b, significand);
    let shift = subtract_from(b, format.fraction, top);
    let (field, amount) = (b.resize(field, TypeId::I32, false), b.resize(shift, b.ty(bits), false));
    Parts {
        bits,
        magnitude: b.binary_imm(And, bits, !format.sign()),
        exponent: b.binary(Sub, field, shift),
        significand: b.binary(Shl, significand, amount),
    }
}

/// Raises `result` as far as `remainder` allows. `cost` says what adding one bit to it takes from the remainder.
fn restore(
    b: &mut Builder,
    mut result: Value,
    mut remainder: Value,
    cost: impl Fn(&mut Builder, Value, i64) -> Value,
) -> (Value, Value) {
    for bit in [MARGIN, 1] {
        let needed = cost(b, result, bit);
        let fits = b.icmp(Uge, remainder, needed);
        let (raised, reduced) = (b.binary_imm(Add, result, bit), b.binary(Sub, remainder, needed));
        (result, remainder) = (b.select(fits, raised, result), b.select(fits, reduced, remainder));
    }
    (result, remainder)
}

/// For the operands of a division. Those of a double are below 2^56, and an error of 2^25 in them is far less than the
/// device's own. So only a word is converted, which a GPU does in one instruction and not in dozens.
fn roughly(b: &mut Builder, integer: Value) -> Value {
    let dropped = if b.ty(integer) == TypeId::I64 { 25 } else { 0 };
    let high = b.binary_imm(AShr, integer, dropped);
    let word = b.resize(high, TypeId::I32, true);
    to_float(b, word)
}

fn to_float(b: &mut Builder, integer: Value) -> Value {
    b.cast(CastOp::SiToFp, integer, TypeId::F32)
}

fn reciprocal(b: &mut Builder, value: Value) -> Value {
    let one = b.float(TypeId::F32, 1.0);
    b.binary(FDiv, one, value)
}

/// The next digit, which has either sign: about `remainder × inverse × 2^bits`.
fn digit(b: &mut Builder, remainder: Value, inverse: Value, bits: i64, integer: TypeId) -> Value {
    let scale = b.float(TypeId::F32, 2f64.powi(bits as i32));
    let ratio = b.binary(FMul, remainder, inverse);
    let scaled = b.binary(FMul, ratio, scale);
    let whole = b.cast(CastOp::FpToSi, scaled, TypeId::I32);
    b.resize(whole, integer, true)
}

fn append_digit(b: &mut Builder, result: Value, digit: Value, bits: i64) -> Value {
    let shifted = b.binary_imm(Shl, result, bits);
    b.binary(Add, shifted, digit)
}

fn quiet_nan(format: FloatFormat) -> i64 {
    format.infinity() | 1 << (format.fraction - 1)
}

/// `blur` is shown each of the device's estimates, so that a test can make them as bad as Vulkan allows.
fn divide(b: &mut Builder, x: Value, y: Value, blur: impl Fn(&mut Builder, Value) -> Value) -> Value {
    let (ty, format) = (b.ty(x), FloatFormat::of(&b.types, b.ty(x)));
    let (x, y) = (split(b, format, x), split(b, format, y));
    let integer = b.ty(x.bits);
    // To double a dividend that is the smaller puts the quotient between 1 and 2.
    let is_smaller = b.icmp(Ult, x.significand, y.significand);
    let doubling = b.resize(is_smaller, integer, false);
    let (dividend, divisor) = (b.binary(Shl, x.significand, doubling), y.significand);
    let float_divisor = roughly(b, divisor);
    let inverse = reciprocal(b, float_divisor);
    let inverse = blur(b, inverse);

    // A digit's relative error is under 2^-20, so one of 18 bits is off by less than a half before it is truncated.
    // The rounds give two bits more than the fraction has.
    let rounds: &[i64] = if ty == TypeId::F64 { &[18, 18, 18] } else { &[13, 12] };
    debug_assert_eq!(rounds.iter().sum::<i64>(), format.fraction + 2);
    let (mut quotient, mut remainder) = (b.zero(integer), dividend);
    for &bits in rounds {
        let float_remainder = roughly(b, remainder);
        let digit = digit(b, float_remainder, inverse, bits, integer);
        quotient = append_digit(b, quotient, digit, bits);
        let (whole, taken) = (b.binary_imm(Shl, remainder, bits), b.binary(Mul, digit, divisor));
        remainder = b.binary(Sub, whole, taken);
    }
    let (start, returned) = (b.binary_imm(Sub, quotient, MARGIN), b.binary_imm(Mul, divisor, MARGIN));
    let remainder = b.binary(Add, remainder, returned);
    let (quotient, remainder) = restore(b, start, remainder, |b, _, bit| b.binary_imm(Mul, divisor, bit));

    let is_inexact = b.icmp_imm(Ne, remainder, 0);
    let (sticky, doubling) = (b.resize(is_inexact, integer, false), b.resize(is_smaller, TypeId::I32, false));
    let (quotient, difference) = (b.binary(Or, quotient, sticky), b.binary(Sub, x.exponent, y.exponent));
    let exponent = b.binary(Sub, difference, doubling);
    let field = b.binary_imm(Add, exponent, format.bias());
    let normal_field = at_least(b, field, 1);
    let underflow = b.binary(Sub, normal_field, field);
    let kept = shift_sticky(b, quotient, underflow);
    let mut magnitude = round_to_nearest(b, format, kept, normal_field);

    let [x_is_zero, y_is_zero] = [&x, &y].map(|it| b.icmp_imm(Eq, it.magnitude, 0));
    let [x_is_infinite, y_is_infinite] = [&x, &y].map(|it| b.icmp_imm(Eq, it.magnitude, format.infinity()));
    let (vanishes, diverges) = (b.binary(Or, x_is_zero, y_is_infinite), b.binary(Or, x_is_infinite, y_is_zero));
    let larger = glsl(b, Glsl::UMax, &[x.magnitude, y.magnitude]);
    let (has_nan, does_both) = (b.icmp_imm(Ugt, larger, format.infinity()), b.binary(And, vanishes, diverges));
    let is_nan = b.binary(Or, has_nan, does_both);
    for (condition, special) in [(vanishes, 0), (diverges, format.infinity()), (is_nan, quiet_nan(format))] {
        magnitude = select_imm(b, condition, special, magnitude);
    }
    let signs = b.binary(Xor, x.bits, y.bits);
    let sign = b.binary_imm(And, signs, format.sign());
    let bits = b.binary(Or, magnitude, sign);
    b.bitcast(bits, ty)
}

fn square_root(b: &mut Builder, value: Value, blur: impl Fn(&mut Builder, Value) -> Value) -> Value {
    let (ty, format) = (b.ty(value), FloatFormat::of(&b.types, b.ty(value)));
    let x = split(b, format, value);
    let integer = b.ty(x.bits);
    // To double the significand where the power of two is odd leaves one that can be halved.
    let power = b.binary_imm(Sub, x.exponent, format.bias());
    let doubling = b.binary_imm(And, power, 1);
    let shift = b.binary_imm(Add, doubling, format.fraction % 2);
    let shift = b.resize(shift, integer, false);
    let mut square = b.binary(Shl, x.significand, shift);
    let float_square = to_float(b, square);
    let estimate = b.with_flags(Flags::NO_NANS | Flags::NO_INFINITIES, |b| glsl(b, Glsl::Sqrt, &[float_square]));
    let estimate = blur(b, estimate);
    let inverse = reciprocal(b, estimate);
    let inverse = blur(b, inverse);
    let first = b.cast(CastOp::FpToSi, estimate, TypeId::I32);
    let remainder_of = |b: &mut Builder, square, root| {
        let taken = b.binary(Mul, root, root);
        b.binary(Sub, square, taken)
    };

    // Each round is a step of Newton's method, which adds `remainder / (2 × root)`. A double's first estimate may be
    // 128 units off, so its first digit is short. The root ends with one bit more than the significand has.
    let rounds: &[i64] = if ty == TypeId::F64 { &[10, 17] } else { &[12] };
    let (mut root, mut gained) = (b.resize(first, integer, false), 0);
    for &bits in rounds {
        let remainder = remainder_of(b, square, root);
        let float_remainder = to_float(b, remainder);
        let digit = digit(b, float_remainder, inverse, bits - 1 - gained, integer);
        (root, square, gained) =
            (append_digit(b, root, digit, bits), b.binary_imm(Shl, square, 2 * bits), gained + bits);
    }
    debug_assert_eq!(2 * gained + format.fraction % 2, format.fraction + 2);
    let start = b.binary_imm(Sub, root, MARGIN);
    let remainder = remainder_of(b, square, start);
    // (root + bit)² - root² = 2 × root × bit + bit²
    let (root, _) = restore(b, start, remainder, |b, root, bit| {
        let twice = b.binary_imm(Mul, root, 2 * bit);
        b.binary_imm(Add, twice, bit * bit)
    });

    // A root is never half way between two floats, so its last bit decides the rounding alone.
    let (raised, half_power) = (b.binary_imm(Add, root, 1), b.binary_imm(AShr, power, 1));
    let (rounded, field_below) = (b.binary_imm(LShr, raised, 1), b.binary_imm(Add, half_power, format.bias() - 1));
    let field_below = b.resize(field_below, integer, false);
    let exponent = b.binary_imm(Shl, field_below, format.fraction);
    let finite = b.binary(Add, exponent, rounded);
    // As an unsigned integer, a negative number is above infinity too.
    let is_invalid = b.icmp_imm(Ugt, x.bits, format.infinity());
    let (is_zero, is_infinite) = (b.icmp_imm(Eq, x.magnitude, 0), b.icmp_imm(Eq, x.bits, format.infinity()));
    let computed = select_imm(b, is_invalid, quiet_nan(format), finite);
    let is_own_root = b.binary(Or, is_zero, is_infinite);
    let bits = b.select(is_own_root, x.bits, computed);
    b.bitcast(bits, ty)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::testing::{Random, call, define, empty_module};

    /// What a device that is this many units in the last place off would give.
    fn off_by(b: &mut Builder, value: Value, units: i64) -> Value {
        let bits = to_bits(b, value);
        let moved = b.binary_imm(Add, bits, units);
        b.bitcast(moved, TypeId::F32)
    }

    fn operand(random: &mut Random, format: FloatFormat) -> u128 {
        let (top, bias) = (format.top_exponent() as u64, format.bias() as u64);
        let (sign, any) = (random.below(2), random.below(top + 1));
        let field = random.one_of(&[0, 0, 1, bias - 1, bias, bias + 1, top - 1, top, any, any, any, any]);
        u128::from(sign << (format.bits - 1) | field << format.fraction) | random.bits(format.fraction as u32)
    }

    fn number(ty: TypeId, bits: u128) -> f64 {
        if ty == TypeId::F64 { f64::from_bits(bits as u64) } else { f32::from_bits(bits as u32).into() }
    }

    /// `exact` is a double, which has enough digits to be rounded again to a float.
    fn assert_same(ty: TypeId, found: u128, exact: f64, what: std::fmt::Arguments) {
        let (found, expected) = (number(ty, found), if ty == TypeId::F64 { exact } else { (exact as f32).into() });
        assert!(found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(), "{what} gives {found:e}");
    }

    #[test]
    fn division_is_correctly_rounded_on_the_worst_device() {
        let (module, mut random) = (&mut empty_module(64), Random::new(12));
        for ty in [TypeId::F32, TypeId::F64] {
            let format = FloatFormat::of(&module.types, ty);
            for error in [-5, 0, 5] {
                let blur = |b: &mut Builder, estimate| off_by(b, estimate, error);
                let function = define(module, &[ty; 2], |b, args| divide(b, args[0], args[1], blur));
                for _ in 0..2000 {
                    let args = [operand(&mut random, format), operand(&mut random, format)];
                    let [x, y] = args.map(|bits| number(ty, bits));
                    assert_same(ty, call(module, function, &args), x / y, format_args!("{x:e} / {y:e}"));
                }
            }
        }
    }

    #[test]
    fn a_square_root_is_correctly_rounded_on_the_worst_device() {
        let (module, mut random) = (&mut empty_module(64), Random::new(13));
        for ty in [TypeId::F32, TypeId::F64] {
            let format = FloatFormat::of(&module.types, ty);
            for (root_error, division_error) in [(-6, -3), (-6, 3), (0, 0), (6, -3), (6, 3)] {
                let errors = std::cell::RefCell::new(vec![division_error, root_error]);
                let blur = |b: &mut Builder, estimate| off_by(b, estimate, errors.borrow_mut().pop().unwrap());
                let function = define(module, &[ty], |b, args| square_root(b, args[0], blur));
                for _ in 0..1500 {
                    let bits = operand(&mut random, format);
                    let x = number(ty, bits);
                    assert_same(ty, call(module, function, &[bits]), x.sqrt(), format_args!("the root of {x:e}"));
                }
            }
        }
    }
}

//! Division and square roots of `float`, which Vulkan gives only to within a few units in the last place.
//!
//! The correctly rounded ones take the device's result as an estimate of the significand, and start a little below it.
//! The remainder is then small, so it is exact in 32-bit integers, and five steps of the restoring algorithm find the
//! last bits. Each is one helper function in the module.

use spirv::GlslStd450Op as Glsl;
use spv_infer_core::ir::{BinOp::*, IntPredicate::*, *};

use super::fma::{round_to_nearest, shift_sticky};
use super::{FloatFormat, at_least, at_most, select_imm, subtract_from, to_bits, unpack};
use crate::support::lanes::highest_bit;
use crate::support::native::glsl;

const FLOAT: FloatFormat = FloatFormat { bits: 32, fraction: 23 };
const QUIET_NAN: i64 = 0x7fc0_0000;
/// How far below the estimate the search starts. Vulkan's errors come to at most 12 of these units, either way.
const MARGIN: i64 = 16;

/// The helpers that the module has so far.
#[derive(Default)]
pub(crate) struct Helpers {
    divide: Option<FuncId>,
    square_root: Option<FuncId>,
}

impl Helpers {
    pub fn divide(&mut self, b: &mut Builder, ty: TypeId, args: &[Value]) -> Value {
        let helper = *self.divide.get_or_insert_with(|| {
            define(b, "divide.exact", 2, |b, args| divide(b, args[0], args[1], |b, x, y| b.binary(FDiv, x, y)))
        });
        b.map_lanes(ty, args, |b, lane| b.call(helper, lane))
    }

    pub fn square_root(&mut self, b: &mut Builder, ty: TypeId, args: &[Value]) -> Value {
        let helper = *self.square_root.get_or_insert_with(|| {
            define(b, "sqrt.exact", 1, |b, args| square_root(b, args[0], |b, x| glsl(b, Glsl::Sqrt, &[x])))
        });
        b.map_lanes(ty, args, |b, lane| b.call(helper, lane))
    }
}

fn define(module: &mut Module, name: &str, arity: usize, build: fn(&mut Builder, &[Value]) -> Value) -> FuncId {
    let function = module.functions.push(Function::new(name, &vec![TypeId::F32; arity], TypeId::F32));
    let b = &mut Builder::new(module, function);
    let result = build(b, &b.params());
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

/// A finite number that is not zero is `significand × 2^(exponent - 150)`, with the significand in 2^23..2^24.
struct Parts {
    bits: Value,
    magnitude: Value,
    exponent: Value,
    significand: Value,
}

fn split(b: &mut Builder, value: Value) -> Parts {
    let bits = to_bits(b, value);
    let (field, significand) = unpack(b, FLOAT, bits);
    // Zero takes the place of the least number, so that the arithmetic on it stays defined.
    let significand = at_least(b, significand, 1);
    let top = highest_bit(b, significand);
    let shift = subtract_from(b, FLOAT.fraction, top);
    Parts {
        bits,
        magnitude: b.binary_imm(And, bits, !FLOAT.sign()),
        exponent: b.binary(Sub, field, shift),
        significand: b.binary(Shl, significand, shift),
    }
}

/// Raises `result` as far as `remainder` allows. `cost` says what adding one bit to it takes from the remainder.
fn restore(
    b: &mut Builder,
    mut result: Value,
    mut remainder: Value,
    cost: impl Fn(&mut Builder, Value, i64) -> Value,
) -> (Value, Value) {
    for bit in (0..=MARGIN.ilog2()).rev().map(|position| 1 << position) {
        let needed = cost(b, result, bit);
        let fits = b.icmp(Uge, remainder, needed);
        let (raised, reduced) = (b.binary_imm(Add, result, bit), b.binary(Sub, remainder, needed));
        (result, remainder) = (b.select(fits, raised, result), b.select(fits, reduced, remainder));
    }
    (result, remainder)
}

fn scaled_float(b: &mut Builder, integer: Value, power: i32) -> Value {
    let (float, scale) = (b.cast(CastOp::UiToFp, integer, TypeId::F32), b.float(TypeId::F32, 2f64.powi(power)));
    b.binary(FMul, float, scale)
}

/// The result has `bits` bits. An estimate past that is in larger units, and its error may be too, so it is cut off.
fn below_estimate(b: &mut Builder, estimate: Value, bits: u32) -> Value {
    let whole = b.cast(CastOp::FpToUi, estimate, TypeId::I32);
    let whole = at_most(b, whole, 1 << bits);
    b.binary_imm(Sub, whole, MARGIN)
}

fn divide(b: &mut Builder, x: Value, y: Value, estimate: impl Fn(&mut Builder, Value, Value) -> Value) -> Value {
    let (x, y) = (split(b, x), split(b, y));
    // To double a dividend that is the smaller puts the quotient between 1 and 2. It is then found to 26 bits.
    let is_smaller = b.icmp(Ult, x.significand, y.significand);
    let doubling = b.resize(is_smaller, TypeId::I32, false);
    let (dividend, divisor) = (b.binary(Shl, x.significand, doubling), y.significand);
    let (above, below) = (scaled_float(b, dividend, 25), b.cast(CastOp::UiToFp, divisor, TypeId::F32));
    let estimate = estimate(b, above, below);
    let start = below_estimate(b, estimate, 26);
    let (whole, taken) = (b.binary_imm(Shl, dividend, 25), b.binary(Mul, start, divisor));
    let remainder = b.binary(Sub, whole, taken);
    let (quotient, remainder) = restore(b, start, remainder, |b, _, bit| b.binary_imm(Mul, divisor, bit));

    let is_inexact = b.icmp_imm(Ne, remainder, 0);
    let sticky = b.resize(is_inexact, TypeId::I32, false);
    let (quotient, difference) = (b.binary(Or, quotient, sticky), b.binary(Sub, x.exponent, y.exponent));
    let exponent = b.binary(Sub, difference, doubling);
    let field = b.binary_imm(Add, exponent, FLOAT.bias());
    let normal_field = at_least(b, field, 1);
    let underflow = b.binary(Sub, normal_field, field);
    let kept = shift_sticky(b, quotient, underflow);
    let mut magnitude = round_to_nearest(b, FLOAT, kept, normal_field);

    let [x_is_zero, y_is_zero] = [&x, &y].map(|it| b.icmp_imm(Eq, it.magnitude, 0));
    let [x_is_infinite, y_is_infinite] = [&x, &y].map(|it| b.icmp_imm(Eq, it.magnitude, FLOAT.infinity()));
    let (vanishes, diverges) = (b.binary(Or, x_is_zero, y_is_infinite), b.binary(Or, x_is_infinite, y_is_zero));
    let larger = glsl(b, Glsl::UMax, &[x.magnitude, y.magnitude]);
    let (has_nan, does_both) = (b.icmp_imm(Ugt, larger, FLOAT.infinity()), b.binary(And, vanishes, diverges));
    let is_nan = b.binary(Or, has_nan, does_both);
    for (condition, special) in [(vanishes, 0), (diverges, FLOAT.infinity()), (is_nan, QUIET_NAN)] {
        magnitude = select_imm(b, condition, special, magnitude);
    }
    let signs = b.binary(Xor, x.bits, y.bits);
    let sign = b.binary_imm(And, signs, FLOAT.sign());
    let bits = b.binary(Or, magnitude, sign);
    b.bitcast(bits, TypeId::F32)
}

fn square_root(b: &mut Builder, value: Value, estimate: impl Fn(&mut Builder, Value) -> Value) -> Value {
    let x = split(b, value);
    // To double the significand where the power of two is odd leaves one that can be halved. The root has 25 bits.
    let power = b.binary_imm(Sub, x.exponent, FLOAT.bias());
    let doubling = b.binary_imm(And, power, 1);
    let significand = b.binary(Shl, x.significand, doubling);
    let square = scaled_float(b, significand, 25);
    let estimate = estimate(b, square);
    let start = below_estimate(b, estimate, 25);
    let (whole, taken) = (b.binary_imm(Shl, significand, 25), b.binary(Mul, start, start));
    let remainder = b.binary(Sub, whole, taken);
    // (root + bit)² - root² = 2 × root × bit + bit²
    let (root, _) = restore(b, start, remainder, |b, root, bit| {
        let twice = b.binary_imm(Mul, root, 2 * bit);
        b.binary_imm(Add, twice, bit * bit)
    });

    // A root is never half way between two floats, so its last bit decides the rounding alone.
    let (raised, half_power) = (b.binary_imm(Add, root, 1), b.binary_imm(AShr, power, 1));
    let (rounded, field_below) = (b.binary_imm(LShr, raised, 1), b.binary_imm(Add, half_power, FLOAT.bias() - 1));
    let exponent = b.binary_imm(Shl, field_below, FLOAT.fraction);
    let finite = b.binary(Add, exponent, rounded);
    // As an unsigned integer, a negative number is above infinity too.
    let is_invalid = b.icmp_imm(Ugt, x.bits, FLOAT.infinity());
    let (is_zero, is_infinite) = (b.icmp_imm(Eq, x.magnitude, 0), b.icmp_imm(Eq, x.bits, FLOAT.infinity()));
    let (computed, is_own_root) = (select_imm(b, is_invalid, QUIET_NAN, finite), b.binary(Or, is_zero, is_infinite));
    let bits = b.select(is_own_root, x.bits, computed);
    b.bitcast(bits, TypeId::F32)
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

    fn operand(random: &mut Random) -> f32 {
        let (sign, any_field) = (random.below(2) as u32, random.below(256) as u32);
        let field = random.one_of(&[0, 0, 1, 126, 127, 128, 254, 255, any_field, any_field, any_field, any_field]);
        f32::from_bits(sign << 31 | field << 23 | random.bits(23) as u32)
    }

    fn assert_same(found: u128, expected: f32, what: std::fmt::Arguments) {
        let found = f32::from_bits(found as u32);
        assert!(found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(), "{what} gives {found:e}");
    }

    #[test]
    fn division_is_correctly_rounded_on_the_worst_device() {
        let (module, mut random) = (&mut empty_module(64), Random::new(12));
        for error in -3..=3 {
            let estimate = |b: &mut Builder, x, y| {
                let quotient = b.binary(FDiv, x, y);
                off_by(b, quotient, error)
            };
            let function = define(module, &[TypeId::F32; 2], |b, args| divide(b, args[0], args[1], estimate));
            for _ in 0..1500 {
                let (x, y) = (operand(&mut random), operand(&mut random));
                let found = call(module, function, &[x, y].map(|it| it.to_bits().into()));
                assert_same(found, x / y, format_args!("{x:e} / {y:e}"));
            }
        }
    }

    #[test]
    fn a_square_root_is_correctly_rounded_on_the_worst_device() {
        let (module, mut random) = (&mut empty_module(64), Random::new(13));
        for error in [-6, -1, 0, 1, 6] {
            let estimate = |b: &mut Builder, x| {
                let root = glsl(b, Glsl::Sqrt, &[x]);
                off_by(b, root, error)
            };
            let function = define(module, &[TypeId::F32], |b, args| square_root(b, args[0], estimate));
            for _ in 0..1500 {
                let x = operand(&mut random);
                assert_same(call(module, function, &[x.to_bits().into()]), x.sqrt(), format_args!("the root of {x:e}"));
            }
        }
    }
}

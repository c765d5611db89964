//! Quotients and powers that are cheaper because the divisor or the exponent is a constant.
//!
//! `x / 3` needs no proof that it is correctly rounded. `pow(x, 3)` is `x * x * x`, and `pow(x, 2.2)` is `x * x` times a
//! power that the device's `exp2` and `log2` are good enough for.

use spirv::GlslStd450Op as Glsl;
use spv_infer_ir::BinOp::{FDiv, FMul};
use spv_infer_ir::*;
use spv_infer_targets::Floats;
use spv_infer_targets::native::glsl;

use super::elementary;

/// A power is allowed 16 ULP, and each factor may add one.
const MOST_FACTORS: f64 = 16.0;
/// A fractional power has taken 12 of those.
const MOST_FACTORS_BESIDE_FRACTION: f64 = 3.0;

/// The number in every lane of a constant of `float`s, `double`s or `int`s.
fn number(b: &mut Builder, value: Value) -> Option<f64> {
    value.as_const()?;
    let lanes = b.split_lanes(value);
    let bits = b.as_bits(lanes[0]).filter(|_| lanes.iter().all(|&lane| lane == lanes[0]))?;
    match b.ty(lanes[0]) {
        TypeId::F32 => Some(f32::from_bits(bits as u32).into()),
        TypeId::F64 => Some(f64::from_bits(bits)),
        TypeId::I32 => Some((bits as i32).into()),
        _ => None,
    }
}

/// A correctly rounded quotient, if the divisor is one that `divide_by_short` in `elementary/division.c` takes.
pub(super) fn quotient(b: &mut Builder, device: Floats, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    let divisor = number(b, y)?;
    let significant_bits = f64::MANTISSA_DIGITS - (divisor.to_bits() | 1 << 52).trailing_zeros();
    let is_short = significant_bits <= if b.types.lane(ty) == TypeId::F64 { 24 } else { 10 };
    if !is_short || !(2f64.powi(-20)..=2f64.powi(20)).contains(&divisor.abs()) {
        return None;
    }
    let dividend = if divisor < 0.0 { b.emit(Op::FNeg, ty, &[x]) } else { x };
    let [magnitude, inverse] = [divisor.abs(), divisor.abs().recip()].map(|number| b.float(ty, number));
    Some(elementary::map(b, device, "divide_by_short", ty, &[dividend, magnitude, inverse]))
}

/// `pow` or `pown`, if the exponent is a small constant.
pub(super) fn power(b: &mut Builder, device: Floats, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    let exponent = number(b, y).filter(|_| b.types.lane(ty) != TypeId::F16)?;
    let is_approximate = b.flags.has(Flags::APPROXIMATE);
    if exponent.fract() == 0.0 {
        // The error of a reciprocal grows with the power too.
        if !(-MOST_FACTORS / 2.0..=MOST_FACTORS).contains(&exponent) {
            return None;
        }
        let one = b.float(ty, 1.0);
        let base = match exponent < 0.0 {
            true if is_approximate || device.has_exact_division => b.binary(FDiv, one, x),
            true => elementary::map_exactly(b, device, "divide", &[one, x]),
            false => x,
        };
        return Some(repeated_product(b, base, exponent.abs() as u32).unwrap_or(one));
    }
    let is_small = (exponent as f32).is_normal() && exponent > -1.0 && exponent.trunc() <= MOST_FACTORS_BESIDE_FRACTION;
    if is_approximate || !is_small || b.types.lane(ty) != TypeId::F32 {
        return None;
    }
    let fraction = b.float(ty, exponent.fract());
    let power = elementary::map(b, device, "pow_fraction", ty, &[x, fraction]);
    let magnitude = glsl(b, Glsl::FAbs, &[x]);
    Some(repeated_product(b, magnitude, exponent as u32).map_or(power, |whole| b.binary(FMul, whole, power)))
}

/// By squaring. `None` stands for 1.
fn repeated_product(b: &mut Builder, x: Value, count: u32) -> Option<Value> {
    if count <= 1 {
        return (count == 1).then_some(x);
    }
    let root = repeated_product(b, x, count / 2)?;
    let square = b.binary(FMul, root, root);
    Some(if count % 2 == 1 { b.binary(FMul, square, x) } else { square })
}

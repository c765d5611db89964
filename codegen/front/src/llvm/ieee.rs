//! What LLVM's intrinsics share with PTX: rounding modes, saturation, minima and maxima.

use spirv::{FPRoundingMode, OpenclStd100Op as Cl};
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::call::{maths, range};
use crate::tables::look_up;

/// The rounding mode that an argument names.
pub(super) fn rounding(module: &Module, args: &[Value]) -> Option<FPRoundingMode> {
    use FPRoundingMode::*;
    let modes = [("tonearest", RTE), ("towardzero", RTZ), ("upward", RTP), ("downward", RTN)];
    args.iter().find_map(|&arg| match module.as_const(arg)? {
        Const::Text(text) => look_up(&modes, text.strip_prefix("round.")?),
        _ => None,
    })
}

pub fn rounded(b: &mut Builder, op: CastOp, value: Value, ty: TypeId, mode: Option<FPRoundingMode>) -> Value {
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
    let mut ordered = maths(b, op, ty, &[x, y]);
    if !b.flags.has(Flags::NO_SIGNED_ZEROS) {
        let [x_bits, y_bits] = [x, y].map(|value| b.float_bits(value));
        let merged = b.binary(merge_signs, x_bits, y_bits);
        let is_tie = b.fcmp(Oeq, x, y);
        let if_tie = b.bitcast(merged, ty);
        ordered = b.select(is_tie, if_tie, ordered);
    }
    if name.ends_with("num") || b.flags.has(Flags::NO_NANS) {
        return ordered;
    }
    let has_nan = b.fcmp(Uno, x, y);
    let nan = b.float(ty, f64::NAN);
    b.select(has_nan, nan, ordered)
}

/// Converts a float to the nearest integer that the type has, toward zero. NaN gives 0.
pub fn saturate(b: &mut Builder, x: Value, ty: TypeId, signed: bool) -> Value {
    let float = b.ty(x);
    // A bound that the float cannot hold becomes infinite, which is right: every finite value then fits.
    let bound = 2f64.powi((b.types.lane_bits(ty) - u32::from(signed)) as i32);
    let low = b.float(float, if signed { -bound } else { 0.0 });
    let high = b.float(float, bound);
    let [least, greatest] = range(b, ty, signed);
    // To convert what does not fit is undefined behaviour in SPIR-V, even if the result is not used.
    let is_above = b.fcmp(Ogt, x, low);
    let is_below = b.fcmp(Olt, x, high);
    let harmless = b.float(float, 0.0);
    let fits = b.binary(BinOp::And, is_above, is_below);
    let fitting = b.select(fits, x, harmless);
    let mut result = b.cast(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, fitting, ty);
    // What does not fit is 0 by now, which is right for a NaN and for the low end of an unsigned type.
    if signed {
        let is_low = b.fcmp(Ole, x, low);
        result = b.select(is_low, least, result);
    }
    let is_high = b.fcmp(Oge, x, high);
    b.select(is_high, greatest, result)
}

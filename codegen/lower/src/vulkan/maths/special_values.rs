//! Gives infinities, NaNs and zeros their results where an instruction of `GLSL.std.450` leaves them open.
//!
//! `SignedZeroInfNanPreserve` binds only core instructions. So `Floor(x)` is used only where `x` has a fraction, and
//! comparisons and selections, which are core, give the rest.

use spirv::GlslStd450Op as Glsl;
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::floats::with_sign;

pub(super) fn define(module: &mut Module) -> Result<()> {
    module.rewrite_where(
        |_, inst| open_instruction(inst).is_some(),
        |b, id| {
            let inst = b.body[id].clone();
            let [x] = inst.operands();
            let computed = b.emit_like(id, inst.ty, &[x]);
            Ok(Rewrite::Replace(b.with_flags(Flags::NONE, |b| match open_instruction(&inst) {
                Some(Glsl::Sqrt) => square_root(b, x, computed),
                Some(Glsl::InverseSqrt) => inverse_square_root(b, x, computed),
                _ => whole_number(b, x, computed),
            })))
        },
    )
}

fn open_instruction(inst: &Inst) -> Option<Glsl> {
    use Glsl::*;
    if inst.flags.has(Flags::NO_NANS | Flags::NO_INFINITIES) {
        return None;
    }
    native::glsl_opcode(inst).filter(|it| matches!(it, Floor | Ceil | Trunc | RoundEven | Sqrt | InverseSqrt))
}

fn is_between(b: &mut Builder, low: f64, x: Value, high: f64) -> Value {
    let is_above = b.fcmp_imm(Ogt, x, low);
    let is_below = b.fcmp_imm(Olt, x, high);
    b.binary(BinOp::And, is_above, is_below)
}

/// A large number is whole already. A result of zero has the operand's sign.
fn whole_number(b: &mut Builder, x: Value, rounded: Value) -> Value {
    let limit = 2f64.powi(FloatFormat::of(&b.types, b.ty(x)).fraction as i32);
    let has_fraction = is_between(b, -limit, x, limit);
    // Bits are safe from a driver that drops the signs of zeros, but the other widths would need their own integers.
    let rounded = if b.types.lane(b.ty(x)) == TypeId::F32 {
        with_sign(b, rounded, x)
    } else {
        let is_zero = b.fcmp_imm(Oeq, rounded, 0.0);
        let signed_zero = b.binary_float(BinOp::FMul, x, 0.0);
        b.select(is_zero, signed_zero, rounded)
    };
    b.select(has_fraction, rounded, x)
}

/// Zero, infinity and a NaN are their own roots.
fn square_root(b: &mut Builder, x: Value, root: Value) -> Value {
    let is_ordinary = is_between(b, 0.0, x, f64::INFINITY);
    let is_negative = b.fcmp_imm(Olt, x, 0.0);
    let special = b.select_float(is_negative, f64::NAN, x);
    b.select(is_ordinary, root, special)
}

fn inverse_square_root(b: &mut Builder, x: Value, inverse: Value) -> Value {
    let is_ordinary = is_between(b, 0.0, x, f64::INFINITY);
    let has_no_root = b.fcmp_imm(Ult, x, 0.0);
    let reciprocal = reciprocal_of_zero_or_infinity(b, x);
    let special = b.select_float(has_no_root, f64::NAN, reciprocal);
    b.select(is_ordinary, inverse, special)
}

/// To flip the exponent's bits is quicker than to divide, but the other widths would need their own integers.
fn reciprocal_of_zero_or_infinity(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    if b.types.lane(ty) != TypeId::F32 {
        let one = b.module.float(ty, 1.0);
        return b.binary(BinOp::FDiv, one, x);
    }
    let format = FloatFormat::of(&b.types, ty);
    let bits = b.float_bits(x);
    // A subnormal number is here only if it was taken for zero.
    let flushed = b.binary_imm(BinOp::And, bits, format.sign() | format.infinity());
    let flipped = b.binary_imm(BinOp::Xor, flushed, format.infinity());
    b.bitcast(flipped, ty)
}

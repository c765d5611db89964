//! Conversions that saturate, or round in a stated direction. Vulkan's do neither, so these work on the bits.
//!
//! This is soft float. To narrow a float, its significand is shifted right, the lost bits decide whether to add one,
//! and a carry runs into the exponent by itself.

use spirv::{Decoration as Kind, FPRoundingMode as Rounding, GlslStd450Op as Glsl};
use spv_infer_core::ir::BinOp::*;
use spv_infer_core::ir::IntPredicate::*;
use spv_infer_core::ir::{Builder, CastOp, Flags, Inst, NativeKind, TypeId, Types, Value};

use super::{FloatFormat, at_least, at_most, select_imm, subtract_from, to_bits};
use crate::stage1_builtins::llvm::saturate;
use crate::support::lanes::highest_bit;
use crate::support::native;
use crate::support::native::glsl;
use crate::target::Floats;

pub(super) fn saturates(inst: &Inst) -> bool {
    inst.decorations.iter().any(|decoration| decoration.kind == Kind::SaturatedConversion as u32)
}

pub(super) fn rounding(inst: &Inst) -> Option<Rounding> {
    let decoration = inst.decorations.iter().find(|decoration| decoration.kind == Kind::FPRoundingMode as u32)?;
    Rounding::from_u32(decoration.operands.first()?.as_int()? as u32)
}

/// Whether a narrowing has no rounding mode of its own and no flag that excuses it, and gives halves.
pub(super) fn narrows_to_nearest_half(types: &Types, inst: &Inst) -> bool {
    types.lane(inst.ty) == TypeId::F16 && rounding(inst).is_none() && !inst.flags.has(Flags::APPROXIMATE)
}

pub(super) fn lower(b: &mut Builder, cast: CastOp, inst: &Inst) -> Option<Value> {
    let (value, ty) = (inst.args[0], inst.ty);
    Some(match (cast, rounding(inst)) {
        (CastOp::FpToSi | CastOp::FpToUi, mode) => {
            let functions = [Some(Glsl::RoundEven), None, Some(Glsl::Ceil), Some(Glsl::Floor)];
            let value = mode.and_then(|mode| functions[mode as usize]).map_or(value, |it| glsl(b, it, &[value]));
            if saturates(inst) { saturate(b, value, ty, cast == CastOp::FpToSi) } else { b.cast(cast, value, ty) }
        }
        (CastOp::FpTrunc, Some(mode)) => {
            let bits = narrow(b, value, b.types.lane(ty), mode);
            b.bitcast(bits, ty)
        }
        (CastOp::FpTrunc, None) if narrows_to_nearest_half(&b.types, inst) => {
            b.map_lanes(ty, &[value], |b, lane| nearest_half(b, lane[0]))
        }
        (CastOp::SiToFp | CastOp::UiToFp, Some(mode)) => integer_to_float(b, value, cast == CastOp::SiToFp, ty, mode),
        (_, Some(_)) => b.cast(cast, value, ty),
        (_, None) => return None,
    })
}

/// The half is taken out of a word, so that the device needs no 16-bit integers.
fn nearest_half(b: &mut Builder, value: Value) -> Value {
    let bits = narrow_in_place(b, value, TypeId::F16, Rounding::RTE);
    let (word, pair) = (b.resize(bits, TypeId::I32, false), b.types.vector(TypeId::F16, 2));
    let pair = b.bitcast(word, pair);
    b.extract(pair, 0)
}

/// Computes on halves as floats. Neither conversion is left to the device, which may flush or round toward zero.
pub(super) fn through_float(
    b: &mut Builder,
    halves: &[Value],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let pair = b.types.vector(TypeId::F16, 2);
    let mut floats = Vec::new();
    for &half in halves {
        let twice = b.splat(half, pair);
        let word = b.bitcast(twice, TypeId::I32);
        floats.push(widen_half(b, word));
    }
    let result = compute(b, &floats);
    nearest_half(b, result)
}

/// Whether a mode takes a number of this sign away from zero. To the nearest, that depends on more.
fn rounds_away(b: &mut Builder, mode: Rounding, negative: Value) -> Value {
    match mode {
        Rounding::RTN => negative,
        Rounding::RTP => b.not(negative),
        _ => b.module.int(b.ty(negative), (mode == Rounding::RTE).into()),
    }
}

/// `magnitude >> by`, rounded. `by` is less than the width.
fn shift_rounding(b: &mut Builder, magnitude: Value, by: Value, mode: Rounding, negative: Value) -> Value {
    let (ty, kept) = (b.ty(magnitude), b.binary(LShr, magnitude, by));
    let restored = b.binary(Shl, kept, by);
    let lost = b.binary(Sub, magnitude, restored);
    let up = if mode == Rounding::RTE {
        let (one, twice, odd) = (b.int(ty, 1), b.binary_imm(Shl, lost, 1), b.binary_imm(And, kept, 1));
        let (unit, tie_broken) = (b.binary(Shl, one, by), b.binary(Or, twice, odd));
        b.icmp(Ugt, tie_broken, unit)
    } else {
        let (inexact, away) = (b.icmp_imm(Ne, lost, 0), rounds_away(b, mode, negative));
        b.binary(And, inexact, away)
    };
    let up = b.resize(up, ty, false);
    b.binary(Add, kept, up)
}

/// The bits of `value` in the narrower float type `lane`.
pub(crate) fn narrow(b: &mut Builder, value: Value, lane: TypeId, mode: Rounding) -> Value {
    let bits = narrow_in_place(b, value, lane, mode);
    let ty = b.int_lanes(b.ty(value), b.types.lane_bits(lane));
    b.resize(bits, ty, false)
}

/// The same bits, at the low end of an integer as wide as `value`.
fn narrow_in_place(b: &mut Builder, value: Value, lane: TypeId, mode: Rounding) -> Value {
    let (from, to, bits) = (FloatFormat::of(&b.types, b.ty(value)), FloatFormat::of(&b.types, lane), to_bits(b, value));
    let (negative, (exponent, significand)) = (b.icmp_imm(Slt, bits, 0), super::unpack(b, from, bits));
    let field = b.binary_imm(Add, exponent, to.bias() - from.bias());
    let normal_field = at_least(b, field, 1);
    let underflow = b.binary(Sub, normal_field, field);
    let by = b.binary_imm(Add, underflow, from.fraction - to.fraction);
    let by = at_most(b, by, from.fraction + 2);
    let (kept, below) = (shift_rounding(b, significand, by, mode, negative), b.binary_imm(Sub, normal_field, 1));
    let below = b.binary_imm(Shl, below, to.fraction);
    let (finite, away) = (b.binary(Add, below, kept), rounds_away(b, mode, negative));
    let (largest, magnitude) = (b.module.int(b.ty(bits), to.infinity() - 1), b.binary_imm(And, bits, !from.sign()));
    let (limit, overflows) = (select_imm(b, away, to.infinity(), largest), b.icmp_imm(Sge, field, to.top_exponent()));
    let mut result = b.select(overflows, limit, finite);
    for (predicate, special) in [(Eq, to.infinity()), (Ugt, !to.sign())] {
        let is_special = b.icmp_imm(predicate, magnitude, from.infinity());
        result = select_imm(b, is_special, special, result);
    }
    let negated = b.binary_imm(Or, result, to.sign());
    b.select(negative, negated, result)
}

/// Rounds the integer to as many bits as the float holds, after which converting it is exact.
fn integer_to_float(b: &mut Builder, value: Value, signed: bool, ty: TypeId, mode: Rounding) -> Value {
    if b.types.lane(ty) == TypeId::F16 {
        let floats = b.types.with_lane(ty, TypeId::F32);
        let wide = integer_to_float(b, value, signed, floats, mode);
        let bits = narrow(b, wide, TypeId::F16, mode);
        return b.bitcast(bits, ty);
    }
    let (format, source) = (FloatFormat::of(&b.types, ty), b.ty(value));
    let negative = b.icmp_imm(if signed { Slt } else { Ult }, value, 0);
    let negated = subtract_from(b, 0, value);
    let magnitude = b.select(negative, negated, value);
    let top = highest_bit(b, magnitude);
    let by = b.binary_imm(Sub, top, format.fraction);
    let by = at_least(b, by, 0);
    let (amount, bits) = (b.resize(by, source, false), b.int_lanes(ty, format.bits as u32));
    let (kept, by) = (shift_rounding(b, magnitude, amount, mode, negative), b.resize(by, bits, false));
    let field = b.binary_imm(Add, by, format.bias());
    let scale = b.binary_imm(Shl, field, format.fraction);
    let negative_scale = b.binary_imm(Or, scale, format.sign());
    let scale = b.select(negative, negative_scale, scale);
    let (kept, scale) = (b.cast(CastOp::UiToFp, kept, ty), b.bitcast(scale, ty));
    b.binary(FMul, kept, scale)
}

/// Widens the bits of one half, with no need for the device to compute in halves.
pub(crate) fn half_to_float(b: &mut Builder, bits: Value, ty: TypeId, device: Floats) -> Value {
    let word = b.resize(bits, TypeId::I32, false);
    let float = if device.keeps_bits {
        let pair = b.types.vector(TypeId::F32, 2);
        let pair = b.emit(native::glsl_op(Glsl::UnpackHalf2x16, NativeKind::Pure), pair, &[word]);
        b.extract(pair, 0)
    } else {
        widen_half(b, word)
    };
    b.cast(CastOp::FpExt, float, ty)
}

fn widen_half(b: &mut Builder, word: Value) -> Value {
    let (half, float) = (FloatFormat::of(&b.types, TypeId::F16), FloatFormat::of(&b.types, TypeId::F32));
    let magnitude = b.binary_imm(And, word, !half.sign());
    let moved = b.binary_imm(Shl, magnitude, float.fraction - half.fraction);
    let (is_finite, is_subnormal) =
        (b.icmp_imm(Ult, magnitude, half.infinity()), b.icmp_imm(Ult, magnitude, 1 << half.fraction));
    let (normal, special) = (
        b.binary_imm(Add, moved, (float.bias() - half.bias()) << float.fraction),
        b.binary_imm(Or, moved, float.infinity()),
    );
    // A subnormal half counts in units of 2^-24, and is a normal float.
    let (units, unit) = (b.cast(CastOp::UiToFp, magnitude, TypeId::F32), b.float(TypeId::F32, 2f64.powi(-24)));
    let small = b.binary(FMul, units, unit);
    let (small, large) = (to_bits(b, small), b.select(is_finite, normal, special));
    let (unsigned, sign) = (b.select(is_subnormal, small, large), b.binary(Xor, word, magnitude));
    let sign = b.binary_imm(Shl, sign, float.bits - half.bits);
    let bits = b.binary(Or, unsigned, sign);
    b.bitcast(bits, TypeId::F32)
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;
    use crate::support::testing::{Random, call, define, empty_module};

    #[test]
    fn every_half_widens_exactly() {
        let module = &mut empty_module(64);
        let widen = define(module, &[TypeId::I32], |b, args| widen_half(b, args[0]));
        for bits in 0..=u16::MAX {
            let (found, half) = (f32::from_bits(call(module, widen, &[bits.into()]) as u32), f16::from_bits(bits));
            assert!(found.to_bits() == half.to_f32().to_bits() || found.is_nan() && half.is_nan(), "{bits:#x}");
        }
    }

    /// The two floats around a number are found from the nearest, and each mode must choose the right one.
    #[test]
    fn a_double_narrows_in_each_direction() {
        let (module, mut random) = (&mut empty_module(64), Random::new(14));
        for mode in [Rounding::RTE, Rounding::RTZ, Rounding::RTP, Rounding::RTN] {
            let function = define(module, &[TypeId::F64], |b, args| narrow(b, args[0], TypeId::F32, mode));
            for _ in 0..1500 {
                let (sign, field) = (random.below(2), 1023 - 160 + random.below(300));
                let number = f64::from_bits(sign << 63 | field << 52 | random.bits(52) as u64);
                let nearest = number as f32;
                let below = if f64::from(nearest) > number { nearest.next_down() } else { nearest };
                let above = if f64::from(nearest) < number { nearest.next_up() } else { nearest };
                let expected = match mode {
                    Rounding::RTE => nearest,
                    Rounding::RTZ if sign == 1 => above,
                    Rounding::RTZ | Rounding::RTN => below,
                    Rounding::RTP => above,
                };
                let found = call(module, function, &[number.to_bits().into()]);
                assert_eq!(found, expected.to_bits().into(), "{number:e} by {mode:?}");
            }
        }
    }
}

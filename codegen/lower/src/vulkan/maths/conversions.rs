//! Conversions that saturate, or round in a stated direction. Vulkan's do neither.

use spirv::{Decoration as Kind, FPRoundingMode as Rounding, GlslStd450Op as Glsl};
use spv_infer_front::llvm::saturate;
use spv_infer_ir::*;
use spv_infer_runtime::soft_float;
use spv_infer_targets::Floats;
use spv_infer_targets::native::{self, glsl};

pub(super) fn saturates(inst: &Inst) -> bool {
    native::find_decoration(&inst.decorations, Kind::SaturatedConversion).is_some()
}

pub(super) fn rounding(inst: &Inst) -> Option<Rounding> {
    let decoration = native::find_decoration(&inst.decorations, Kind::FPRoundingMode)?;
    Rounding::from_u32(decoration.operands.first()?.as_int()? as u32)
}

/// Whether a narrowing has no rounding mode of its own and no flag that excuses it, and gives halves.
pub(super) fn narrows_to_nearest_half(types: &Types, inst: &Inst) -> bool {
    types.lane(inst.ty) == TypeId::F16 && rounding(inst).is_none() && !inst.flags.has(Flags::APPROXIMATE)
}

pub(super) fn lower(b: &mut Builder, cast: CastOp, inst: &Inst) -> Option<Value> {
    let value = inst.args[0];
    let ty = inst.ty;
    Some(match (cast, rounding(inst)) {
        (CastOp::FpToSi | CastOp::FpToUi, mode) => {
            let functions = [Some(Glsl::RoundEven), None, Some(Glsl::Ceil), Some(Glsl::Floor)];
            let value = mode.and_then(|mode| functions[mode as usize]).map_or(value, |it| glsl(b, it, &[value]));
            if saturates(inst) { saturate(b, value, ty, cast == CastOp::FpToSi) } else { b.cast(cast, value, ty) }
        }
        (CastOp::FpTrunc, mode) if mode.is_some() || narrows_to_nearest_half(&b.types, inst) => {
            each_lane(b, value, ty, |b, lane, to| soft_float::narrow(b, lane, to, mode.unwrap_or(Rounding::RTE)))
        }
        (CastOp::SiToFp | CastOp::UiToFp, Some(mode)) => {
            each_lane(b, value, ty, |b, lane, to| soft_float::from_integer(b, lane, cast == CastOp::SiToFp, to, mode))
        }
        (_, Some(_)) => b.cast(cast, value, ty),
        (_, None) => return None,
    })
}

/// The lanes of `ty` are floats, or the integers that hold floats.
fn each_lane(
    b: &mut Builder,
    value: Value,
    ty: TypeId,
    convert: impl Fn(&mut Builder, Value, FloatFormat) -> Value,
) -> Value {
    b.map_lanes(ty, &[value], |b, lane| {
        let word = convert(b, lane[0], FloatFormat::of(&b.types, ty));
        soft_float::from_word(b, word, b.types.lane(ty))
    })
}

/// Computes on halves as floats. Neither conversion is left to the device, which may flush or round toward zero.
pub(super) fn through_float(
    b: &mut Builder,
    halves: &[Value],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let floats: Args = halves.iter().map(|&half| soft_float::widen_half(b, half)).collect();
    let result = compute(b, &floats);
    each_lane(b, result, TypeId::F16, |b, lane, to| soft_float::narrow(b, lane, to, Rounding::RTE))
}

/// Gives 16-bit integers, so that the device need not have halves.
pub(crate) fn narrow_to_half_bits(b: &mut Builder, value: Value, mode: Rounding) -> Value {
    let ty = b.int_lanes(b.ty(value), 16);
    each_lane(b, value, ty, |b, lane, to| soft_float::narrow(b, lane, to, mode))
}

/// Widens the bits of one half, with no need for the device to compute in halves.
pub(crate) fn half_to_float(b: &mut Builder, bits: Value, ty: TypeId, device: Floats) -> Value {
    let word = b.resize(bits, TypeId::I32, false);
    let float = if device.keeps_bits {
        let pair = b.types.vector(TypeId::F32, 2);
        let pair = b.emit(native::glsl_op(Glsl::UnpackHalf2x16, NativeKind::Pure), pair, &[word]);
        b.extract(pair, 0)
    } else {
        soft_float::widen_half(b, word)
    };
    b.cast(CastOp::FpExt, float, ty)
}

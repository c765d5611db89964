//! `convert_T`, with saturation and rounding.
//!
//! `convert_int_sat_rte(x)` becomes `rint`, and then a conversion that is decorated as saturating. Between integers,
//! saturation is a minimum and a maximum.

use spirv::{FPRoundingMode as Rounding, OpenclStd100Op as Std};
use spv_infer_import::mangle;
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::maths::extended;
use crate::call::{CallLowering, Declaration, lowering, require};
use crate::tables::look_up;

pub fn resolve(module: &mut Module, declaration: &Declaration) -> Option<CallLowering> {
    let name = declaration.name.strip_prefix("convert_")?;
    let target = mangle::type_name(name.split('_').next()?);
    require(target.number(&mut module.types)? == declaration.result)?;
    conversion(module, declaration, name, [declaration.is_signed(0), target.is_signed()])
}

pub const ROUNDINGS: [(&str, Rounding); 4] =
    [("rte", Rounding::RTE), ("rtz", Rounding::RTZ), ("rtp", Rounding::RTP), ("rtn", Rounding::RTN)];

/// The rounding mode among the suffixes of a name.
pub fn rounding(name: &str) -> Option<Rounding> {
    name.split('_').find_map(|suffix| look_up(&ROUNDINGS, suffix))
}

/// Rounds a float to a whole number.
pub fn to_whole(b: &mut Builder, value: Value, mode: Rounding) -> Value {
    let function = match mode {
        Rounding::RTE => Std::rint,
        Rounding::RTZ => Std::trunc,
        Rounding::RTP => Std::ceil,
        Rounding::RTN => Std::floor,
    };
    extended(b, function, &[value])
}

/// Converts as the suffixes of `name` say. `signed` is for the argument and for the result.
pub fn conversion(module: &Module, d: &Declaration, name: &str, signed: [bool; 2]) -> Option<CallLowering> {
    d.fits("n:n")?;
    let types = &module.types;
    let from = d.params[0];
    let to = d.result;
    require(types.lanes(from) == types.lanes(to))?;
    let saturates = name.split('_').any(|suffix| suffix == "sat");
    let rounding = rounding(name);
    let cast = match (types.is_float(from), types.is_float(to)) {
        (false, false) if saturates => return lowering(move |b, call| saturate(b, call.args[0], call.ty, signed)),
        (false, false) => return lowering(move |b, call| b.resize(call.args[0], call.ty, signed[0])),
        (true, false) => [CastOp::FpToUi, CastOp::FpToSi][usize::from(signed[1])],
        (false, true) => [CastOp::UiToFp, CastOp::SiToFp][usize::from(signed[0])],
        (true, true) if types.bits(from) > types.bits(to) => CastOp::FpTrunc,
        (true, true) => return lowering(|b, call| b.cast(CastOp::FpExt, call.args[0], call.ty)),
    };
    let to_integer = types.is_int(to);
    // The conversion itself rounds toward zero.
    let round_first = rounding.filter(|&mode| to_integer && mode != Rounding::RTZ);
    let decoration = if to_integer {
        saturates.then(|| native::decoration(spirv::Decoration::SaturatedConversion, &[]))
    } else {
        rounding.map(|mode| native::decoration(spirv::Decoration::FPRoundingMode, &[mode as u32]))
    };
    lowering(move |b, call| {
        let value = round_first.map_or(call.args[0], |mode| to_whole(b, call.args[0], mode));
        let result = b.emit(Op::Cast(cast), call.ty, &[value]);
        if let Some(decoration) = &decoration {
            b.decorate(result, decoration.clone());
        }
        result
    })
}

pub fn saturate(b: &mut Builder, mut value: Value, to: TypeId, signed: [bool; 2]) -> Value {
    let from = b.ty(value);
    let range = |ty, signed: bool| {
        let bits = b.types.lane_bits(ty) - u32::from(signed);
        (if signed { -1i128 << bits } else { 0 }, (1i128 << bits) - 1)
    };
    let (least, most) = range(from, signed[0]);
    let (floor, ceiling) = range(to, signed[1]);
    let minimum = if signed[0] { Std::s_min } else { Std::u_min };
    for (needed, op, limit) in [(least < floor, Std::s_max, floor), (most > ceiling, minimum, ceiling)] {
        if needed {
            let limit = b.int(from, limit as i64);
            value = extended(b, op, &[value, limit]);
        }
    }
    b.resize(value, to, signed[0])
}

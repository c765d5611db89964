//! The operations of a strict floating-point environment. A device has no exceptions, and always rounds to the nearest.
//!
//! So `round.dynamic` is the ordinary operation. One that names a direction is soft float, or else a conversion
//! with that mode. A function that is not correctly rounded anyway, such as `sin`, takes no notice of a direction.

use spirv::FPRoundingMode as Mode;
use spv_infer_import::FLOAT_PREDICATES;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::CastOp::*;
use spv_infer_ir::*;
use spv_infer_targets::native::unsupported;

use super::call::IntrinsicCall;
use super::floats;
use super::ieee::{rounded, rounding};
use crate::cuda::{Float, round_in_software};
use crate::opencl::convert::to_whole;
use crate::tables::look_up;

#[rustfmt::skip]
const CASTS: [(&str, CastOp); 6] = [
    ("fptrunc", FpTrunc), ("fpext", FpExt), ("fptoui", FpToUi), ("fptosi", FpToSi),
    ("uitofp", UiToFp), ("sitofp", SiToFp),
];

#[rustfmt::skip]
const ARITHMETIC: [(&str, Float); 7] = [
    ("fadd", Float::Add), ("fsub", Float::Sub), ("fmul", Float::Mul), ("fdiv", Float::Div), ("sqrt", Float::Sqrt),
    ("fma", Float::Fma), ("fmuladd", Float::Fma),
];

/// `call` is named without `experimental.constrained.`.
pub fn expand(b: &mut Builder, call: &IntrinsicCall) -> Option<Value> {
    let is_text = |&arg: &Value| matches!(b.as_const(arg), Some(Const::Text(_)));
    let (args, texts) = call.args.split_at(call.args.iter().position(is_text)?);
    let says = |wanted: &str| texts.iter().any(|&text| b.as_const(text) == Some(&Const::Text(wanted.into())));
    if says("round.tonearestaway") {
        return Some(unsupported(b, call.ty, "a device cannot round ties away from zero; use `round.tonearest`"));
    }
    // Every other way to read or change the environment is refused itself.
    if says("fpexcept.strict") && b.live_functions().any(|(_, function)| &*function.name == "x86.sse.stmxcsr") {
        return Some(unsupported(b, call.ty, "the module reads floating-point exceptions, and a device raises none"));
    }
    let mode = rounding(b, texts);
    if let Some(op) = look_up(&CASTS, call.name) {
        return Some(rounded(b, op, args[0], call.ty, mode));
    } else if matches!(call.name, "fcmp" | "fcmps") {
        let predicate = FLOAT_PREDICATES.into_iter().find(|one| says(one.name()))?;
        return Some(b.fcmp(predicate, args[0], args[1]));
    }
    let plain = IntrinsicCall { args, ..*call };
    if let Some(value) = mode.filter(|&mode| mode != Mode::RTE).and_then(|mode| in_direction(b, &plain, mode)) {
        return Some(value);
    }
    match [FAdd, FSub, FMul, FDiv].into_iter().find(|op| op.name() == call.name) {
        Some(op) => Some(b.binary(op, args[0], args[1])),
        None => floats::expand(b, &plain),
    }
}

/// `None` if the direction changes nothing.
fn in_direction(b: &mut Builder, call: &IntrinsicCall, mode: Mode) -> Option<Value> {
    if let Some(op) = look_up(&ARITHMETIC, call.name) {
        return Some(round_in_software(b, op, call.args, mode));
    }
    Some(match call.name {
        "rint" | "nearbyint" => to_whole(b, call.args[0], mode),
        "lrint" | "llrint" => {
            let whole = to_whole(b, call.args[0], mode);
            b.cast(FpToSi, whole, call.ty)
        }
        "ldexp" => unsupported(b, call.ty, "`ldexp` rounds only to the nearest; multiply by a power of two instead"),
        _ => return None,
    })
}

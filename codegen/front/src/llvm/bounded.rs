//! DPC++'s `llvm.fpbuiltin.*`: arithmetic and maths whose call says how large an error it allows.
//!
//! Each is the ordinary operation, if OpenCL's own bound on that is as tight, or if the driver can be told the bound.

use spirv::Capability;
use spv_infer_import::MAX_ERROR;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_targets::native::{self, unsupported};

use super::call::IntrinsicCall;
use crate::opencl::maths::grammar;

/// The most units in the last place by which OpenCL lets each function be off.
const BOUNDS: [(&str, f32); 7] = [
    ("fadd fsub fmul frem ldexp fdiv sqrt", 0.0),
    ("rsqrt log1p", 2.0),
    ("exp exp2 exp10 expm1 log log2 log10", 3.0),
    ("sin cos sincos sinh cosh asin acos asinh acosh hypot", 4.0),
    ("tan tanh atan atanh", 5.0),
    ("atan2", 6.0),
    ("pow erf erfc", 16.0),
];

/// A division or a root that may be further off than these need not be correctly rounded.
const ROUGH_BOUNDS: [(&str, f32); 2] = [("fdiv", 2.5), ("sqrt", 3.0)];

/// `call` is named without `fpbuiltin.`.
pub fn expand(b: &mut Builder, call: &IntrinsicCall, decorations: &[Decoration]) -> Option<Value> {
    let &IntrinsicCall { name, ty, args, profile } = call;
    let &(_, usual) = BOUNDS.iter().find(|row| row.0.split(' ').any(|known| known == name))?;
    let given = decorations.iter().find(|it| it.kind == MAX_ERROR).and_then(|it| it.operands.first()?.as_int());
    let allowed = given.map_or(usual, |bits| f32::from_bits(bits as u32));
    if allowed < usual && !profile.has_kernel_extension_for(Capability::FPMaxErrorINTEL) {
        let advice = profile.environment.extensions.advice("SPV_INTEL_fp_max_error");
        let why =
            format!("`{name}` may be {usual} units off in the last place, and the call allows {allowed}; {advice}");
        return Some(unsupported(b, ty, &why));
    }
    let &x = args.first().filter(|&&x| b.types.is_float(b.ty(x)))?;
    let float = b.ty(x);
    let is_rough = ROUGH_BOUNDS.iter().any(|&(known, bound)| known == name && allowed >= bound);
    let flags = Flags(b.flags.0 & !Flags::CORRECTLY_ROUNDED.when(is_rough).0);
    let function = |name, count| {
        let found = grammar(name).filter(|it| it.operands.len() == count)?;
        Some(native::opencl(spirv::OpenclStd100Op::from_u32(found.opcode.into())?, NativeKind::Lanewise))
    };
    if let ("sincos", &[_, sine, cosine]) = (name, args) {
        for (name, place) in [("sin", sine), ("cos", cosine)] {
            let value = b.emit(function(name, 1)?, float, &[x]);
            decorations.iter().for_each(|decoration| b.decorate(value, decoration.clone()));
            b.store_aligned(place, value);
        }
        return Some(b.undef(ty));
    }
    let op = match [FAdd, FSub, FMul, FDiv].into_iter().find(|op| op.name() == name) {
        Some(op) => (args.len() == 2).then_some(Op::Binary(op))?,
        None => function(if name == "frem" { "fmod" } else { name }, args.len())?,
    };
    let is_well_typed = ty == float && (name == "ldexp" || args.iter().all(|&arg| b.ty(arg) == float));
    is_well_typed.then(|| b.with_flags(flags, |b| b.emit(op, ty, args)))
}

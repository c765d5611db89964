//! What the instructions of a GPU compute, whatever names them: inline PTX, an intrinsic, or a library's function.
//!
//! `fma.rz.f32`, `llvm.nvvm.fma.rz.f`, `__nv_fmaf_rz` and `__ocml_fma_rtz_f32` are all one `Operation::Float`.

mod conversions;
mod floats;
pub mod formats;
mod integers;
pub mod memory;
mod minifloats;
mod modifiers;
mod packed;
pub mod types;

pub use floats::{Float, round_in_software, soft_float};
pub use integers::Integer;
pub use minifloats::Minifloat;
pub use modifiers::{Modifiers, Rounding};
pub use packed::{Lane, Packed};
use spv_infer_ir::*;
use spv_infer_runtime::Library;
use spv_infer_targets::native::unsupported;
use types::{PtxKind, PtxType, reinterpret, size_in_bits};

use crate::call::{CallLowering, Declaration, lowering, require};

/// An operation that has one result and no effect.
#[derive(Clone)]
pub enum Operation {
    Float(Float, PtxType, Modifiers),
    Integer(Integer, PtxType),
    /// From the first type to the second.
    Convert(PtxType, PtxType, Modifiers),
    Narrow(PtxType, Minifloat, Modifiers),
    Widen(Minifloat, PtxType, Modifiers),
    Packed(Packed),
    /// A function of `codegen/runtime/cuda/bits.c`, by its symbol.
    Runtime(String),
}

impl Operation {
    pub fn approximate(op: Float, ty: PtxType) -> Self {
        Self::Float(op, ty, Rounding::Approximate.into())
    }

    /// The types of the operands and of the result. `None` if the types and the modifiers do not go together.
    pub fn signature(&self, module: &mut Module) -> Option<(Vec<PtxType>, PtxType)> {
        match *self {
            Self::Float(op, ty, modifiers) => op.admits(ty, modifiers).then(|| (vec![ty; op.arity()], ty)),
            Self::Integer(op, ty) => op.signature(ty),
            Self::Convert(from, to, modifiers) => {
                conversions::exists(from, to, modifiers).then(|| (vec![from; to.lanes as usize], to))
            }
            Self::Narrow(from, to, modifiers) => to.narrowing_signature(from, modifiers),
            Self::Widen(from, to, modifiers) => from.widening_signature(to, modifiers),
            Self::Packed(_) => Some((vec![PtxType::U32; 3], PtxType::U32)),
            Self::Runtime(ref symbol) => {
                let function = Library::runtime(module).function(module, symbol)?;
                let function = &module.functions[function];
                let bits = |ty| PtxType::new(PtxKind::Bits, module.types.lane_bits(ty));
                Some((function.params.iter().map(|param| bits(param.ty)).collect(), bits(function.result)))
            }
        }
    }

    /// Each argument is read as the type that the signature gives it. `None` if they do not fit the signature.
    pub fn apply(&self, b: &mut Builder, args: &[Value]) -> Option<Value> {
        let (types, _) = self.signature(b)?;
        require(types.len() == args.len())?;
        let args: Args = types.iter().zip(args).map(|(ty, &arg)| ty.read(b, arg)).collect::<Option<_>>()?;
        Some(match *self {
            Self::Float(op, ty, modifiers) => op.emit(b, ty, modifiers, &args),
            Self::Integer(op, ty) => op.emit(b, ty, &args),
            Self::Convert(from, to, modifiers) => conversions::emit(b, from, to, modifiers, &args),
            Self::Narrow(from, to, modifiers) => to.narrow(b, from, modifiers, &args),
            Self::Widen(from, to, modifiers) => from.widen(b, to, modifiers, args[0]),
            Self::Packed(packed) => packed.emit(b, &args),
            Self::Runtime(ref symbol) => spv_infer_runtime::call(b, symbol, &args),
        })
    }

    /// For a function whose parameters are the operands, in their order.
    pub fn lowering(mut self, d: &Declaration) -> Option<CallLowering> {
        match &mut self {
            Self::Float(_, ty, _) | Self::Narrow(ty, ..) | Self::Widen(_, ty, _) => *ty = ty.on_device(d.profile),
            Self::Convert(from, to, _) => [*from, *to] = [*from, *to].map(|ty| ty.on_device(d.profile)),
            Self::Integer(..) | Self::Packed(_) | Self::Runtime(_) => {}
        }
        let name = d.name.to_owned();
        let operation = self.clone();
        let apply = computed(d, move |b, args| operation.apply(b, args))?;
        lowering(move |b, call| match self.signature(b).map(|(operands, _)| operands.len()) {
            Some(count) if count != call.args.len() => {
                unsupported(b, call.ty, &format!("@{name} takes {count} arguments, but is given {}", call.args.len()))
            }
            _ => apply(b, call),
        })
    }
}

/// For a function whose result `compute` gives, as any type. A call for which it gives `None` is refused.
pub fn computed(
    d: &Declaration,
    compute: impl Fn(&mut Builder, &[Value]) -> Option<Value> + 'static,
) -> Option<CallLowering> {
    let name = d.name.to_owned();
    lowering(move |b, call| {
        // Fast-math flags on the call would be wrong on the steps of an exact operation.
        let result = b.with_flags(Flags::NONE, |b| compute(b, &call.args));
        let result = result.and_then(|result| reinterpret(b, result, call.ty, false));
        result.unwrap_or_else(|| {
            let refusal = match call.args.iter().position(|&arg| size_in_bits(&b.types, b.ty(arg)).is_none()) {
                Some(position) => format!("argument {} of @{name} must have 8, 16, 32 or 64 bits", position + 1),
                None => format!("@{name} is not supported with these types"),
            };
            unsupported(b, call.ty, &refusal)
        })
    })
}

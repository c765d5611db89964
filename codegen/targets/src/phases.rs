//! The phases of a module. Each is a type, which a pass takes, and whose verifier states what that pass may assume.
//!
//! ```text
//! Imported -> Legal -> Solved (-> Stored) -> Typed -> words
//! ```
//!
//! `Solved` and `Stored` are the solver's own types. The rules of `spv_infer_ir::verify` hold in every phase.

use std::ops::{Deref, DerefMut};

use spv_infer_ir::*;

use crate::Profile;
use crate::native::is_intrinsic;

macro_rules! phases {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        pub struct $name(Module);

        impl $name {
            /// The caller promises that the phase's rules hold, and `verify` checks that.
            pub fn new(module: Module) -> Self {
                Self(module)
            }

            pub fn into_module(self) -> Module {
                self.0
            }
        }

        impl Deref for $name {
            type Target = Module;

            fn deref(&self) -> &Module {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Module {
                &mut self.0
            }
        }
    )*};
}

phases! {
    /// The input, on its way to being legal. No pointer has a pointee.
    Imported,
    /// Every function and object of the output exists. Each call is direct and to no intrinsic, each alloca has a constant
    /// size, and each value has integers and vectors that SPIR-V has.
    Legal,
    /// Every pointer has a pointee, and each address is an access chain.
    Typed,
}

impl Imported {
    pub fn verify(&self) -> Result<()> {
        verify_each(self, |_, inst| match inst.op {
            _ if self.types.pointee(inst.ty).is_some() => Some("a pointer has a pointee before the solve"),
            Op::Chain { .. } => Some("an access chain comes before the solve"),
            _ => None,
        })
    }
}

impl Legal {
    pub fn verify(&self, profile: &Profile) -> Result<()> {
        let types = &self.types;
        verify_each(self, |_, inst| match inst.op {
            Op::CallIndirect | Op::Meet(_) | Op::Lane | Op::Unsupported(_) => {
                Some("an instruction was neither lowered nor refused")
            }
            Op::Call(callee) if is_intrinsic(&self.functions[callee]) => Some("an intrinsic is left"),
            Op::Alloca { .. } if !inst.args.is_empty() => Some("an alloca has no constant size"),
            _ if !has_width_in(types, inst.ty, Sizes::INTEGER_WIDTHS) => Some("an integer has an illegal width"),
            _ if types.is_vector(inst.ty) && !profile.vector_lengths.contains(types.lanes(inst.ty)) => {
                Some("a vector has an illegal length")
            }
            _ => None,
        })
    }
}

impl Typed {
    pub fn verify(&self) -> Result<()> {
        let types = &self.types;
        verify_each(self, |_, inst| match inst.op {
            Op::Offset(_) | Op::View(_) | Op::Binding | Op::BufferSize => Some("an address was not lowered"),
            _ if types.has_opaque_pointers(inst.ty) => Some("a pointer has no pointee"),
            _ => None,
        })
    }
}

/// Anything that is no integer, and a boolean, passes.
fn has_width_in(types: &Types, ty: TypeId, widths: Sizes) -> bool {
    !types.is_int(ty) || types.lane(ty) == TypeId::BOOL || widths.contains(types.lane_bits(ty))
}

//! The phases of a module, each a type whose verifier states what the next step may assume.
//!
//! ```text
//! Imported -> Legal -> Solved -> Typed -> Structured -> words
//! ```
//!
//! `Solved` is the solver's own type. The rules of `ir::verify` hold in every phase.

use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, Result};

use crate::stage3_vulkan::Abi;
use crate::stage6_structure as structure;
use crate::support::host_facts::HostFacts;
use crate::target::{Dialect, Profile, Sizes};

/// The input, in our IR. No pointer has a pointee, and no instruction is the target's own.
pub struct Imported(pub Module);

/// Every access, function and object of the output now exists. Each call is direct and to no intrinsic, each alloca
/// has a constant size, and each value has integers and vectors that SPIR-V has.
pub struct Legal {
    pub module: Module,
    pub calls: CallGraph,
}

/// What the module asks of its host, so far.
pub enum Requests {
    /// An OpenCL driver binds the arguments itself.
    OpenCl(HostFacts),
    Vulkan(Box<Abi>),
}

/// Every pointer has a pointee, and each address is an access chain. Each integer has a width that the device has.
pub struct Typed(pub Module);

/// In a shader, every branch belongs to a nested selection or loop.
pub struct Structured(pub Module);

impl Imported {
    pub fn verify(&self) -> Result<()> {
        verify(&self.0)?;
        check_each(&self.0, |inst| match inst.op {
            _ if self.0.types.pointee(inst.ty).is_some() => Some("a pointer has a pointee before the solve"),
            Op::Chain { .. } | Op::Native(_) => Some("an instruction of the target is in the input"),
            _ => None,
        })
    }
}

impl Legal {
    pub fn verify(&self, profile: &Profile) -> Result<()> {
        let (module, types) = (&self.module, &self.module.types);
        check_each(module, |inst| match inst.op {
            Op::CallIndirect | Op::Meet(_) | Op::Lane | Op::Unsupported(_) => {
                Some("an instruction was neither lowered nor refused")
            }
            Op::Call(callee) if module.functions[callee].name.starts_with("llvm.") => Some("an intrinsic is left"),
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
    pub fn verify(&self, profile: &Profile) -> Result<()> {
        let types = &self.0.types;
        check_each(&self.0, |inst| match inst.op {
            Op::Offset(_) | Op::View(_) | Op::Binding | Op::BufferSize => Some("an address was not lowered"),
            _ if types.has_opaque_pointers(inst.ty) => Some("a pointer has no pointee"),
            _ if !has_width_in(types, inst.ty, profile.integers.widths) => Some("the device lacks an integer's width"),
            _ => None,
        })
    }
}

impl Structured {
    pub fn verify(&self, profile: &Profile) -> Result<()> {
        if profile.dialect() == Dialect::Shader { structure::verify(&self.0) } else { Ok(()) }
    }
}

/// Anything that is no integer, and a boolean, passes.
fn has_width_in(types: &Types, ty: TypeId, widths: Sizes) -> bool {
    !types.is_int(ty) || types.lane(ty) == TypeId::BOOL || widths.contains(types.lane_bits(ty))
}

fn check_each(module: &Module, problem: impl Fn(&Inst) -> Option<&'static str>) -> Result<()> {
    for (function, body) in module.bodies() {
        for (id, inst) in body.values() {
            if let Some(problem) = problem(inst) {
                return Err(Diagnostic::internal(problem).at(module, function, body, id));
            }
        }
    }
    Ok(())
}

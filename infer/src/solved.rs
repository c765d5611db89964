//! The phases in which the questions about pointers have their answers.

use std::ops::Deref;

use spv_infer_ir::*;

use crate::pointees::{Goal, Pointees};
use crate::storage::{Freedoms, Solution};

/// A module with a pointee for each pointer. The pointees' types are among the module's own.
pub struct Solved {
    module: Module,
    pointees: Pointees,
}

/// Under logical addressing, the same with a storage type for each object and an encoding for each pointer.
pub struct Stored {
    solved: Solved,
    solution: Solution,
}

impl Solved {
    /// Copies the helpers that are used at several types.
    pub fn new(mut module: Module, goal: Goal) -> Self {
        let pointees = Pointees::solve(&mut module, goal);
        Self { module, pointees }
    }

    /// A pass may add accesses. It must leave each pointer that the solver saw with its id.
    pub fn edit(&mut self) -> (&mut Module, &Pointees) {
        (&mut self.module, &self.pointees)
    }

    pub fn into_parts(self) -> (Module, Pointees) {
        (self.module, self.pointees)
    }

    /// Under physical addressing, each value that holds a pointer has a type with no opaque pointer inside.
    pub fn verify(&self) -> Result<()> {
        let types = &self.module.types;
        verify_each(self, |site, inst| {
            let is_opaque = self.pointees.of_value(site).is_none_or(|ty| types.has_opaque_pointers(ty));
            (types.has_pointers(inst.ty) && is_opaque).then_some("a pointer has no pointee")
        })
    }
}

impl Stored {
    pub fn new(mut solved: Solved, freedoms: Freedoms) -> Result<Self> {
        let solution = Solution::solve(&mut solved.module, &solved.pointees, freedoms)?;
        Ok(Self { solved, solution })
    }

    /// A pass may not add a pointer, since that would have no region.
    pub fn edit(&mut self) -> (&mut Module, &Solution) {
        (&mut self.solved.module, &self.solution)
    }

    pub fn into_parts(self) -> (Module, Pointees, Solution) {
        (self.solved.module, self.solved.pointees, self.solution)
    }

    /// Each pointer has a region, and no `memcpy` or `memset` is left.
    pub fn verify(&self) -> Result<()> {
        verify_each(self, |site, inst| match inst.op {
            Op::MemCopy { .. } | Op::MemSet { .. } => Some("a transfer has no accesses"),
            _ if self.types.is_pointer(inst.ty) && self.solution.regions.of_inst(site).is_none() => {
                Some("a pointer has no region")
            }
            _ => None,
        })
    }
}

impl Deref for Solved {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Deref for Stored {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.solved
    }
}

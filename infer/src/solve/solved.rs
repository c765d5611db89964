//! The phase in which every question about pointers has its answer.

use super::storage::Solution;
use super::{Addressing, Pointees};
use crate::ir::*;
use crate::{Diagnostic, Result};

/// A module with the solver's answers, whose types are among the module's own. Its rules:
///
/// - under physical addressing, each value that holds a pointer has a type for it, with no opaque pointer inside;
/// - under logical addressing, each pointer has a region, and no `memcpy` or `memset` is left.
pub struct Solved {
    pub module: Module,
    pub pointees: Pointees,
    /// Only logical addressing has storage types and encodings.
    pub storage: Option<Solution>,
}

impl Solved {
    pub fn addressing(&self) -> Addressing {
        if self.storage.is_some() { Addressing::Logical } else { Addressing::Physical }
    }

    pub fn verify(&self) -> Result<()> {
        let module = &self.module;
        for (function, body) in module.bodies() {
            for (id, inst) in body.values() {
                let problem = match &self.storage {
                    Some(_) if matches!(inst.op, Op::MemCopy { .. } | Op::MemSet { .. }) => {
                        "a transfer has no accesses"
                    }
                    Some(storage)
                        if module.types.is_pointer(inst.ty) && storage.regions.of_inst((function, id)).is_none() =>
                    {
                        "a pointer has no region"
                    }
                    None if module.types.has_pointers(inst.ty)
                        && self
                            .pointees
                            .of_value((function, id))
                            .is_none_or(|ty| module.types.has_opaque_pointers(ty)) =>
                    {
                        "a pointer has no pointee"
                    }
                    _ => continue,
                };
                return Err(Diagnostic::internal(problem).at(module, function, body, id));
            }
        }
        Ok(())
    }
}

//! Refuses a program that reads a variable which only the host could have filled.
//!
//! CUDA's `__constant__ float gain[4];` is `externally_initialized`, and a host fills it by name with
//! `cudaMemcpyToSymbol`. Neither target lets a host do that, so every read would give zero.

use super::Importer;
use crate::ir::{GlobalId, Module};
use crate::llvm::{LLVMOpcode::*, LLVMValueKind::*, Val};
use crate::{Diagnostic, Result, symbol};

impl<'c> Importer<'c> {
    /// Notes `source`, which was imported as `id`, if it is of no use until the host has written it.
    pub(super) fn note_host_variable(&mut self, module: &Module, source: Val<'c>, id: GlobalId) {
        if !source.is_externally_initialized() || !source.initializer().is_some_and(Val::is_null_or_undefined) {
            return;
        }
        // Every `__device__` variable has the attribute, and zero is a fair value for most, but not for an address.
        if source.is_constant_global() || module.types.has_pointers(module.globals[id].ty) && is_only_read(source) {
            self.host_variables.push(id);
        }
    }

    pub(super) fn refuse_host_variables(&self, module: &Module) -> Result<()> {
        if self.host_variables.is_empty() {
            return Ok(());
        }
        let reached = module.globals_reached_from(module.entries(), []);
        let Some(&id) = self.host_variables.iter().find(|id| reached.binary_search(id).is_ok()) else { return Ok(()) };
        let name = symbol(&module.globals[id].name);
        let refusal = Diagnostic::new(format!("{name} is left for the host to fill, and a host has no way to"));
        Err(refusal.help("give it an initialiser, or pass its contents as an argument of the kernel"))
    }
}

/// Whether every use of a variable's address is a load.
fn is_only_read(variable: Val) -> bool {
    let mut pending = vec![variable];
    while let Some(address) = pending.pop() {
        for user in address.users() {
            match user.operator() {
                Some(LLVMLoad) => {}
                Some(LLVMGetElementPtr | LLVMAddrSpaceCast) => pending.push(user),
                // `llvm.used` and its kin list the variable only so that it is kept.
                None if user.kind() == LLVMConstantArrayValueKind
                    && user.users().all(|list| list.name().starts_with(b"llvm.")) => {}
                _ => return false,
            }
        }
    }
    true
}

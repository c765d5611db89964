//! The variables that a host fills.
//!
//! CUDA's `__constant__ float gain[4];` is `externally_initialized`, and a host fills it by name with
//! `cudaMemcpyToSymbol`. If ours can do that too, it becomes an ordinary variable. If not, every read would give zero,
//! so the program is refused.

use spv_infer_ir::{GlobalId, Module, Space};

use crate::Importer;
use crate::llvm::LLVMOpcode::*;
use crate::llvm::LLVMValueKind::*;
use crate::llvm::Val;

impl<'c> Importer<'c> {
    /// `source` was imported as `id`.
    pub(super) fn note_host_variable(&mut self, module: &mut Module, source: Val<'c>, id: GlobalId) {
        if !source.is_externally_initialized() {
            return;
        }
        let is_unset = source.initializer().is_some_and(Val::is_null_or_undefined);
        let global = &mut module.globals[id];
        // Only a module with flat pointers can have a variable moved to another space.
        let can_be_global =
            global.space == Space::GLOBAL || global.space == Space::CONSTANT && module.has_flat_pointers;
        if self.host_sets_variables && can_be_global {
            global.space = Space::GLOBAL;
            global.is_constant = false;
            global.takes_host_pointers = is_unset && module.types.has_pointers(global.ty);
            return;
        }
        // Every `__device__` variable has the attribute, and zero is a fair value for most, but not for an address.
        global.awaits_host =
            is_unset && (source.is_constant_global() || module.types.has_pointers(global.ty) && is_only_read(source));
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

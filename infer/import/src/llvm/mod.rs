//! The only code that calls LLVM, and the only `unsafe` code in the compiler.
//!
//! inkwell's context, memory buffer and module own what LLVM allocates (`owners`). To read a module, import takes a
//! [`LlvmModule`], which borrows it, and walks the raw handles that this gives. inkwell's own handles cannot serve,
//! because they panic on target-extension, token and metadata values. Two rules make the raw ones sound:
//!
//! - **A handle outlives nothing.** It has the lifetime of the borrow that it came from, and whatever may delete a
//!   value needs `&mut` of the module's owner.
//! - **An accessor checks what LLVM assumes.** The C API casts a handle to the class that the function is for, and
//!   does not check indices. So asking a `load` for its predicate, or a struct for a member past its last, panics here.

#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod debug_info;
mod instructions;
mod map;
mod notes;
mod owners;
mod process;
mod raw;
mod releases;
#[cfg(test)]
mod tests;
mod types;
mod unit;
mod values;

pub(crate) use debug_info::{DebugStruct, DebugType, VariableRecord};
pub(crate) use inkwell::llvm_sys::{
    LLVMAtomicOrdering, LLVMIntPredicate, LLVMLinkage, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind, LLVMValueKind,
};
pub(crate) use instructions::LlvmInst;
pub(crate) use map::HandleMap;
pub use notes::Note;
pub(crate) use owners::{LlvmContext, OwnedModule};
pub use process::{Blame, llvm_version, own_process, peak_memory};
pub use releases::LLVM_RELEASE;
pub(crate) use releases::{byte_type_bits, is_branch, is_byte_constant};
pub(crate) use types::Ty;
pub(crate) use unit::LlvmModule;
pub(crate) use values::{Assembly, AttributeSlot, Bb, Val};

pub(crate) fn text(bytes: &[u8]) -> Box<str> {
    String::from_utf8_lossy(bytes).into()
}

//! The only code that calls LLVM, and so the only `unsafe` code.
//!
//! It goes through the C API, because inkwell's own wrappers panic on target-extension, token and metadata values.
//! The handles are borrowed from a `Context`. Each accessor expects a handle of the kind that its name implies.

#![allow(unsafe_code)]

mod context;
mod debug_info;
mod handles;
mod map;
mod process;

pub(crate) use context::{Context, Unit};
pub(crate) use debug_info::{DebugType, VariableRecord};
pub(crate) use handles::{Bb, Site, Ty, Val};
pub(crate) use inkwell::llvm_sys::{
    LLVMAtomicOrdering, LLVMIntPredicate, LLVMLinkage, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind, LLVMValueKind,
};
pub(crate) use map::HandleMap;
pub(crate) use process::{Reading, peak_memory};
pub use process::{llvm_version, own_process, release};

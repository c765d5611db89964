//! Reads LLVM IR into an owned IR, infers the type and region of every pointer, and reports on the answers.
//!
//! This crate is a part of `spv-infer` and has no stable interface. Programs use the `spv-infer` crate.

#![doc(hidden)]

mod class;
mod diagnostic;
mod import;
pub mod ir;
pub mod limits;
mod llvm;
pub mod mangle;
mod recover;
pub mod report;
pub mod solve;
mod timings;

pub use class::Class;
pub use diagnostic::{Diagnostic, ErrorKind, Remedy, Result, printable, symbol};
pub use import::{
    Destination, Input, LoadOptions, Purpose, Runtime, is_spirv_triple, is_vulkan_triple, link_library, load,
};
pub use import::{GUARD_ACQUIRE, GUARD_RELEASE, HEAP, MISSING_FEATURE, STANDARD_STREAMS};
pub use import::{
    PTX_CONSTRAINTS, PTX_STATEMENT, PTX_TEXT, WARP_LANES, fuse_to_odd, is_x86, quoted_assembly, round_to_bfloat,
};
pub use llvm::{llvm_version, own_process, release};
pub use timings::Timings;

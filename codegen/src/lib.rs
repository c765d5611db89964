//! Lowers the IR for OpenCL, Vulkan or WebGPU, and emits SPIR-V from the solver's answers.
//!
//! `pipeline` runs the stages in this order. The solver, which is in `spv-infer-core`, runs between 4 and 5, so
//! whatever adds an access, a function or an object belongs in the first four.
//!
//! | Folder | Takes out | Leaves in its place |
//! |---|---|---|
//! | `stage1_builtins` | each front end's built-ins, and LLVM's intrinsics | operations, and OpenCL's instructions |
//! | `stage2_calls` | indirect calls, panics, and divergent barriers | switches, flags, and uniform barriers |
//! | `stage3_vulkan` | OpenCL's instructions and kernel arguments | Vulkan's instructions and resources |
//! | `stage4_legalise` | the integers, vectors and accesses that the device lacks | those that it has |
//! | `stage5_pointers` | pointers without a pointee | typed pointers, or objects and offsets |
//! | `stage6_structure` | arbitrary control flow | nested selections and loops |
//! | `stage7_emit` | the IR | SPIR-V's words |
//! | `stage8_reflect` | nothing | what a host must know to run the module |
//!
//! Two folders are not stages: `target` says what the device has, and `support` holds helpers that build IR.
//! A stage may import those and earlier stages, and never a later one.
//!
//! This crate is a part of `spv-infer` and has no stable interface. Programs use the `spv-infer` crate.

#![doc(hidden)]

mod pipeline;
mod stage1_builtins;
mod stage2_calls;
mod stage3_vulkan;
mod stage4_legalise;
mod stage5_pointers;
mod stage6_structure;
mod stage7_emit;
mod stage8_reflect;
mod support;
mod target;

pub use pipeline::{Observer, Output, Pass, compile, report};
pub use stage7_emit::disassemble;
pub use stage8_reflect::{binary, embedded_json, model as reflection};
pub use support::runtime::runtime;
pub use target::{Api, Config, Profile, Reserves, Sizes, Target, Version};

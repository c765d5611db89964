//! Lowers the IR for OpenCL or Vulkan, and emits SPIR-V from the solver's answers.
//!
//! This crate is a part of `spv-infer` and has no stable interface. Programs use the `spv-infer` crate.

#![doc(hidden)]

mod builtins;
mod chain;
pub mod emit;
mod float_format;
mod indirect;
mod intrinsics;
pub mod legalise;
mod logical;
pub mod native;
mod physical;
mod pipeline;
mod reflect;
mod refusals;
mod structure;
mod target;
mod vulkan;

pub use pipeline::Pipeline;
pub use reflect::reflect;
pub use target::{Api, Config, Target, Version};

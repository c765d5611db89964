//! Reads LLVM IR into an owned IR, infers the type and region of every pointer, and reports on the answers.
//!
//! This crate is a part of `spv-infer` and has no stable interface. Programs use the `spv-infer` crate.

#![doc(hidden)]

mod diagnostic;
pub mod ir;

pub use diagnostic::{Diagnostic, Result, symbol};

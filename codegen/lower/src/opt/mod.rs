//! The optimiser. Each of these passes only improves the output, and `-O0` leaves them all out.

pub mod counters;
pub mod dead_stores;
pub mod differences;
pub mod fences;
pub mod frames;
pub mod idioms;
pub mod instances;
pub mod narrowing;
mod neighbours;
pub mod nests;
pub mod repeats;
pub mod rotation;
pub mod runs;
pub mod strides;
pub mod strings;
pub mod subscripts;
pub mod switches;
pub mod trampolines;
pub mod trimming;
pub mod unused_heap;
pub mod variables;
pub mod vectors;
mod words;

use spv_infer_ir::{FuncId, Module};

/// No driver builds more instructions than this in minutes.
const HOPELESS: usize = 256_000;

/// The functions that a driver may build. To polish the others would only slow this compiler.
fn worth_improving(module: &Module) -> Vec<FuncId> {
    let mut functions = module.definitions();
    functions.retain(|&function| module.body(function).insts.len() <= HOPELESS);
    functions
}

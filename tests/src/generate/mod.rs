//! Random LLVM IR, as a function of bytes, so that proptest and fuzzers can both drive it.
//!
//! [`program`] makes well-defined programs to execute, [`host`] says what they compute, and [`WellTyped`] makes
//! programs whose pointee types are known. [`barriers`] makes kernels of many invocations, as C.

pub mod barriers;
mod built_ins;
mod bytes;
mod constraints;
mod graph;
pub mod host;
mod mutate;
mod names;
mod program;
mod ptx;
mod well_typed;

pub use built_ins::define_built_ins;
pub use bytes::{bytes_from_seed, shrink};
pub use constraints::Constraints;
pub use graph::Graph;
pub use mutate::mutate;
pub use names::{instruction_call, module_with_names};
pub use program::{program, program_for_analysis, program_with_heap};
pub use ptx::{module_with_ptx, ptx_statement};
pub use well_typed::{Pointee, Rendering, Spelling, WellTyped};

/// The number of 32-bit words in each of a program's two buffers.
pub const WORDS: usize = 64;

/// What a program's `in` buffer holds.
pub fn input() -> Vec<u32> {
    (1..=WORDS as u32).collect()
}

/// A generated program as a compiler for the host would write it, with one address space for all memory.
pub fn with_flat_pointers(program: &str) -> String {
    let flat = (1..=4).fold(program.to_owned(), |text, space| text.replace(&format!(" addrspace({space})"), ""));
    flat.replace("addrspacecast", "bitcast").replace(TRIPLE, "x86_64-unknown-linux-gnu")
}

const TRIPLE: &str = "spir64-unknown-unknown";
const LAYOUT: &str = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1";

fn module_header() -> String {
    format!("target datalayout = \"{LAYOUT}\"\ntarget triple = \"{TRIPLE}\"\n\n")
}

fn pointer_text(space: u32) -> String {
    if space == 0 { "ptr".into() } else { format!("ptr addrspace({space})") }
}

fn comma_separated(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

//! Tells which of CUDA's and HIP's declarations depend on other threads, before they are lowered.

use spv_infer_core::ir::{Function, Metadata};
use spv_infer_core::{PTX_STATEMENT, PTX_TEXT};

/// The text of the inline PTX that a declaration stands for.
pub fn ptx_text(function: &Function) -> Option<&str> {
    if &*function.name == PTX_STATEMENT { function.metadata(PTX_TEXT).and_then(Metadata::as_text) } else { None }
}

/// Whether a declaration is inline PTX with an opcode that starts with one of these.
pub fn has_ptx(function: &Function, opcodes: &[&str]) -> bool {
    let mut words =
        ptx_text(function).into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '.'));
    words.any(|word| opcodes.iter().any(|start| word.starts_with(start)))
}

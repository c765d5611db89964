//! Tells which of CUDA's and HIP's declarations depend on other threads, before they are lowered.

use spv_infer_core::ir::{Function, Metadata};
use spv_infer_core::{PTX_STATEMENT, PTX_TEXT};

/// By the start of the opcode, which is also what follows `llvm.nvvm.` in the intrinsic's name.
const OF_PTX: [&str; 7] = ["shfl.", "vote.", "match.", "redux.", "activemask", "elect.", "bar.warp."];

/// By the start of the name.
const OF_HIP: [&str; 11] = [
    "llvm.amdgcn.ds.bpermute",
    "llvm.amdgcn.ds.swizzle",
    "llvm.amdgcn.ballot",
    "llvm.amdgcn.icmp",
    "llvm.amdgcn.readlane",
    "llvm.amdgcn.readfirstlane",
    "llvm.amdgcn.wave.barrier",
    "__ockl_wfall_",
    "__ockl_wfany_",
    "__ockl_wfsame_",
    "__ockl_activelane_",
];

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

pub fn is_warp_operation(function: &Function) -> bool {
    if function.body.is_some() {
        return false;
    }
    match function.name.strip_prefix("llvm.nvvm.") {
        Some(name) => OF_PTX.iter().any(|start| name.starts_with(start)),
        None => OF_HIP.iter().any(|start| function.name.starts_with(start)) || has_ptx(function, &OF_PTX),
    }
}

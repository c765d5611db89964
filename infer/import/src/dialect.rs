//! Tells which target a module was written for, and so what its address spaces mean.

use spv_infer_ir::{Numbering, Space, is_spirv_triple, is_vulkan_triple};

use crate::llvm::{LLVMTypeKind, LlvmModule, Val};
use crate::symbols::{is_entry, named_entry};

/// Whether any function has the convention `spir_func` or `spir_kernel`.
fn has_spir_functions(unit: LlvmModule) -> bool {
    unit.functions().any(|it| matches!(it.calling_convention(), 75 | 76))
}

/// Each GPU's triple, with the convention of its kernels and the start of its intrinsics' names.
const GPUS: [(&str, u32, &[u8]); 2] =
    [("nvptx64-nvidia-cuda", 71, b"llvm.nvvm."), ("amdgcn-amd-amdhsa", 91, b"llvm.amdgcn.")];

/// The module's own triple. Triton states none, so its kernels and intrinsics must tell.
pub(super) fn triple(unit: LlvmModule) -> String {
    let stated = unit.triple();
    if !stated.is_empty() && !stated.starts_with("unknown") || has_spir_functions(unit) {
        return stated;
    }
    let is_used = |&(_, convention, prefix): &(&str, u32, &[u8])| {
        unit.functions().any(|it| it.calling_convention() == convention || it.name().starts_with(prefix))
    };
    GPUS.into_iter().find(is_used).map_or(stated, |(triple, ..)| triple.into())
}

/// `named` holds the functions that the user asked to make entry points.
pub(super) fn numbering(unit: LlvmModule, triple: &str, named: &[Val]) -> Numbering {
    if triple.starts_with("nvptx") || triple.starts_with("amdgcn") {
        return Numbering::Gpu;
    }
    let is_spir = is_spirv_triple(triple) || triple.is_empty() && has_spir_functions(unit);
    // In SPIR, space 0 is a function's own memory. Neither a kernel's buffer nor a global can be there, so a module
    // that has one there uses that space for all memory, as plain C compiled with a SPIR triple does.
    let is_flat = named.iter().any(|&function| takes_pointer_in_space_zero(function))
        || unit.functions().any(|function| named_entry(function.name()).is_some())
        || !is_vulkan_triple(triple) && unit.globals().any(is_variable_in_space_zero);
    if is_spir && !is_flat { Numbering::SpirV } else { Numbering::Flat }
}

/// A function that is a kernel already may have such a parameter, for a struct that it takes by value.
fn takes_pointer_in_space_zero(function: Val) -> bool {
    let is_in_space_zero =
        |param: Val| param.ty().kind() == LLVMTypeKind::LLVMPointerTypeKind && param.ty().space() == 0;
    !is_entry(function) && function.params().any(is_in_space_zero)
}

fn is_variable_in_space_zero(global: Val) -> bool {
    let is_special = global.name().starts_with(b"llvm.") || global.name().starts_with(b"__spirv_");
    global.ty().space() == 0 && !is_special
}

/// Julia marks the pointers that its collector tracks with these spaces. For Vulkan, they are kinds of variables.
const TRACKED_SPACES: [u32; 4] = [10, 11, 12, 13];

/// Where Intel's front ends keep functions, whether or not the data layout says so.
const CODE_SECTION: u32 = 9;

/// The spaces that have no memory of their own, so that a pointer in one may stand for any pointer: Julia's, and the
/// one in which a target such as `spirv64-intel` keeps functions.
pub(super) fn generic_spaces(unit: LlvmModule, triple: &str) -> Vec<u32> {
    if is_vulkan_triple(triple) {
        return Vec::new();
    }
    let mut spaces = TRACKED_SPACES.to_vec();
    spaces.push(CODE_SECTION);
    let layout = unit.data_layout();
    let of_functions = layout.split('-').find_map(|part| part.strip_prefix('P')?.parse::<u32>().ok());
    spaces.extend(of_functions.filter(|&space| space > Space::OUTPUT.0));
    spaces.retain(|&space| unit.globals().all(|global| global.ty().space() != space));
    spaces
}

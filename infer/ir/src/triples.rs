//! What a target triple says of the code that was written for it.

pub fn is_spirv_triple(triple: &str) -> bool {
    triple.starts_with("spir")
}

pub fn is_vulkan_triple(triple: &str) -> bool {
    // Plain `spirv`, with no width of address, is LLVM's name for logical addressing.
    triple.contains("vulkan") || triple.starts_with("spirv-") || triple.starts_with("spirv1.")
}

pub fn is_x86(triple: &str) -> bool {
    ["x86_64", "amd64", "i386", "i486", "i586", "i686"].iter().any(|name| triple.starts_with(name))
}

/// The minor version of SPIR-V in a triple such as `spirv64v1.2-unknown-unknown` or `spirv1.6-unknown-vulkan`.
pub fn spirv_minor_version(triple: &str) -> Option<u8> {
    let architecture = triple.split('-').next().filter(|it| it.starts_with("spirv"))?;
    architecture.split_once("1.")?.1.parse().ok()
}

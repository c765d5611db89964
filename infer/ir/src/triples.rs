//! What a target triple says of the code that was written for it.

pub fn is_spirv_triple(triple: &str) -> bool {
    triple.starts_with("spir")
}

pub fn is_vulkan_triple(triple: &str) -> bool {
    triple.contains("vulkan")
}

pub fn is_x86(triple: &str) -> bool {
    ["x86_64", "amd64", "i386", "i486", "i586", "i686"].iter().any(|name| triple.starts_with(name))
}

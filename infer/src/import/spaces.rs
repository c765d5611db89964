//! What each source target means by an address space's number.

use crate::ir::Space;

pub fn is_spirv_triple(triple: &str) -> bool {
    triple.starts_with("spir")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbering {
    SpirV,
    /// SPIR-V's numbers, but a pointer in space 0 may point anywhere.
    Flat,
    /// NVPTX and AMDGPU.
    Gpu,
}

impl Numbering {
    pub(super) fn space(self, number: u32) -> Space {
        match (self, number) {
            (Self::Flat | Self::Gpu, 0) => Space::GENERIC,
            (Self::Gpu, 4 | 6) => Space::CONSTANT,
            (Self::Gpu, 5) => Space::FUNCTION,
            // Intel's device-only and host-only spaces are parts of the global one.
            (_, 5 | 6) => Space::GLOBAL,
            _ => Space(number),
        }
    }
}

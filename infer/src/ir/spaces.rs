//! What each source target means by an address space's number, in both directions.
//!
//! The IR numbers spaces as LLVM's SPIR-V target does. NVPTX's `addrspace(5)`, for example, is `Space::FUNCTION`
//! here, and a report turns it back into 5.

use super::{Module, Space};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Numbering {
    #[default]
    SpirV,
    /// SPIR-V's numbers, but a pointer in space 0 may point anywhere.
    Flat,
    /// NVPTX and AMDGPU.
    Gpu,
}

impl Numbering {
    pub(crate) fn space(self, number: u32) -> Space {
        match (self, number) {
            (Self::Flat | Self::Gpu, 0) => Space::GENERIC,
            (Self::Gpu, 4 | 6) => Space::CONSTANT,
            (Self::Gpu, 5) => Space::FUNCTION,
            // Intel's device-only and host-only spaces are parts of the global one.
            (_, 5 | 6) => Space::GLOBAL,
            _ => Space(number),
        }
    }

    /// The target's number for a space that the input never wrote, such as one that the solver assigned.
    fn usual_number(self, space: Space) -> u32 {
        match (self, space) {
            // A host has all of its memory in space 0.
            (Self::Flat, _) => 0,
            (Self::Gpu, Space::GENERIC) => 0,
            (Self::Gpu, Space::CONSTANT) => 4,
            (Self::Gpu, Space::FUNCTION) => 5,
            _ => space.0,
        }
    }
}

/// The way back from the IR's spaces to the input's numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputSpaces {
    numbering: Numbering,
    /// The numbers that the input's pointer types have.
    written: Vec<u32>,
}

impl InputSpaces {
    pub(crate) fn new(numbering: Numbering) -> Self {
        Self { numbering, written: Vec::new() }
    }

    pub(crate) fn note_written(&mut self, number: u32) {
        self.written.push(number);
    }
}

impl Module {
    /// The number that the input's target has for `space`. Where the input wrote several that mean it, the lowest.
    pub fn input_space(&self, space: Space) -> u32 {
        let InputSpaces { numbering, written } = &self.input_spaces;
        let spellings = written.iter().copied().filter(|&number| numbering.space(number) == space);
        spellings.min().unwrap_or(numbering.usual_number(space))
    }
}

#[cfg(test)]
mod tests {
    use crate::import::import_text;
    use crate::ir::Space;

    const SPACES: [Space; 5] = [Space::FUNCTION, Space::GLOBAL, Space::CONSTANT, Space::WORKGROUP, Space::GENERIC];

    fn numbers(triple: &str, params: &str) -> [u32; 5] {
        let module = import_text(&format!("target triple = \"{triple}\"\ndefine void @f({params}) {{ ret void }}"));
        SPACES.map(|space| module.input_space(space))
    }

    #[test]
    fn each_target_gets_its_own_numbers_back() {
        assert_eq!(numbers("spir64", "ptr"), [0, 1, 2, 3, 4]);
        assert_eq!(numbers("nvptx64-nvidia-cuda", "ptr"), [5, 1, 4, 3, 0]);
        assert_eq!(numbers("x86_64-linux-gnu", "ptr"), [0; 5]);
    }

    #[test]
    fn a_number_that_the_input_wrote_is_kept() {
        assert_eq!(numbers("x86_64-linux-gnu", "ptr, ptr addrspace(3)"), [0, 0, 0, 3, 0]);
        assert_eq!(numbers("spir64", "ptr addrspace(5)"), [0, 5, 2, 3, 4]);
        assert_eq!(numbers("spir64", "ptr addrspace(5), ptr addrspace(1)"), [0, 1, 2, 3, 4]);
    }
}

//! What each source target means by an address space's number, in both directions.
//!
//! The IR numbers spaces as LLVM's SPIR-V target does. NVPTX's `addrspace(5)`, for example, is `Space::FUNCTION`
//! here, and a report turns it back into 5.

use crate::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numbering {
    #[default]
    SpirV,
    /// SPIR-V's numbers, but a pointer in space 0 may point anywhere.
    Flat,
    /// NVPTX and AMDGPU.
    Gpu,
}

impl Numbering {
    pub fn space(self, number: u32) -> Space {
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
pub struct InputSpaces {
    numbering: Numbering,
    /// The numbers that the input's pointer types have.
    written: Vec<u32>,
}

impl InputSpaces {
    pub fn new(numbering: Numbering) -> Self {
        Self { numbering, written: Vec::new() }
    }

    pub fn note_written(&mut self, number: u32) {
        self.written.push(number);
    }

    /// The number that the input's target has for `space`. Where the input wrote several that mean it, the lowest.
    pub fn number_of(&self, space: Space) -> u32 {
        let spellings = self.written.iter().copied().filter(|&number| self.numbering.space(number) == space);
        spellings.min().unwrap_or(self.numbering.usual_number(space))
    }
}

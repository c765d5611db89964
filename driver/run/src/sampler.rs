//! How a kernel samples an image.

use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// What a coordinate outside the image reads. The enumerants have the values of OpenCL C's `CLK_ADDRESS_*`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Addressing {
    /// The kernel promises to use no such coordinate.
    #[default]
    None = 0,
    /// The nearest texel at the edge.
    ClampToEdge = 2,
    /// The colour of the border, which is black.
    Clamp = 4,
    /// The image again. It needs normalised coordinates.
    Repeat = 6,
    /// The image again, in a mirror. It needs normalised coordinates.
    MirroredRepeat = 8,
}

/// A `sampler_t`. Start from `Sampler::default()` and set the fields that you need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1. Otherwise they count texels.
    pub normalized: bool,
    /// What a coordinate outside the image reads.
    pub addressing: Addressing,
    /// Whether neighbouring texels are blended. Otherwise the nearest is taken.
    pub linear: bool,
}

impl Sampler {
    const NORMALIZED: u32 = 1;
    const ADDRESSING: u32 = 0xe;
    const NEAREST: u32 = 0x10;
    const LINEAR: u32 = 0x20;

    /// From OpenCL C's `CLK_*` bits.
    pub(super) fn from_flags(flags: u32) -> Self {
        use Addressing::*;
        let mut modes = [ClampToEdge, Clamp, Repeat, MirroredRepeat].into_iter();
        Self {
            normalized: flags & Self::NORMALIZED != 0,
            addressing: modes.find(|&mode| mode as u32 == flags & Self::ADDRESSING).unwrap_or_default(),
            linear: flags & Self::LINEAR != 0,
        }
    }

    pub(super) fn flags(self) -> u32 {
        u32::from(self.normalized) | self.addressing as u32 | if self.linear { Self::LINEAR } else { Self::NEAREST }
    }

    pub(super) fn check(self) -> Result<()> {
        if !self.normalized && matches!(self.addressing, Addressing::Repeat | Addressing::MirroredRepeat) {
            return Err(Error::invalid("a sampler that repeats must have normalised coordinates"));
        }
        Ok(())
    }
}

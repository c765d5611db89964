//! The abilities of a device that change the output only when they are asked for.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::names::by_name;

/// An ability of the device that the output uses only if it is asked to. To ask is the same as
/// [`Profile::with`](crate::Profile::with).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// `variable-pointers`: pointers into buffers and workgroup memory may be selected, passed and returned.
    VariablePointers,
    /// `physical-storage-buffer`: a pointer that the host wrote into a buffer is a device address.
    PhysicalStorageBuffer,
    /// `maximal-reconvergence`: a subgroup's invocations come together again after every branch.
    MaximalReconvergence,
    /// `subgroups-of-32`: each warp of a CUDA or HIP kernel is a subgroup, whose size the kernel then requires. Without
    /// it, warps go through workgroup memory. This is the one feature that OpenCL has too.
    SubgroupsOf32,
}

impl Feature {
    #[doc(hidden)]
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::VariablePointers, Self::PhysicalStorageBuffer, Self::MaximalReconvergence, Self::SubgroupsOf32]
            .into_iter()
    }

    /// What a profile calls it.
    #[doc(hidden)]
    pub fn ability(self) -> &'static str {
        match self {
            Self::VariablePointers => "variablePointers",
            Self::PhysicalStorageBuffer => "bufferDeviceAddress",
            Self::MaximalReconvergence => "shaderMaximalReconvergence",
            Self::SubgroupsOf32 => "subgroupsOf32",
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::VariablePointers => "variable-pointers",
            Self::PhysicalStorageBuffer => "physical-storage-buffer",
            Self::MaximalReconvergence => "maximal-reconvergence",
            Self::SubgroupsOf32 => "subgroups-of-32",
        })
    }
}

impl FromStr for Feature {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::all, "feature", name)
    }
}

//! The devices and runtimes that output can be made to suit.

use std::{fmt, str::FromStr};

use crate::Error;
use crate::options::by_name;

/// A device or a runtime that the output must suit. Parse one from its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile(Named);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Named {
    Clvk,
}

impl Profile {
    /// `clvk`: the runtime that runs OpenCL programs on Vulkan.
    pub const CLVK: Self = Self(Named::Clvk);

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [Self::CLVK].into_iter()
    }

    pub(crate) fn apply(&self, profile: &mut spv_infer_codegen::Profile) {
        match self.0 {
            Named::Clvk => profile.suit_clvk(),
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.0 {
            Named::Clvk => "clvk",
        })
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::all, "profile", name)
    }
}

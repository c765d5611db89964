//! What the output is for, and what it may use.
//!
//! A `Target` is the name that a user gives, such as `vulkan1.3`. It only picks a `Profile`, which is what passes read.

mod apis;
mod host;
mod profile;

use std::fmt;

pub use host::Host;
pub use profile::{Dialect, Floats, MemoryLayout, Profile, Sizes, Subgroups};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    OpenCl,
    Vulkan,
    WebGpu,
}

/// Major and minor.
pub type Version = (u8, u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub api: Api,
    /// The API's version. Without one, the SPIR-V version is the lowest that holds the module.
    pub version: Option<Version>,
}

impl Target {
    pub fn all() -> impl Iterator<Item = Self> {
        let opencl = [None, Some((1, 2)), Some((2, 0)), Some((2, 1)), Some((2, 2)), Some((3, 0))];
        let vulkan = [None, Some((1, 1)), Some((1, 2)), Some((1, 3)), Some((1, 4))];
        let opencl = opencl.map(|version| Self { api: Api::OpenCl, version });
        let vulkan = vulkan.map(|version| Self { api: Api::Vulkan, version });
        opencl.into_iter().chain(vulkan).chain([Self { api: Api::WebGpu, version: None }])
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.api {
            Api::OpenCl => "opencl",
            Api::Vulkan => "vulkan",
            Api::WebGpu => "webgpu",
        })?;
        self.version.map_or(Ok(()), |(major, minor)| write!(f, "{major}.{minor}"))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// For messages, which name it.
    pub target: Target,
    pub profile: Profile,
    pub reserves: Reserves,
    /// Whether what a device cannot do is a panic, and not a refusal.
    pub panics_on_unsupported: bool,
    /// Whether to emit `OpLine`.
    pub line_info: bool,
    /// Whether to run the IR verifier after each pass.
    pub verify: bool,
}

/// The memory that stands in for a stack, which a device lacks.
#[derive(Clone, Copy, Debug)]
pub struct Reserves {
    /// The most calls of one recursion that may be under way. Without it, the size of a frame decides.
    pub recursion_depth: Option<u32>,
    /// For the allocas of run-time size in each function that has any.
    pub alloca_bytes: u32,
}

impl Default for Reserves {
    fn default() -> Self {
        Self { recursion_depth: None, alloca_bytes: 8 << 10 }
    }
}

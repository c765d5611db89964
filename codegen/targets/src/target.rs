//! The names of the APIs that the output may be for.

use std::fmt;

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

//! The program that launches a module's kernels.

use std::fmt;
use std::str::FromStr;

use spv_infer_ir::Diagnostic;
use spv_infer_targets::Api;

use crate::names::{by_name, invalid_option};
use crate::{Abi, Error};

/// What the program that launches the kernels can do for them.
///
/// A module that is compiled for a lesser host asks for less, and what that host would get wrong is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Host {
    /// `standard`: it reads the module's reflection, and gives what that asks for. `spv-run` and the module `run` do.
    #[default]
    Standard,
    /// `plain`: on Vulkan it knows only clspv's ABI, and on OpenCL only the kernel's own arguments. A panic ends its
    /// invocation, and the host is not told.
    Plain,
    /// `clvk`: the runtime that runs OpenCL programs on Vulkan. It is not told of panics either.
    Clvk,
}

impl Host {
    #[doc(hidden)]
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Standard, Self::Plain, Self::Clvk].into_iter()
    }

    /// Has the module use these parts of the ABI, besides those that it asks for itself.
    #[doc(hidden)]
    pub fn apply(self, parts: &[Abi], api: Api, profile: &mut spv_infer_targets::Profile) -> Result<(), Diagnostic> {
        profile.host.answers_requests = self == Self::Standard;
        if self == Self::Clvk {
            if api != Api::Vulkan {
                return Err(invalid_option("clvk runs only modules for Vulkan"));
            }
            profile.suit_clvk();
        }
        // To list them all asks for each that there is.
        let is_full = Abi::ALL.iter().all(|part| parts.contains(part));
        for &part in parts {
            match (api, part) {
                _ if self == Self::Clvk && !profile.host.has(part) => {
                    return Err(invalid_option(format!("clvk does not provide --abi {part}")));
                }
                (Api::Vulkan, _) | (_, Abi::StructBuffers | Abi::Variables | Abi::Panics) => profile.host.add(part),
                (Api::WebGpu, Abi::BufferViews) => profile.host.add(part),
                (Api::WebGpu, _) if !is_full => {
                    return Err(invalid_option(format!(
                        "--abi {part} takes push constants or device addresses, which WebGPU lacks"
                    )));
                }
                // OpenCL's own calls do the rest.
                _ => {}
            }
        }
        Ok(())
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Standard => "standard",
            Self::Plain => "plain",
            Self::Clvk => "clvk",
        })
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::all, "host", name)
    }
}

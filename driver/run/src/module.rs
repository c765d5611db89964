//! A module and what is known of it, before any device is involved.

use std::sync::Arc;

use spv_infer_abi::binary;
use spv_infer_abi::binary::ModuleIndex;
use spv_infer_ir::{demangled, has_source_name};

use super::parameter::{self, Parameter, is_added};
use super::{Error, ErrorKind, Result};
use crate::reflection::Reflection;
use crate::reflection::{EntryPoint, Stage};

/// A SPIR-V module with its reflection. A clone shares the words.
#[derive(Clone, Debug)]
pub struct Module {
    words: Arc<[u32]>,
    reflection: Arc<Reflection>,
    /// Whether this process compiled it. Any other is kept from the driver until a launch vouches for it.
    pub(super) is_trusted: bool,
}

impl Module {
    /// Reads the contents of a `.spv` file. This checks only its outline, so no driver sees the module before an
    /// `unsafe` [launch](super::Kernel::launch).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, []) = bytes.as_chunks::<4>() else {
            return Err(malformed("its length is not a multiple of 4".into()));
        };
        let is_big_endian = words.first() == Some(&spirv::MAGIC_NUMBER.to_be_bytes());
        let decode = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let words: Arc<[u32]> = words.iter().copied().map(decode).collect();
        let reflection = binary::reflect(&words).map_err(malformed)?;
        Ok(Self { words, reflection: reflection.into(), is_trusted: false })
    }

    /// For `From<&Compiled>`, which the compiler's crate has.
    #[doc(hidden)]
    pub fn just_compiled(words: &[u32], reflection: &Reflection) -> Self {
        Self { words: words.into(), reflection: reflection.clone().into(), is_trusted: true }
    }

    /// The entry points, their resources, and the features that a device needs.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// What a launch of this kernel or compute shader takes, in order.
    pub fn parameters(&self, kernel: &str) -> Result<Vec<Parameter>> {
        let entry = self.entry_point(kernel)?;
        let all = self.passed_parameters(kernel)?.into_iter().enumerate();
        Ok(all.filter(|&(index, _)| !is_added(entry, index)).map(|(_, parameter)| parameter).collect())
    }

    /// The same, with those that stand for the sizes of buffers, and for the buffers in its structs.
    pub(super) fn passed_parameters(&self, kernel: &str) -> Result<Vec<Parameter>> {
        let entry = self.entry_point(kernel)?;
        Ok(parameter::of(&ModuleIndex::new(&self.words).map_err(malformed)?, self.reflection.api, entry))
    }

    /// Whether it can follow a device address that the host gives it.
    #[doc(hidden)]
    pub fn takes_addresses(&self) -> bool {
        self.reflection.features.iter().any(|feature| feature == "bufferDeviceAddress")
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    /// By its own name, or else by that of its source.
    #[doc(hidden)]
    pub fn entry_point(&self, name: &str) -> Result<&EntryPoint> {
        let entry_points = &self.reflection.entry_points;
        let mut matches: Vec<&EntryPoint> = entry_points.iter().filter(|entry| entry.name == name).collect();
        if matches.is_empty() {
            matches.extend(entry_points.iter().filter(|entry| has_source_name(&entry.name, name)));
        }
        let entry = match matches[..] {
            [only] => only,
            [] if entry_points.is_empty() => return Err(Error::invalid(format!("the module has no kernel `{name}`"))),
            [] => {
                let error = Error::invalid(format!("the module has no kernel `{name}`"));
                return Err(error.help(format!("it has {}", names(entry_points))));
            }
            _ => {
                let error = Error::invalid(format!("several kernels are called `{name}`"));
                return Err(error.help(format!("choose from {}", names(matches))));
            }
        };
        if entry.stage != Stage::Compute {
            return Err(Error::invalid(format!(
                "`{name}` draws, and only kernels and compute shaders can be launched"
            )));
        }
        Ok(entry)
    }
}

fn names<'a>(entry_points: impl IntoIterator<Item = &'a EntryPoint>) -> String {
    let readable = |entry: &EntryPoint| demangled(&entry.name).unwrap_or_else(|| entry.name.clone());
    entry_points.into_iter().map(readable).collect::<Vec<_>>().join(", ")
}

fn malformed(reason: String) -> Error {
    Error::new(ErrorKind::InvalidModule, format!("cannot read the SPIR-V module: {reason}"))
}

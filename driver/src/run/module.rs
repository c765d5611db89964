//! A module and what is known of it, before any device is involved.

use std::sync::Arc;

use spv_infer_codegen::binary::{self, Index};

use super::parameter::{self, Parameter};
use super::{Error, ErrorKind, Result};
use crate::reflection::{EntryPoint, Stage};
use crate::{Compiled, Reflection};

/// A SPIR-V module with its reflection. A clone shares the words.
#[derive(Clone, Debug)]
pub struct Module {
    words: Arc<[u32]>,
    reflection: Arc<Reflection>,
}

impl Module {
    /// Reads the contents of a `.spv` file. Drivers trust a module to be valid, and this checks only its outline.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, []) = bytes.as_chunks::<4>() else {
            return Err(malformed("its length is not a multiple of 4".into()));
        };
        let is_big_endian = words.first() == Some(&spirv::MAGIC_NUMBER.to_be_bytes());
        let decode = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let words: Arc<[u32]> = words.iter().copied().map(decode).collect();
        let reflection = binary::reflect(&words).map_err(malformed)?;
        Ok(Self { words, reflection: reflection.into() })
    }

    /// The entry points, their resources, and the features that a device needs.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// What a launch of this kernel or compute shader takes, in order.
    pub fn parameters(&self, kernel: &str) -> Result<Vec<Parameter>> {
        let mut parameters = self.passed_parameters(kernel)?;
        parameters.truncate(parameters.len().saturating_sub(self.entry_point(kernel)?.struct_buffers.len()));
        Ok(parameters)
    }

    /// The same, and then those that stand for the buffers in its structs.
    pub(super) fn passed_parameters(&self, kernel: &str) -> Result<Vec<Parameter>> {
        let entry = self.entry_point(kernel)?;
        Ok(parameter::of(&Index::new(&self.words).map_err(malformed)?, self.reflection.api, entry))
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    pub(super) fn entry_point(&self, name: &str) -> Result<&EntryPoint> {
        let entry_points = &self.reflection.entry_points;
        let Some(entry) = entry_points.iter().find(|entry| entry.name == name) else {
            let names: Vec<&str> = entry_points.iter().map(|entry| entry.name.as_str()).collect();
            let error = Error::invalid(format!("the module has no kernel `{name}`"));
            return Err(if names.is_empty() { error } else { error.help(format!("it has {}", names.join(", "))) });
        };
        if entry.stage != Stage::Compute {
            return Err(Error::invalid(format!(
                "`{name}` draws, and only kernels and compute shaders can be launched"
            )));
        }
        Ok(entry)
    }
}

impl From<&Compiled> for Module {
    fn from(compiled: &Compiled) -> Self {
        Self { words: compiled.words().into(), reflection: compiled.reflection().clone().into() }
    }
}

fn malformed(reason: String) -> Error {
    Error::new(ErrorKind::InvalidModule, format!("cannot read the SPIR-V module: {reason}"))
}

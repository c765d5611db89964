//! A module on a Vulkan device, with the resources and the pipelines that outlast a launch.

use std::collections::BTreeMap;
use std::collections::hash_map::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;

use super::Buffer;
use super::gpu::{Gpu, Owned};
use super::identities::KeptNumbers;
use super::pipeline::{BindingPoint, ComputePipeline, PipelineKey};
use super::printf::PrintfReader;
use crate::error::inconsistent;
use crate::reflection::RuntimeItem;
use crate::{Error, ErrorKind, Module, Result, Sampler};

pub struct Program {
    pub(super) module: Module,
    pub(super) gpu: Arc<Gpu>,
    /// The first launch makes it, since only that vouches for the module.
    pub(super) shader: OnceLock<Owned<vk::ShaderModule>>,
    /// The buffers of program-scope variables and of tables.
    pub(super) variables: BTreeMap<BindingPoint, Buffer>,
    pub(super) printer: Option<PrintfReader>,
    pub(super) samplers: Vec<(BindingPoint, Sampler)>,
    pub(super) numbers: Mutex<KeptNumbers>,
    /// A launch holds this lock throughout, since it writes a pipeline's descriptors and the `printf` buffer.
    pub(super) pipelines: Mutex<HashMap<PipelineKey, ComputePipeline>>,
}

impl Program {
    pub fn load(gpu: &Arc<Gpu>, module: &Module) -> Result<Self> {
        gpu.check_enabled(module.reflection())?;
        let mut program = Self {
            module: module.clone(),
            gpu: gpu.clone(),
            shader: OnceLock::new(),
            variables: BTreeMap::new(),
            printer: None,
            samplers: Vec::new(),
            numbers: Mutex::default(),
            pipelines: Mutex::default(),
        };
        let items = module.reflection().runtime.as_deref().unwrap_or_default();
        for item in items {
            match *item {
                RuntimeItem::ProgramVariables { set, binding, ref contents, .. } => {
                    program.variables.insert((set, binding), filled_buffer(gpu, contents, 0)?);
                }
                RuntimeItem::VariableBuffer { set, binding, size, ref contents, .. } => {
                    program.variables.insert((set, binding), filled_buffer(gpu, contents, size as usize)?);
                }
                RuntimeItem::PrintfBuffer { set, binding, size, .. } => {
                    program.printer = Some(PrintfReader::new(gpu, (set, binding), size as usize, items)?);
                }
                RuntimeItem::LiteralSampler { set, binding, flags, .. } => {
                    program.samplers.push(((set, binding), Sampler::from_flags(flags)));
                }
                // The rest are given anew in each launch.
                _ => {}
            }
        }
        Ok(program)
    }

    pub(super) fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub(super) fn shader(&self) -> Result<&Owned<vk::ShaderModule>> {
        if let Some(shader) = self.shader.get() {
            return Ok(shader);
        }
        let info = vk::ShaderModuleCreateInfo::default().code(self.module.words());
        // SAFETY: the module's features are enabled, and the caller of the launch vouches that it is valid.
        let shader = unsafe { self.gpu.device.create_shader_module(&info, None) };
        let shader = self.gpu.own(shader, ash::Device::destroy_shader_module, "read the module")?;
        Ok(self.shader.get_or_init(|| shader))
    }

    /// The buffer of variables at this binding, which must have at least this many bytes.
    pub fn variable_buffer(&self, slot: BindingPoint, bytes: u64) -> Result<&Buffer> {
        self.variables.get(&slot).filter(|buffer| buffer.size as u64 >= bytes).ok_or_else(inconsistent)
    }
}

/// A buffer that starts with these bytes, in hexadecimal, and has zeros up to `size`.
fn filled_buffer(gpu: &Arc<Gpu>, contents: &str, size: usize) -> Result<Buffer> {
    let bytes = hex::decode(contents).map_err(|error| {
        Error::new(ErrorKind::InvalidModule, format!("cannot read the module's variables: {error}"))
    })?;
    let buffer = Buffer::zeroed(gpu, size.max(bytes.len()))?;
    buffer.write(0, &bytes)?;
    Ok(buffer)
}

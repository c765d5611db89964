//! A module on a Vulkan device, with the resources and the pipelines that outlast a launch.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::bind::Binder;
use super::gpu::{Gpu, Owned};
use super::pipeline::{Key, Pipeline, Slot};
use super::printf::Printer;
use super::{Buffer, image};
use crate::reflection::RuntimeItem;
use crate::run::program::Call;
use crate::run::{Error, ErrorKind, Module, Outcome, Result, Sampler, lock};

/// Each global offset and each size of local memory has a pipeline of its own, so they could grow without end.
const MOST_PIPELINES: usize = 256;

pub struct Program {
    pub(super) module: Module,
    shader: Owned<vk::ShaderModule>,
    /// The buffer of program-scope variables.
    pub(super) variables: Option<(Slot, Buffer)>,
    pub(super) printer: Option<Printer>,
    pub(super) samplers: Vec<(Slot, Owned<vk::Sampler>)>,
    /// A launch holds this lock throughout, since it writes a pipeline's descriptors and the `printf` buffer.
    pipelines: Mutex<HashMap<Key, Pipeline>>,
}

impl Program {
    pub fn load(gpu: &Arc<Gpu>, module: &Module) -> Result<Self> {
        gpu.check_enabled(module.reflection())?;
        let info = vk::ShaderModuleCreateInfo::default().code(module.words());
        // SAFETY: the module's features are enabled. It is taken to be valid, as `Module::from_bytes` says.
        let shader = unsafe { gpu.device.create_shader_module(&info, None) };
        let mut program = Self {
            module: module.clone(),
            shader: gpu.own(shader, ash::Device::destroy_shader_module, "read the module")?,
            variables: None,
            printer: None,
            samplers: Vec::new(),
            pipelines: Mutex::default(),
        };
        let items = module.reflection().runtime.as_deref().unwrap_or_default();
        for item in items {
            match *item {
                RuntimeItem::ProgramVariables { set, binding, ref contents, .. } => {
                    let bytes = hex::decode(contents).map_err(|error| {
                        Error::new(ErrorKind::InvalidModule, format!("cannot read the module's variables: {error}"))
                    })?;
                    program.variables = Some(((set, binding), Buffer::holding(gpu, &bytes)?));
                }
                RuntimeItem::PrintfBuffer { set, binding, size, .. } => {
                    program.printer = Some(Printer::new(gpu, (set, binding), size as usize, items)?);
                }
                RuntimeItem::LiteralSampler { set, binding, flags, .. } => {
                    program.samplers.push(((set, binding), image::sampler(gpu, Sampler::from_flags(flags))?));
                }
                // The rest are given anew in each launch.
                _ => {}
            }
        }
        Ok(program)
    }

    pub(super) fn gpu(&self) -> &Arc<Gpu> {
        &self.shader.gpu
    }

    pub fn launch(&self, call: &Call) -> Result<Outcome> {
        let mut pipelines = lock(&self.pipelines);
        let binder = Binder::bind(self, call)?;
        let dispatch = &binder.dispatch;
        if pipelines.len() >= MOST_PIPELINES {
            pipelines.clear();
        }
        let pipeline = match pipelines.entry(Key::new(call.entry, dispatch)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Pipeline::new(&self.shader, call.entry, dispatch)?),
        };
        let mut outcome = Outcome { time: pipeline.run(dispatch)?, ..Outcome::default() };
        if let Some(printer) = self.printer.as_ref().filter(|it| dispatch.descriptors.contains_key(&it.slot)) {
            printer.drain(&mut outcome)?;
        }
        Ok(outcome)
    }
}

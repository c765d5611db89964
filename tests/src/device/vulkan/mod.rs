//! Launches on lavapipe.
#![allow(unsafe_code)] // Vulkan's calls are unsafe. Nothing is destroyed, so no handle dangles; the process is short.

mod gpu;
mod kernel;
mod plan;
mod printf;
mod reflection;
mod shader;

pub use reflection::is_shader;

use super::{Argument, Launch, Outcome, Shape, Slot};
use crate::module;
use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, DescriptorType as Kind};
use gpu::{Buffer, Gpu};
use plan::{Plan, Resource, Role};
use reflection::Reflection;
use std::collections::{BTreeMap, HashSet};
use std::ffi::CString;
use std::time::{Duration, Instant};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
/// What lavapipe offers.
const PUSH_BYTES: usize = 256;

pub struct Driver<'a> {
    gpu: Gpu,
    words: &'a [u32],
    module: vk::ShaderModule,
    reflection: Reflection,
    /// The program-scope variables, once a launch has made them.
    variables: Option<Buffer>,
}

#[derive(Clone, Copy)]
enum Object {
    Buffer(Buffer),
    Texels(Buffer, vk::BufferView),
    Image(Buffer, vk::Image, vk::ImageView),
    Sampler(vk::Sampler),
}

impl Object {
    fn buffer(&self) -> Result<&Buffer> {
        match self {
            Self::Buffer(buffer) | Self::Texels(buffer, _) | Self::Image(buffer, ..) => Ok(buffer),
            Self::Sampler(_) => bail!("a sampler has no memory"),
        }
    }
}

impl<'a> Driver<'a> {
    pub fn load(words: &'a [u32]) -> Result<Self> {
        let gpu = Gpu::open()?;
        let module =
            unsafe { gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) }?;
        Ok(Self { gpu, words, module, reflection: Reflection::read(words)?, variables: None })
    }

    pub fn run(&mut self, launch: &Launch) -> Result<Outcome> {
        let mut entries = module::all(self.words, spirv::Op::EntryPoint);
        ensure!(entries.any(|entry| module::string(&entry[2..]) == launch.entry), "the module has no such entry point");
        let mut plan = match is_shader(self.words) {
            true => shader::plan(self.words, launch)?,
            false => kernel::plan(&self.reflection, launch, self.gpu.subgroup_size)?,
        };
        plan.spec_constants.extend_from_slice(&launch.spec_constants);
        ensure!(plan.push_constants.len() <= PUSH_BYTES, "the push constants exceed {PUSH_BYTES} bytes");
        plan.push_constants.resize(PUSH_BYTES, 0);

        let objects = self.create_objects(&mut plan)?;
        let (layout, sets) = self.descriptor_sets(&plan)?;
        for &(slot, kind, resource) in &plan.descriptors {
            self.describe(sets[slot.set as usize], slot, kind, objects[resource])?;
        }
        let start = Instant::now();
        let pipeline = self.pipeline(&launch.entry, &plan, layout)?;
        let build_time = start.elapsed();
        let (device, [x, y, z]) = (&self.gpu.device, plan.groups.map(|count| count as u32));
        let dispatch = |commands| unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
            device.cmd_push_constants(commands, layout, COMPUTE, 0, &plan.push_constants);
            device.cmd_dispatch(commands, x, y, z);
        };
        let quickest = |best: Duration, _| anyhow::Ok(best.min(self.gpu.submit(dispatch)?));
        let run_time = (0..=launch.repeats).try_fold(Duration::MAX, quickest)?;

        let mut outcome = Outcome { arguments: launch.arguments.clone(), printed: String::new(), build_time, run_time };
        for (resource, object) in plan.resources.iter().zip(&objects) {
            match resource.role {
                Role::Argument(index) => self.read_back(object, &mut outcome.arguments[index])?,
                Role::Printf => outcome.printed = printf::decode(&self.reflection, &object.buffer()?.read())?,
                Role::Variables | Role::Input => {}
            }
        }
        Ok(outcome)
    }

    fn create_objects(&mut self, plan: &mut Plan) -> Result<Vec<Object>> {
        let relocated = self.variables.is_some();
        let objects = plan.resources.iter().map(|resource| self.create(resource)).collect::<Result<Vec<_>>>()?;
        for place in &plan.addresses {
            let address = (objects[place.of].buffer()?.address + place.addend).to_le_bytes();
            match place.within {
                Some(within) if relocated && plan.resources[within].role == Role::Variables => {}
                Some(within) => objects[within].buffer()?.write(place.offset, &address),
                None => plan.push_constants[place.offset..][..address.len()].copy_from_slice(&address),
            }
        }
        Ok(objects)
    }

    fn create(&mut self, resource: &Resource) -> Result<Object> {
        let gpu = &self.gpu;
        Ok(match &resource.contents {
            Argument::Buffer(bytes) if resource.role == Role::Variables => match self.variables {
                Some(buffer) => Object::Buffer(buffer),
                None => Object::Buffer(*self.variables.insert(gpu.buffer(bytes)?)),
            },
            Argument::Buffer(bytes) => Object::Buffer(gpu.buffer(bytes)?),
            Argument::Image(image) => {
                let texels = gpu.buffer(&image.texels)?;
                if image.shape == Shape::Buffer {
                    Object::Texels(texels, gpu.texel_view(image, &texels)?)
                } else {
                    let (handle, view) = gpu.image(image, &texels)?;
                    Object::Image(texels, handle, view)
                }
            }
            Argument::Sampler(sampler) => Object::Sampler(gpu.sampler(*sampler)?),
            other => bail!("{other:?} is given where the module wants a descriptor"),
        })
    }

    fn read_back(&self, object: &Object, argument: &mut Argument) -> Result<()> {
        match argument {
            Argument::Buffer(bytes) => *bytes = object.buffer()?.read(),
            Argument::Image(image) => {
                if let Object::Image(texels, handle, _) = object {
                    self.gpu.copy_back(image, *handle, texels)?;
                }
                image.texels = object.buffer()?.read();
            }
            _ => {}
        }
        Ok(())
    }

    fn descriptor_sets(&self, plan: &Plan) -> Result<(vk::PipelineLayout, Vec<vk::DescriptorSet>)> {
        let device = &self.gpu.device;
        let set_count = plan.descriptors.iter().map(|(slot, ..)| slot.set + 1).max().unwrap_or(1);
        let (mut sets, mut taken) = (vec![BTreeMap::new(); set_count as usize], HashSet::new());
        for &(slot, kind, _) in &plan.descriptors {
            ensure!(taken.insert((slot.set, slot.binding, slot.element)), "two resources are bound at {slot:?}");
            let new = vk::DescriptorSetLayoutBinding::default().binding(slot.binding).descriptor_type(kind);
            let binding = sets[slot.set as usize].entry(slot.binding).or_insert(new.stage_flags(COMPUTE));
            binding.descriptor_count = binding.descriptor_count.max(slot.element + 1);
        }
        let (mut layouts, mut sizes) = (Vec::new(), Vec::new());
        for set in sets {
            let bindings: Vec<_> = set.into_values().collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            layouts.push(unsafe { device.create_descriptor_set_layout(&info, None) }?);
            sizes.extend(bindings.iter().map(|binding| {
                vk::DescriptorPoolSize::default().ty(binding.descriptor_type).descriptor_count(binding.descriptor_count)
            }));
        }
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(set_count).pool_sizes(&sizes);
        let pool = unsafe { device.create_descriptor_pool(&info, None) }?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let sets = unsafe { device.allocate_descriptor_sets(&info) }?;
        let ranges = [vk::PushConstantRange::default().stage_flags(COMPUTE).size(PUSH_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges);
        Ok((unsafe { device.create_pipeline_layout(&info, None) }?, sets))
    }

    fn describe(&self, set: vk::DescriptorSet, slot: Slot, kind: Kind, object: Object) -> Result<()> {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(slot.binding);
        let write = write.dst_array_element(slot.element).descriptor_type(kind);
        let update = |write: vk::WriteDescriptorSet| unsafe { self.gpu.device.update_descriptor_sets(&[write], &[]) };
        let image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        match (kind, object) {
            (Kind::STORAGE_BUFFER | Kind::UNIFORM_BUFFER, Object::Buffer(buffer)) => {
                let whole = vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                update(write.buffer_info(&[whole]));
            }
            (Kind::STORAGE_TEXEL_BUFFER | Kind::UNIFORM_TEXEL_BUFFER, Object::Texels(_, view)) => {
                update(write.texel_buffer_view(&[view]));
            }
            (Kind::STORAGE_IMAGE | Kind::SAMPLED_IMAGE, Object::Image(.., view)) => {
                update(write.image_info(&[image.image_view(view)]));
            }
            (Kind::SAMPLER, Object::Sampler(sampler)) => update(write.image_info(&[image.sampler(sampler)])),
            _ => bail!("the module wants a {kind:?} at {slot:?}, but another kind of argument is given"),
        }
        Ok(())
    }

    fn pipeline(&self, entry: &str, plan: &Plan, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, value) in &plan.spec_constants {
            entries.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: value.len() });
            data.extend_from_slice(value);
        }
        let (name, values) =
            (CString::new(entry)?, vk::SpecializationInfo::default().map_entries(&entries).data(&data));
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(self.module).name(&name);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.specialization_info(&values)).layout(layout);
        let pipelines = unsafe { self.gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(pipelines.map_err(|(_, error)| error).context("the driver refused the module")?[0])
    }
}

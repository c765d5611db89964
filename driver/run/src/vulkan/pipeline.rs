//! A compute pipeline with its descriptor sets, and the dispatch that runs it.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::Arc;
use std::time::Duration;

use ash::vk::{self, DescriptorType as Kind};

use super::failed;
use super::gpu::{Gpu, Owned};
use crate::reflection::{DescriptorType, EntryPoint};
use crate::{Error, Result};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// A descriptor set's number, and a binding in it.
pub type BindingPoint = (u32, u32);

/// What one element of a binding refers to. Someone else keeps that alive.
#[derive(Clone, Copy)]
pub enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::ImageView),
    Texels(vk::BufferView),
    Sampler(vk::Sampler),
}

/// All that one dispatch is given.
#[derive(Clone, Default)]
pub struct Dispatch {
    /// Exactly the bindings that the entry point uses.
    pub descriptors: BTreeMap<BindingPoint, (Kind, Vec<Descriptor>)>,
    pub push_constants: Vec<u8>,
    pub spec_constants: BTreeMap<u32, Vec<u8>>,
    pub groups: [u32; 3],
}

impl Dispatch {
    /// Sets specialisation constants that belong to the kernel ABI.
    pub fn specialise(&mut self, ids: &[u32], values: &[usize]) -> Result<()> {
        for (&id, &value) in ids.iter().zip(values) {
            if self.spec_constants.insert(id, (value as u32).to_ne_bytes().into()).is_some() {
                return Err(Error::invalid(format!("specialisation constant {id} belongs to the kernel ABI")));
            }
        }
        Ok(())
    }
}

/// What a pipeline is made for. Dispatches that agree in this can share one.
#[derive(PartialEq, Eq, Hash)]
pub struct PipelineKey {
    entry: String,
    counts: Vec<usize>,
    spec_constants: BTreeMap<u32, Vec<u8>>,
}

impl PipelineKey {
    pub fn new(entry: &EntryPoint, dispatch: &Dispatch) -> Self {
        let counts = dispatch.descriptors.values().map(|(_, elements)| elements.len()).collect();
        Self { entry: entry.name.clone(), counts, spec_constants: dispatch.spec_constants.clone() }
    }
}

pub fn descriptor_kind(of: DescriptorType) -> Kind {
    match of {
        DescriptorType::Sampler => Kind::SAMPLER,
        DescriptorType::SampledImage => Kind::SAMPLED_IMAGE,
        DescriptorType::StorageImage => Kind::STORAGE_IMAGE,
        DescriptorType::UniformTexelBuffer => Kind::UNIFORM_TEXEL_BUFFER,
        DescriptorType::StorageTexelBuffer => Kind::STORAGE_TEXEL_BUFFER,
        DescriptorType::UniformBuffer => Kind::UNIFORM_BUFFER,
        DescriptorType::StorageBuffer => Kind::STORAGE_BUFFER,
        _ => Kind::COMBINED_IMAGE_SAMPLER,
    }
}

pub struct ComputePipeline {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    /// By their numbers. The pool owns them.
    sets: Vec<vk::DescriptorSet>,
    _pool: Owned<vk::DescriptorPool>,
    _set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
}

impl ComputePipeline {
    pub fn new(module: &Owned<vk::ShaderModule>, entry: &EntryPoint, dispatch: &Dispatch) -> Result<Self> {
        let gpu = &module.gpu;
        let device = &module.gpu.device;
        check_limits(gpu.limits(), dispatch)?;
        let set_layouts = set_layouts(gpu, dispatch)?;
        let handles: Vec<_> = set_layouts.iter().map(|layout| layout.handle).collect();
        let size = |(ty, elements): &(Kind, Vec<_>)| vk::DescriptorPoolSize {
            ty: *ty,
            descriptor_count: elements.len() as u32,
        };
        let sizes: Vec<_> = dispatch.descriptors.values().map(size).collect();
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(handles.len() as u32).pool_sizes(&sizes);
        let pushed = [vk::PushConstantRange::default().stage_flags(COMPUTE).size(dispatch.push_constants.len() as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(&pushed);
        // SAFETY: the counts are within the device's limits, and the pool has room for exactly these sets.
        let (pool, sets, layout) = unsafe {
            let pool = device.create_descriptor_pool(&pool, None);
            let pool = gpu.own(pool, ash::Device::destroy_descriptor_pool, "make descriptors")?;
            let sets = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.handle).set_layouts(&handles);
            let sets = device.allocate_descriptor_sets(&sets).map_err(failed("make descriptors"))?;
            let layout = device.create_pipeline_layout(&layout, None);
            (pool, sets, gpu.own(layout, ash::Device::destroy_pipeline_layout, "lay out a pipeline")?)
        };
        let pipeline = compile(module, entry, dispatch, layout.handle)?;
        Ok(Self { pipeline, layout, sets, _pool: pool, _set_layouts: set_layouts })
    }

    /// Runs a dispatch that has this pipeline's key, and whose resources are alive.
    pub fn run(&mut self, dispatch: &Dispatch) -> Result<Duration> {
        for (&slot, (kind, elements)) in &dispatch.descriptors {
            for (element, &descriptor) in (0..).zip(elements) {
                self.write(slot, element, *kind, descriptor);
            }
        }
        let point = vk::PipelineBindPoint::COMPUTE;
        let layout = self.layout.handle;
        let [x, y, z] = dispatch.groups;
        // SAFETY: every descriptor is written, and the counts of groups are within the limits. The caller of the launch
        // vouches for what the kernel does.
        unsafe {
            self.pipeline.gpu.submit(|device, commands| {
                device.cmd_bind_pipeline(commands, point, self.pipeline.handle);
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &self.sets, &[]);
                device.cmd_push_constants(commands, layout, COMPUTE, 0, &dispatch.push_constants);
                device.cmd_dispatch(commands, x, y, z);
            })
        }
    }

    fn write(&mut self, (set, binding): BindingPoint, element: u32, kind: Kind, descriptor: Descriptor) {
        let write = vk::WriteDescriptorSet::default().dst_set(self.sets[set as usize]).dst_binding(binding);
        let write = write.dst_array_element(element).descriptor_type(kind);
        let image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        // SAFETY: the binding is of this kind and has this element. No dispatch is under way that uses the set.
        let update =
            |write: vk::WriteDescriptorSet| unsafe { self.pipeline.gpu.device.update_descriptor_sets(&[write], &[]) };
        match descriptor {
            Descriptor::Buffer(range) => update(write.buffer_info(&[range])),
            Descriptor::Image(view) => update(write.image_info(&[image.image_view(view)])),
            Descriptor::Texels(view) => update(write.texel_buffer_view(&[view])),
            Descriptor::Sampler(sampler) => update(write.image_info(&[image.sampler(sampler)])),
        }
    }
}

/// Sets are numbered without gaps, so one that the entry point does not use is there, and empty.
fn set_count(dispatch: &Dispatch) -> u32 {
    dispatch.descriptors.last_key_value().map_or(1, |(&(set, _), _)| set.saturating_add(1))
}

fn check_limits(limits: &vk::PhysicalDeviceLimits, dispatch: &Dispatch) -> Result<()> {
    let count = |kinds: &[Kind]| -> usize {
        dispatch.descriptors.values().filter(|(kind, _)| kinds.contains(kind)).map(|(_, all)| all.len()).sum()
    };
    let sampled = [Kind::SAMPLED_IMAGE, Kind::UNIFORM_TEXEL_BUFFER];
    let stored = [Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER];
    for (what, needed, most) in [
        ("descriptor sets", set_count(dispatch) as usize, limits.max_bound_descriptor_sets),
        ("bytes of push constants", dispatch.push_constants.len(), limits.max_push_constants_size),
        ("storage buffers", count(&[Kind::STORAGE_BUFFER]), limits.max_per_stage_descriptor_storage_buffers),
        ("uniform buffers", count(&[Kind::UNIFORM_BUFFER]), limits.max_per_stage_descriptor_uniform_buffers),
        ("sampled images", count(&sampled), limits.max_per_stage_descriptor_sampled_images),
        ("storage images", count(&stored), limits.max_per_stage_descriptor_storage_images),
        ("samplers", count(&[Kind::SAMPLER]), limits.max_per_stage_descriptor_samplers),
    ] {
        if needed > most as usize {
            return Err(Error::unsupported(format!("the kernel uses {needed} {what}, and the device allows {most}")));
        }
    }
    Ok(())
}

fn set_layouts(gpu: &Arc<Gpu>, dispatch: &Dispatch) -> Result<Vec<Owned<vk::DescriptorSetLayout>>> {
    let mut layouts = Vec::new();
    for set in 0..set_count(dispatch) {
        let mut bindings = Vec::new();
        for (&(_, binding), (kind, elements)) in dispatch.descriptors.range((set, 0)..=(set, u32::MAX)) {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(COMPUTE);
            bindings.push(binding.descriptor_type(*kind).descriptor_count(elements.len() as u32));
        }
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: each binding has its own number.
        let layout = unsafe { gpu.device.create_descriptor_set_layout(&info, None) };
        layouts.push(gpu.own(layout, ash::Device::destroy_descriptor_set_layout, "lay out descriptors")?);
    }
    Ok(layouts)
}

fn compile(
    module: &Owned<vk::ShaderModule>,
    entry: &EntryPoint,
    dispatch: &Dispatch,
    layout: vk::PipelineLayout,
) -> Result<Owned<vk::Pipeline>> {
    let mut entries = Vec::new();
    let mut data = Vec::new();
    for (&constant_id, value) in &dispatch.spec_constants {
        entries.push(vk::SpecializationMapEntry { constant_id, offset: data.len() as u32, size: value.len() });
        data.extend_from_slice(value);
    }
    let values = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
    let name = CString::new(&*entry.name).expect("a string of SPIR-V ends at its first zero");
    let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(module.handle).name(&name);
    let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
    if let Some(size) = entry.subgroup_size {
        subgroups.required_subgroup_size = size;
        stage = stage.push_next(&mut subgroups);
    }
    let info = vk::ComputePipelineCreateInfo::default().stage(stage.specialization_info(&values)).layout(layout);
    // SAFETY: the module has this entry point, its features are enabled, and the layout has all that it uses.
    let made = unsafe { module.gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
    module.gpu.own(made, ash::Device::destroy_pipeline, "compile the kernel")
}

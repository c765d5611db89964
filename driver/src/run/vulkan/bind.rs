//! The kernel ABI from the host's side: puts each argument and each size of a launch where the reflection says.
//!
//! For `kernel void scale(global float *x, float by)`, `x` becomes the descriptor at set 0, binding 0, `by` the first four
//! bytes of the push constants, and the size of a workgroup three specialisation constants.

use std::collections::BTreeMap;

use ash::vk::{self, DescriptorType as Kind};

use super::gpu::Owned;
use super::pipeline::{Descriptor, Dispatch, Slot, descriptor_kind};
use super::{Buffer, Program, image};
use crate::reflection::{ArgumentKind, RuntimeItem};
use crate::run::launch::{check_local_memory, check_workgroup};
use crate::run::program::Call;
use crate::run::{Argument, Error, ErrorKind, Result};

/// Every device has this many bytes of push constants. To push them all covers the padding at the end of a block.
const LEAST_PUSH_BYTES: usize = 128;

/// Where plain data goes.
#[derive(Clone, Copy)]
enum Block {
    PushConstants,
    Buffer(Slot),
}

pub struct Binder<'a> {
    program: &'a Program,
    call: &'a Call<'a>,
    pub dispatch: Dispatch,
    /// The contents of the buffers of plain data, until they are complete.
    blocks: BTreeMap<Slot, Vec<u8>>,
    local_bytes: u64,
    /// What is made for this launch alone, and must outlive it.
    buffers: Vec<Buffer>,
    samplers: Vec<Owned<vk::Sampler>>,
}

impl<'a> Binder<'a> {
    pub fn bind(program: &'a Program, call: &'a Call) -> Result<Self> {
        let push_bytes = (call.entry.push_constant_bytes as usize).max(LEAST_PUSH_BYTES);
        let spec_constants = call.launch.spec_constants.clone();
        let dispatch = Dispatch { spec_constants, ..Dispatch::default() };
        let (blocks, buffers, samplers) = Default::default();
        let mut binder = Self {
            program,
            call,
            dispatch,
            blocks,
            local_bytes: call.entry.workgroup_bytes.unwrap_or(0),
            buffers,
            samplers,
        };
        binder.write(Block::PushConstants, push_bytes, &[])?;
        binder.sizes()?;
        binder.module_resources()?;
        match &call.entry.arguments {
            Some(items) => {
                for item in items {
                    let index = item.index as usize;
                    let argument = call.arguments.get(index).ok_or_else(inconsistent)?;
                    binder.kernel_argument(&item.kind, argument).map_err(|error| call.blame(index, error))?;
                }
            }
            None => binder.shader_arguments()?,
        }
        binder.finish()
    }

    fn kernel_argument(&mut self, kind: &ArgumentKind, argument: &Argument) -> Result<()> {
        use ArgumentKind::*;
        match (kind, argument) {
            (
                &(StorageBuffer { set, binding, .. }
                | SampledImage { set, binding, .. }
                | StorageImage { set, binding, .. }
                | UniformTexelBuffer { set, binding, .. }
                | StorageTexelBuffer { set, binding, .. }
                | Sampler { set, binding, .. }),
                _,
            ) => self.resource((set, binding), argument),
            (&PushConstant { offset, size, .. }, Argument::Value(_) | Argument::Struct(_)) => {
                self.value(Block::PushConstants, offset, size, argument)
            }
            (&ValueInBuffer { set, binding, offset, size, .. }, Argument::Value(_) | Argument::Struct(_)) => {
                self.value(Block::Buffer((set, binding)), offset, size, argument)
            }
            (&Local { spec_id, element_size, .. }, &Argument::Local(bytes)) => {
                self.local_bytes = self.local_bytes.saturating_add(bytes as u64);
                self.specialise(&[spec_id], &[bytes.div_ceil(element_size.max(1) as usize)])
            }
            (&ChannelOrder { offset, .. }, Argument::Image(image)) => {
                self.write(Block::PushConstants, offset as usize, &(image.format().order as u32).to_ne_bytes())
            }
            (&ChannelDataType { offset, .. }, Argument::Image(image)) => {
                self.write(Block::PushConstants, offset as usize, &(image.format().channel as u32).to_ne_bytes())
            }
            _ => Err(inconsistent()),
        }
    }

    /// A shader takes its bindings in order, and then its push constants.
    fn shader_arguments(&mut self) -> Result<()> {
        let call = self.call;
        for (index, argument) in call.arguments.iter().enumerate() {
            let bound = match call.entry.bindings.get(index) {
                Some(binding) => self.resource((binding.set, binding.binding), argument),
                None => self.value(Block::PushConstants, 0, call.entry.push_constant_bytes, argument),
            };
            bound.map_err(|error| call.blame(index, error))?;
        }
        Ok(())
    }

    fn module_resources(&mut self) -> Result<()> {
        let program = self.program;
        if let Some((slot, buffer)) = &program.variables {
            self.buffer(*slot, buffer, 0)?;
        }
        if let Some(printer) = &program.printer {
            self.buffer(printer.slot, &printer.buffer, 0)?;
        }
        for (slot, sampler) in &program.samplers {
            self.describe(*slot, |_| Ok(Descriptor::Sampler(sampler.handle)))?;
        }
        Ok(())
    }

    /// Sets the number of workgroups, and the constants that describe the launch.
    fn sizes(&mut self) -> Result<()> {
        let (launch, limits) = (self.call.launch, *self.limits());
        let (global, offset) = (launch.global_size(), launch.global_offset());
        let most_along = limits.max_compute_work_group_size.map(|size| size as usize);
        let most = limits.max_compute_work_group_invocations as usize;
        let local = self.call.local.unwrap_or_else(|| choose_workgroup(global, most_along, most));
        check_workgroup(local, most_along, most)?;
        self.check_subgroups(local)?;
        for axis in 0..3 {
            if !global[axis].is_multiple_of(local[axis]) {
                return Err(launch.uneven_groups(local));
            }
            if offset[axis].checked_add(global[axis]).is_none_or(|end| u32::try_from(end).is_err()) {
                return Err(Error::unsupported("on Vulkan, the ids and the sizes of a launch have 32 bits"));
            }
            let (groups, most) = (global[axis] / local[axis], limits.max_compute_work_group_count[axis]);
            if groups > most as usize {
                return Err(Error::unsupported(format!(
                    "the launch has {groups} workgroups in a row, of at most {most}"
                ))
                .help("use larger workgroups, or several launches with offsets"));
            }
            self.dispatch.groups[axis] = groups as u32;
        }
        let Some(items) = &self.program.module.reflection().runtime else {
            return if offset == [0; 3] { Ok(()) } else { Err(Error::invalid("a shader's launch has no offset")) };
        };
        for item in items {
            match item {
                RuntimeItem::WorkgroupSize { spec_ids, .. } => self.specialise(spec_ids, &local)?,
                RuntimeItem::GlobalOffset { spec_ids, .. } => self.specialise(spec_ids, &offset)?,
                RuntimeItem::WorkDim { spec_ids, .. } => self.specialise(spec_ids, &[launch.global.len()])?,
                // The rest last as long as the program.
                _ => {}
            }
        }
        Ok(())
    }

    fn check_subgroups(&self, local: [usize; 3]) -> Result<()> {
        let Some(size) = self.call.entry.subgroup_size else { return Ok(()) };
        let items: usize = local.iter().product();
        match &self.program.gpu().adapter.subgroup_sizes {
            Some((sizes, most)) if sizes.contains(&size) && size.is_power_of_two() => {
                if items.div_ceil(size as usize) > *most as usize {
                    return Err(Error::unsupported(format!("a workgroup may have only {most} subgroups of {size}")));
                }
                Ok(())
            }
            _ => Err(Error::unsupported(format!("the kernel requires subgroups of {size}, which the device lacks"))),
        }
    }

    fn resource(&mut self, slot: Slot, argument: &Argument) -> Result<()> {
        match argument {
            Argument::Buffer(buffer, offset) => self.buffer(slot, buffer.memory.vulkan(), *offset),
            Argument::Null => Err(Error::unsupported("this module cannot be given a null buffer")
                .help("pass a small buffer, and a flag that says not to use it")),
            Argument::Image(image) => self.describe(slot, |kind| image.memory.vulkan().descriptor(kind)),
            Argument::Sampler(modes) => {
                let sampler = image::sampler(self.program.gpu(), *modes)?;
                self.describe(slot, |_| Ok(Descriptor::Sampler(sampler.handle)))?;
                self.samplers.push(sampler);
                Ok(())
            }
            Argument::Array(elements) => elements.iter().try_for_each(|element| self.resource(slot, element)),
            _ => Err(inconsistent()),
        }
    }

    fn value(&mut self, block: Block, offset: u32, size: u32, argument: &Argument) -> Result<()> {
        let takes_addresses = self.program.module.reflection().features.iter().any(|it| it == "bufferDeviceAddress");
        let bytes = argument.bytes(size as usize, |_, pointer| match pointer {
            None => Ok(0),
            Some((buffer, offset)) if takes_addresses => Ok(buffer.address()? + offset as u64),
            Some(_) => Err(Error::unsupported("this module cannot be given a buffer inside a struct")
                .help("compile it with --feature physical-storage-buffer")),
        })?;
        self.write(block, offset as usize, &bytes)
    }

    /// Binds the bytes of a buffer from `offset` to its end.
    fn buffer(&mut self, slot: Slot, buffer: &Buffer, offset: usize) -> Result<()> {
        let limits = *self.limits();
        self.describe(slot, |kind| {
            let (align, most) = match kind {
                Kind::UNIFORM_BUFFER => (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range),
                _ => (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range),
            };
            let (offset, range) = (offset as u64, (buffer.size - offset).next_multiple_of(4).max(4) as u64);
            if !offset.is_multiple_of(align) {
                return Err(Error::unsupported(format!("this module cannot point {offset} bytes into a buffer"))
                    .help(format!("use a multiple of {align}")));
            }
            if range > most.into() {
                let problem = format!("the buffer has {range} bytes, and a kernel on this device can reach {most}");
                return Err(Error::unsupported(problem));
            }
            Ok(Descriptor::Buffer(vk::DescriptorBufferInfo { buffer: buffer.handle(), offset, range }))
        })
    }

    /// Adds the next element to a binding, unless the entry point does not use that.
    fn describe(&mut self, slot: Slot, descriptor: impl FnOnce(Kind) -> Result<Descriptor>) -> Result<()> {
        if let Some(binding) = self.call.entry.bindings.iter().find(|it| (it.set, it.binding) == slot) {
            let kind = descriptor_kind(binding.descriptor_type);
            self.dispatch.descriptors.entry(slot).or_insert((kind, Vec::new())).1.push(descriptor(kind)?);
        }
        Ok(())
    }

    /// Writes into a block, which grows by whole words to fit.
    fn write(&mut self, block: Block, offset: usize, bytes: &[u8]) -> Result<()> {
        let (end, limits) = (offset + bytes.len(), *self.limits());
        let (contents, most) = match block {
            Block::PushConstants => (&mut self.dispatch.push_constants, limits.max_push_constants_size),
            Block::Buffer(slot) => (self.blocks.entry(slot).or_default(), limits.max_storage_buffer_range),
        };
        if end > most as usize {
            return Err(Error::unsupported(format!("the plain values take {end} bytes, and the device allows {most}")));
        }
        contents.resize(contents.len().max(end.next_multiple_of(4)), 0);
        contents[offset..end].copy_from_slice(bytes);
        Ok(())
    }

    fn specialise(&mut self, ids: &[u32], values: &[usize]) -> Result<()> {
        for (&id, &value) in ids.iter().zip(values) {
            if self.dispatch.spec_constants.insert(id, (value as u32).to_ne_bytes().into()).is_some() {
                return Err(Error::invalid(format!("specialisation constant {id} belongs to the kernel ABI")));
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Self> {
        check_local_memory(self.local_bytes, self.limits().max_compute_shared_memory_size.into())?;
        for (slot, contents) in std::mem::take(&mut self.blocks) {
            let buffer = Buffer::holding(self.program.gpu(), &contents)?;
            self.buffer(slot, &buffer, 0)?;
            self.buffers.push(buffer);
        }
        let is_bound = |it: &crate::reflection::Binding| self.dispatch.descriptors.contains_key(&(it.set, it.binding));
        if !self.call.entry.bindings.iter().all(is_bound) {
            return Err(inconsistent());
        }
        Ok(self)
    }

    fn limits(&self) -> &vk::PhysicalDeviceLimits {
        self.program.gpu().limits()
    }
}

fn inconsistent() -> Error {
    Error::new(ErrorKind::InvalidModule, "the module's reflection does not agree with its kernel")
}

/// A workgroup that divides the launch. It has up to 256 work items, which fills a subgroup of any GPU, and it is a tile
/// if the launch has rows.
fn choose_workgroup(global: [usize; 3], most_along: [usize; 3], most: usize) -> [usize; 3] {
    let largest_divisor =
        |size: usize, limit: usize| (1..=limit).rev().find(|&it| size.is_multiple_of(it)).unwrap_or(1);
    let (mut local, room) = ([1; 3], most.min(256));
    // The width is chosen twice: first to leave room for a height, and last to take all the room that is left.
    for (axis, limit) in [(0, 16), (1, room), (2, room), (0, room)] {
        local[axis] = 1;
        let left = room / local.iter().product::<usize>();
        local[axis] = largest_divisor(global[axis], limit.min(left).min(most_along[axis]));
    }
    local
}

#[test]
fn a_chosen_workgroup_divides_the_launch_and_fits_the_device() {
    let choose = |global| choose_workgroup(global, [128, 128, 64], 128);
    assert_eq!(choose([1 << 20, 1, 1]), [128, 1, 1]);
    assert_eq!(choose([1920, 1080, 1]), [16, 8, 1]);
    assert_eq!(choose([1000, 2, 1]), [50, 2, 1]);
    assert_eq!(choose([1, 1, 4096]), [1, 1, 64]);
    assert_eq!(choose([131, 1, 1]), [1, 1, 1]);
}

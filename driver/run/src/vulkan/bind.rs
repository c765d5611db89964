//! The kernel ABI from the host's side: puts each argument where the reflection says.
//!
//! For `kernel void scale(global float *x, float by)`, `x` becomes the descriptor at set 0, binding 0, and `by` the
//! first four bytes of the push constants.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Kind};

use super::gpu::Owned;
use super::pipeline::{BindingPoint, Descriptor, Dispatch, descriptor_kind};
use super::{Buffer, Program, image};
use crate::checked_launch::CheckedLaunch;
use crate::error::inconsistent;
use crate::image_uses::ResourceId;
use crate::launch::check_local_memory;
use crate::reflection::{Abi, ArgumentKind};
use crate::{Argument, Error, Image, Parameter, Result};

/// Every device has this many bytes of push constants. To push them all covers the padding at the end of a block.
const LEAST_PUSH_BYTES: usize = 128;

/// Where plain data goes.
#[derive(Clone, Copy)]
enum DataBlock {
    PushConstants,
    Buffer(BindingPoint),
}

pub struct Binder<'a> {
    program: &'a Program,
    call: &'a CheckedLaunch<'a>,
    pub dispatch: Dispatch,
    /// The contents of the buffers of plain data, until they are complete.
    blocks: BTreeMap<BindingPoint, Vec<u8>>,
    local_bytes: u64,
    /// What is made for this launch alone, and must outlive it.
    buffers: Vec<Buffer>,
    samplers: Vec<Owned<vk::Sampler>>,
}

impl<'a> Binder<'a> {
    pub fn bind(program: &'a Program, call: &'a CheckedLaunch) -> Result<Self> {
        let push_bytes = (call.entry.push_constant_bytes as usize).max(LEAST_PUSH_BYTES);
        let spec_constants = call.launch.spec_constants.clone();
        let dispatch = Dispatch { spec_constants, ..Dispatch::default() };
        let mut binder = Self {
            program,
            call,
            dispatch,
            blocks: BTreeMap::new(),
            local_bytes: call.entry.workgroup_bytes.unwrap_or(0),
            buffers: Vec::new(),
            samplers: Vec::new(),
        };
        binder.write(DataBlock::PushConstants, push_bytes, &[])?;
        binder.module_resources()?;
        match &call.entry.arguments {
            Some(items) => {
                for item in items {
                    let index = item.index as usize;
                    let argument = call.arguments.get(index).ok_or_else(inconsistent)?;
                    binder.kernel_argument(index, &item.kind, argument).map_err(|error| call.blame(index, error))?;
                }
            }
            None => binder.shader_arguments()?,
        }
        binder.finish()
    }

    fn kernel_argument(&mut self, index: usize, kind: &ArgumentKind, argument: &Argument) -> Result<()> {
        use ArgumentKind::*;
        let has_views = self.program.module.reflection().abi.contains(&Abi::BufferViews);
        let block = |in_buffer: Option<[u32; 2]>| {
            in_buffer.map_or(DataBlock::PushConstants, |slot| DataBlock::Buffer(slot.into()))
        };
        if let (&StorageBuffer { most_bytes, .. }, Argument::Buffer(buffer, _)) = (kind, argument) {
            let most = most_bytes.unwrap_or(ArgumentKind::MOST_BUFFER_BYTES);
            if buffer.size() as u64 > most {
                let problem = format!("the buffer has {} bytes, and the kernel's offsets reach {most}", buffer.size());
                return Err(Error::unsupported(problem));
            }
        }
        if let (StorageBuffer { steps_back: true, .. }, Argument::Buffer(_, 1..)) = (kind, argument) {
            let problem = "the kernel steps back from this pointer, and this module cannot reach the bytes before it";
            return Err(Error::unsupported(problem).help("compile it with --abi buffer-views"));
        }
        match (kind, argument) {
            // The view has the offset, so all of the buffer is bound. A null one still needs a descriptor.
            (&StorageBuffer { set, binding, .. }, Argument::Buffer(buffer, _)) if has_views => {
                self.buffer((set, binding), buffer.memory.vulkan(), 0)
            }
            (&StorageBuffer { set, binding, may_be_null, .. }, Argument::Null) if has_views || may_be_null => {
                self.own_buffer((set, binding), &[])
            }
            (&BufferView { offset, in_buffer, .. }, _) => {
                self.write(block(in_buffer), offset as usize, bytemuck::bytes_of(&self.view(argument)))
            }
            (&DeviceAddress { offset, in_buffer, .. }, Argument::Buffer(buffer, start)) => {
                self.write(block(in_buffer), offset as usize, &(buffer.address()? + *start as u64).to_ne_bytes())
            }
            (&DeviceAddress { offset, in_buffer, .. }, Argument::Null) => {
                self.write(block(in_buffer), offset as usize, &[0; 8])
            }
            (&Sampler { set, binding, .. }, &Argument::Sampler(modes)) if self.passes_flags(index) => {
                self.resource((set, binding), &Argument::Sampler(crate::Sampler { normalized: true, ..modes }))
            }
            (&Sampler { set, binding, flags_spec_id: Some(id), .. }, &Argument::Sampler(modes)) => {
                self.dispatch.specialise(&[id], &[modes.flags() as usize])?;
                self.resource((set, binding), &Argument::Sampler(crate::Sampler { normalized: true, ..modes }))
            }
            (&SamplerFlags { offset, .. }, Argument::Sampler(modes)) => {
                self.write(DataBlock::PushConstants, offset as usize, &modes.flags().to_ne_bytes())
            }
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
                self.value(DataBlock::PushConstants, offset, size, argument)
            }
            (
                &(ValueInBuffer { set, binding, offset, size, .. }
                | ValueInUniformBuffer { set, binding, offset, size, .. }),
                Argument::Value(_) | Argument::Struct(_),
            ) => self.value(DataBlock::Buffer((set, binding)), offset, size, argument),
            (&Local { spec_id, element_size, .. }, &Argument::Local(bytes)) => {
                self.local_bytes = self.local_bytes.saturating_add(bytes as u64);
                self.dispatch.specialise(&[spec_id], &[bytes.div_ceil(element_size.max(1) as usize)])
            }
            (&FixedLocal { size, .. }, &Argument::Local(bytes)) if bytes > size as usize => {
                let problem = format!("the module was compiled for {size} bytes of local memory here, and not {bytes}");
                Err(Error::unsupported(problem).help("raise --local-bytes"))
            }
            (FixedLocal { .. }, Argument::Local(_)) => Ok(()),
            (&ChannelOrder { offset, .. }, Argument::Image(image)) => {
                self.write(DataBlock::PushConstants, offset as usize, &(image.format().order as u32).to_ne_bytes())
            }
            (&ChannelDataType { offset, .. }, Argument::Image(image)) => {
                self.write(DataBlock::PushConstants, offset as usize, &(image.format().channel as u32).to_ne_bytes())
            }
            _ => Err(inconsistent()),
        }
    }

    /// A pointer's offset, and its buffer's number: that of the first buffer argument that is in it, counted from 1.
    fn view(&self, argument: &Argument) -> [u32; 2] {
        let Argument::Buffer(buffer, offset) = argument else { return [0, 0] };
        let mut buffers = self.call.arguments.iter().filter_map(|other| match other {
            Argument::Buffer(other, _) => Some(&other.memory),
            _ => None,
        });
        let first = buffers.position(|other| Arc::ptr_eq(other, &buffer.memory)).expect("it is among the arguments");
        [*offset as u32, first as u32 + 1]
    }

    fn passes_flags(&self, sampler: usize) -> bool {
        let mut items = self.call.entry.arguments.iter().flatten();
        items.any(|item| item.index as usize == sampler && matches!(item.kind, ArgumentKind::SamplerFlags { .. }))
    }

    /// A shader takes its bindings in order, and then its push constants.
    fn shader_arguments(&mut self) -> Result<()> {
        let call = self.call;
        for (index, argument) in call.arguments.iter().enumerate() {
            let bound = match call.entry.bindings.get(index) {
                Some(binding) => self.resource((binding.set, binding.binding), argument),
                None => self.value(DataBlock::PushConstants, 0, call.entry.push_constant_bytes, argument),
            };
            bound.map_err(|error| call.blame(index, error))?;
        }
        Ok(())
    }

    fn module_resources(&mut self) -> Result<()> {
        let program = self.program;
        for (slot, buffer) in &program.variables {
            self.buffer(*slot, buffer, 0).map_err(|error| error.about("the module's variables"))?;
        }
        if let Some(printer) = &program.printer {
            self.buffer(printer.slot, &printer.buffer, 0)?;
        }
        for &(slot, sampler) in &program.samplers {
            self.resource(slot, &Argument::Sampler(sampler))?;
        }
        Ok(())
    }

    fn resource(&mut self, slot: BindingPoint, argument: &Argument) -> Result<()> {
        match argument {
            Argument::Buffer(buffer, offset) => self.buffer(slot, buffer.memory.vulkan(), *offset),
            Argument::Null => Err(Error::unsupported("this module cannot be given a null buffer")
                .help("compile it again, for the standard host")),
            Argument::Image(image) => self.describe(slot, |kind| image.memory.vulkan().descriptor(kind)),
            Argument::Sampler(modes) => {
                let sampled: Vec<&Image> = self.images_sampled_by(slot).collect();
                if modes.linear {
                    sampled.iter().try_for_each(|image| image.memory.vulkan().check_filter())?;
                }
                let reads_integers = sampled.iter().any(|image| !image.format().channel.is_read_as_float());
                let sampler = image::sampler(self.program.gpu(), *modes, reads_integers)?;
                self.describe(slot, |_| Ok(Descriptor::Sampler(sampler.handle)))?;
                self.samplers.push(sampler);
                Ok(())
            }
            Argument::Array(elements) => elements.iter().try_for_each(|element| self.resource(slot, element)),
            _ => Err(inconsistent()),
        }
    }

    fn images_sampled_by(&self, (set, binding): BindingPoint) -> impl Iterator<Item = &'a Image> {
        let sampler = ResourceId::Binding(set, binding);
        let is_sampled = move |parameter: &Parameter| parameter.image.iter().any(|it| it.samplers.contains(&sampler));
        let pairs = self.call.parameters.iter().zip(self.call.arguments);
        pairs.filter(move |(parameter, _)| is_sampled(parameter)).flat_map(|(_, argument)| argument.images())
    }

    fn value(&mut self, block: DataBlock, offset: u32, size: u32, argument: &Argument) -> Result<()> {
        let is_buffer = |(_, member): &(usize, Argument)| matches!(member, Argument::Buffer(..));
        if !self.program.module.takes_addresses()
            && matches!(argument, Argument::Struct(members) if members.iter().any(is_buffer))
        {
            return Err(Error::unsupported("this module cannot be given a buffer inside a struct")
                .help("compile it with --abi struct-buffers"));
        }
        self.write(block, offset as usize, &argument.bytes(size as usize)?)
    }

    /// Binds the bytes of a buffer from `offset` to its end.
    fn buffer(&mut self, slot: BindingPoint, buffer: &Buffer, offset: usize) -> Result<()> {
        let limits = *self.limits();
        self.describe(slot, |kind| {
            let (align, most) = match kind {
                Kind::UNIFORM_BUFFER => (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range),
                _ => (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range),
            };
            let range = (buffer.size - offset).next_multiple_of(4).max(4) as u64;
            let offset = offset as u64;
            if !offset.is_multiple_of(align) {
                return Err(Error::unsupported(format!("this module cannot point {offset} bytes into a buffer"))
                    .help(format!("use a multiple of {align}, or compile it with --abi buffer-views")));
            }
            if range > most.into() {
                let problem = format!("the buffer has {range} bytes, and a kernel on this device can reach {most}");
                return Err(Error::unsupported(problem));
            }
            Ok(Descriptor::Buffer(vk::DescriptorBufferInfo { buffer: buffer.handle(), offset, range }))
        })
    }

    /// Binds a buffer that is made for this launch.
    fn own_buffer(&mut self, slot: BindingPoint, contents: &[u8]) -> Result<()> {
        let buffer = Buffer::holding(self.program.gpu(), contents)?;
        self.buffer(slot, &buffer, 0)?;
        self.buffers.push(buffer);
        Ok(())
    }

    /// Adds the next element to a binding, unless the entry point does not use that.
    fn describe(&mut self, slot: BindingPoint, descriptor: impl FnOnce(Kind) -> Result<Descriptor>) -> Result<()> {
        if let Some(binding) = self.call.entry.bindings.iter().find(|it| (it.set, it.binding) == slot) {
            let kind = descriptor_kind(binding.descriptor_type);
            self.dispatch.descriptors.entry(slot).or_insert((kind, Vec::new())).1.push(descriptor(kind)?);
        }
        Ok(())
    }

    /// Writes into a block, which grows by whole words to fit.
    fn write(&mut self, block: DataBlock, offset: usize, bytes: &[u8]) -> Result<()> {
        let end = offset + bytes.len();
        let limits = *self.limits();
        let (contents, most) = match block {
            DataBlock::PushConstants => (&mut self.dispatch.push_constants, limits.max_push_constants_size),
            DataBlock::Buffer(slot) => (self.blocks.entry(slot).or_default(), limits.max_storage_buffer_range),
        };
        if end > most as usize {
            return Err(Error::unsupported(format!("the plain values take {end} bytes, and the device allows {most}")));
        }
        contents.resize(contents.len().max(end.next_multiple_of(4)), 0);
        contents[offset..end].copy_from_slice(bytes);
        Ok(())
    }

    fn finish(mut self) -> Result<Self> {
        check_local_memory(self.local_bytes, self.limits().max_compute_shared_memory_size.into())?;
        for (slot, mut contents) in std::mem::take(&mut self.blocks) {
            // A uniform buffer may be read as vectors of four words.
            contents.resize(contents.len().next_multiple_of(16), 0);
            self.own_buffer(slot, &contents)?;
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

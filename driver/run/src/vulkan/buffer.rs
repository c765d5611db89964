//! Buffers in a device's own memory, and the staging buffers through which the host reaches that.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use spv_infer_abi::features::FeatureSet;

use super::failed;
use super::gpu::{AllocationUse, Gpu, Owned};
use crate::{Error, Result};

/// A transfer goes in pieces of this size, so that it needs little memory that the host can map.
const STAGING_BYTES: usize = 64 << 20;

pub struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: Owned<vk::DeviceMemory>,
    pub(super) size: usize,
}

impl Buffer {
    fn new(gpu: &Arc<Gpu>, size: usize, usage: Usage, place: AllocationUse) -> Result<Self> {
        // A kernel may reach the last bytes through the word that holds them, and a descriptor is never empty.
        let room = size.next_multiple_of(4) as u64 + 4;
        gpu.check_size(room)?;
        let info = vk::BufferCreateInfo::default().size(room).usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the size is within the device's limit, and the memory is of a size and a type that the buffer asks for.
        unsafe {
            let buffer =
                gpu.own(gpu.device.create_buffer(&info, None), ash::Device::destroy_buffer, "make a buffer")?;
            let memory = gpu.allocate(gpu.device.get_buffer_memory_requirements(buffer.handle), place)?;
            gpu.device.bind_buffer_memory(buffer.handle, memory.handle, 0).map_err(failed("make a buffer"))?;
            Ok(Self { buffer, memory, size })
        }
    }

    pub fn zeroed(gpu: &Arc<Gpu>, size: usize) -> Result<Self> {
        let mut usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        usage |= Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        if gpu.has_addresses() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let buffer = Self::new(gpu, size, usage, AllocationUse::Device)?;
        buffer.fill(0..size.next_multiple_of(4) + 4, 0)?;
        Ok(buffer)
    }

    pub(super) fn holding(gpu: &Arc<Gpu>, bytes: &[u8]) -> Result<Self> {
        let buffer = Self::zeroed(gpu, bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    pub(super) fn handle(&self) -> vk::Buffer {
        self.buffer.handle
    }

    fn gpu(&self) -> &Arc<Gpu> {
        &self.buffer.gpu
    }

    /// Repeats a word over whole words of the buffer.
    pub(super) fn fill(&self, bytes: Range<usize>, word: u32) -> Result<()> {
        let start = bytes.start as u64;
        let length = bytes.len() as u64;
        assert!(
            start.is_multiple_of(4)
                && length.is_multiple_of(4)
                && length != 0
                && bytes.end <= self.size.next_multiple_of(4) + 4
        );
        // SAFETY: the range is whole words inside the buffer.
        unsafe { self.gpu().submit(|gpu, commands| gpu.cmd_fill_buffer(commands, self.handle(), start, length, word)) }
            .map(drop)
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let mut staging = Staging::new(self.gpu(), bytes.len().min(STAGING_BYTES))?;
        for (start, piece) in (offset..).step_by(STAGING_BYTES).zip(bytes.chunks(STAGING_BYTES)) {
            staging.bytes()[..piece.len()].copy_from_slice(piece);
            self.copy(start, &staging.buffer, 0, piece.len())?;
        }
        Ok(())
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let mut staging = Staging::new(self.gpu(), bytes.len().min(STAGING_BYTES))?;
        for (start, piece) in (offset..).step_by(STAGING_BYTES).zip(bytes.chunks_mut(STAGING_BYTES)) {
            staging.buffer.copy(0, self, start, piece.len())?;
            piece.copy_from_slice(&staging.bytes()[..piece.len()]);
        }
        Ok(())
    }

    fn copy(&self, start: usize, from: &Self, from_start: usize, length: usize) -> Result<()> {
        assert!(length != 0 && start + length <= self.size && from_start + length <= from.size);
        let region = [vk::BufferCopy { src_offset: from_start as u64, dst_offset: start as u64, size: length as u64 }];
        // SAFETY: the region is inside both buffers.
        unsafe {
            self.gpu().submit(|gpu, commands| gpu.cmd_copy_buffer(commands, from.handle(), self.handle(), &region))
        }
        .map(drop)
    }

    pub fn address(&self) -> Result<u64> {
        let gpu = self.gpu();
        if !gpu.has_addresses() {
            return Err(Error::unsupported("no module that the device was opened for uses a buffer's address")
                .help("compile with --feature physical-storage-buffer"));
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle());
        // SAFETY: the feature is enabled, and the buffer has the usage. Before Vulkan 1.2 only the extension has the call.
        Ok(unsafe {
            if FeatureSet::of_feature("bufferDeviceAddress").is_some_and(|set| gpu.adapter.is_core(set)) {
                gpu.device.get_buffer_device_address(&info)
            } else {
                ash::khr::buffer_device_address::Device::new(&gpu.adapter.instance.handle, &gpu.device)
                    .get_buffer_device_address(&info)
            }
        })
    }
}

/// A buffer that the host has mapped.
pub(super) struct Staging {
    pub buffer: Buffer,
    start: *mut u8,
}

impl Staging {
    pub fn new(gpu: &Arc<Gpu>, size: usize) -> Result<Self> {
        let buffer = Buffer::new(gpu, size, Usage::empty(), AllocationUse::Staging)?;
        // SAFETY: the memory is visible to the host, and is not mapped yet. Freeing it unmaps it.
        let start = unsafe { gpu.device.map_memory(buffer.memory.handle, 0, vk::WHOLE_SIZE, Default::default()) };
        Ok(Self { buffer, start: start.map_err(failed("map memory"))?.cast() })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is this long and coherent. The device uses it only during `submit`, which waits.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.buffer.size) }
    }
}

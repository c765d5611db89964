//! The device, and the buffers, images and samplers made on it.
#![allow(unsafe_code)] // Vulkan's calls are unsafe. Nothing is destroyed, so no handle dangles; the process is short.

use crate::device::{Channel, Image, Order, Sampler, Shape};
use anyhow::{Context, Result};
use ash::vk;
use std::time::{Duration, Instant};

pub struct Gpu {
    pub device: ash::Device,
    pub subgroup_size: usize,
    queue: vk::Queue,
    pool: vk::CommandPool,
    _library: ash::Entry,
}

/// A buffer that stays mapped.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    pub address: u64,
    mapped: *mut u8,
    size: usize,
}

impl Buffer {
    pub fn read(&self) -> Vec<u8> {
        unsafe { std::slice::from_raw_parts(self.mapped, self.size) }.to_vec()
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) {
        let contents = unsafe { std::slice::from_raw_parts_mut(self.mapped, self.size) };
        contents[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}

impl Gpu {
    /// Enables every feature that lavapipe has except robust access, which would hide stray reads.
    pub fn open() -> Result<Self> {
        let library = unsafe { ash::Entry::load() }.context("no Vulkan loader: run scripts/install-test-tools")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { library.create_instance(&info, None) }?;
        let physical = *unsafe { instance.enumerate_physical_devices() }?.first().context("no Vulkan device")?;

        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };

        let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
        let mut more_atomics = vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT::default();
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12);
        all = all.push_next(&mut v13).push_next(&mut atomics).push_next(&mut more_atomics);
        unsafe { instance.get_physical_device_features2(physical, &mut all) };
        let core = all.features.robust_buffer_access(false);
        v13.robust_image_access = vk::FALSE;
        (v11.p_next, v12.p_next, v13.p_next, atomics.p_next, more_atomics.p_next) = Default::default();

        let extensions = [ash::ext::shader_atomic_float::NAME.as_ptr(), ash::ext::shader_atomic_float2::NAME.as_ptr()];
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&core)
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13)
            .push_next(&mut atomics)
            .push_next(&mut more_atomics);
        let device = unsafe { instance.create_device(physical, &info, None) }?;
        let queue = unsafe { device.get_device_queue(0, 0) };
        let pool = unsafe { device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None) }?;
        Ok(Self { device, subgroup_size: subgroups.subgroup_size as usize, queue, pool, _library: library })
    }

    /// Records commands, runs them, makes their writes visible, and returns how long they took.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<Duration> {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        let commands = unsafe { self.device.allocate_command_buffers(&info) }?;
        unsafe { self.device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default()) }?;
        record(commands[0]);
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let submits = [vk::SubmitInfo::default().command_buffers(&commands)];
        unsafe {
            self.device.cmd_pipeline_barrier2(commands[0], &vk::DependencyInfo::default().memory_barriers(&barriers));
            self.device.end_command_buffer(commands[0])?;
            let start = Instant::now();
            self.device.queue_submit(self.queue, &submits, vk::Fence::null())?;
            self.device.queue_wait_idle(self.queue)?;
            Ok(start.elapsed())
        }
    }

    /// lavapipe's first memory type is host-visible and coherent.
    fn allocate(&self, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut flags);
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }

    pub fn buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let usage = usage | Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // A kernel may reach the last bytes through the word that holds them.
        let info = vk::BufferCreateInfo::default().size(bytes.len().max(1).next_multiple_of(4) as u64).usage(usage);
        let buffer = unsafe {
            let handle = self.device.create_buffer(&info, None)?;
            let memory = self.allocate(self.device.get_buffer_memory_requirements(handle))?;
            self.device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast();
            let address = self.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(handle));
            Buffer { handle, address, mapped, size: bytes.len() }
        };
        buffer.write(0, bytes);
        Ok(buffer)
    }

    pub fn texel_view(&self, image: &Image, texels: &Buffer) -> Result<vk::BufferView> {
        let info = vk::BufferViewCreateInfo::default().buffer(texels.handle).format(format(image));
        Ok(unsafe { self.device.create_buffer_view(&info.range(texels.size as u64), None) }?)
    }

    /// An image in the general layout, filled from `texels`.
    pub fn image(&self, image: &Image, texels: &Buffer) -> Result<(vk::Image, vk::ImageView)> {
        use vk::{ImageType as Type, ImageUsageFlags as Usage, ImageViewType as View};
        let (image_type, view_type) = match image.shape {
            Shape::Line | Shape::Buffer => (Type::TYPE_1D, View::TYPE_1D),
            Shape::LineArray => (Type::TYPE_1D, View::TYPE_1D_ARRAY),
            Shape::Plane => (Type::TYPE_2D, View::TYPE_2D),
            Shape::PlaneArray => (Type::TYPE_2D, View::TYPE_2D_ARRAY),
            Shape::Volume => (Type::TYPE_3D, View::TYPE_3D),
        };
        let (region, layers, general) = (whole(image), image.layers() as u32, vk::ImageLayout::GENERAL);
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format(image))
            .extent(region.image_extent)
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::SAMPLED | Usage::STORAGE | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let handle = unsafe { self.device.create_image(&info, None) }?;
        let memory = self.allocate(unsafe { self.device.get_image_memory_requirements(handle) })?;
        unsafe { self.device.bind_image_memory(handle, memory, 0) }?;

        let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let range = range.level_count(1).layer_count(layers);
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(handle)
            .subresource_range(range)
            .new_layout(general)
            .dst_stage_mask(vk::PipelineStageFlags2::TRANSFER)
            .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)];
        self.submit(|commands| unsafe {
            self.device
                .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers));
            self.device.cmd_copy_buffer_to_image(commands, texels.handle, handle, general, &[region]);
        })?;
        let info = vk::ImageViewCreateInfo::default().image(handle).view_type(view_type).format(format(image));
        Ok((handle, unsafe { self.device.create_image_view(&info.subresource_range(range), None) }?))
    }

    pub fn copy_back(&self, image: &Image, handle: vk::Image, texels: &Buffer) -> Result<()> {
        let general = vk::ImageLayout::GENERAL;
        self.submit(|commands| unsafe {
            self.device.cmd_copy_image_to_buffer(commands, handle, general, texels.handle, &[whole(image)]);
        })?;
        Ok(())
    }

    pub fn sampler(&self, sampler: Sampler) -> Result<vk::Sampler> {
        let filter = if sampler.is_linear() { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let mode = match sampler.addressing() {
            Sampler::CLAMP => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Sampler::REPEAT => vk::SamplerAddressMode::REPEAT,
            Sampler::MIRRORED_REPEAT => vk::SamplerAddressMode::MIRRORED_REPEAT,
            _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(mode)
            .address_mode_v(mode)
            .address_mode_w(mode)
            .unnormalized_coordinates(!sampler.is_normalized());
        Ok(unsafe { self.device.create_sampler(&info, None) }?)
    }
}

fn whole(image: &Image) -> vk::BufferImageCopy {
    let [width, height, depth] = image.extent().map(|size| size as u32);
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    vk::BufferImageCopy::default()
        .image_subresource(layers.layer_count(image.layers() as u32))
        .image_extent(vk::Extent3D { width, height, depth })
}

fn format(image: &Image) -> vk::Format {
    use vk::Format as F;
    let [r, rg, rgba] = match image.channel {
        Channel::Snorm8 => [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM],
        Channel::Snorm16 => [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM],
        Channel::Unorm8 => [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM],
        Channel::Unorm16 => [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM],
        Channel::I8 => [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT],
        Channel::I16 => [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT],
        Channel::I32 => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT],
        Channel::U8 => [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT],
        Channel::U16 => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT],
        Channel::U32 => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT],
        Channel::F16 => [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT],
        Channel::F32 => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT],
    };
    match image.order {
        Order::R => r,
        Order::Rg => rg,
        Order::Rgba => rgba,
    }
}

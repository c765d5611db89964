//! Images, texel buffers and samplers on Vulkan. An image is always in the general layout, which every use allows.

use std::sync::Arc;

use ash::vk::{self, DescriptorType, FormatFeatureFlags as Can, ImageUsageFlags as Usage};

use super::buffer::{Buffer, Staging};
use super::failed;
use super::gpu::{AllocationUse, Gpu, Owned};
use super::pipeline::Descriptor;
use crate::{Addressing, Channel, Error, ImageFormat, Order, Result, Sampler, Shape};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub struct Image {
    storage: ImageStorage,
    /// What the device can do with the format.
    abilities: Can,
}

enum ImageStorage {
    Image { view: Owned<vk::ImageView>, image: Owned<vk::Image>, _memory: Owned<vk::DeviceMemory> },
    Texels { view: Owned<vk::BufferView>, buffer: Buffer },
}

impl Image {
    pub fn new(gpu: &Arc<Gpu>, format: &ImageFormat, texels: &[u8]) -> Result<Self> {
        let instance = &gpu.adapter.instance.handle;
        let physical = gpu.adapter.handle;
        // SAFETY: the handle came from this instance.
        let properties = unsafe { instance.get_physical_device_format_properties(physical, texel_format(format)) };
        if format.shape == Shape::Buffer {
            let abilities = properties.buffer_features;
            return Ok(Self { storage: texel_buffer(gpu, format, texels, abilities)?, abilities });
        }
        let abilities = properties.optimal_tiling_features;
        Ok(Self { storage: image(gpu, format, texels, abilities)?, abilities })
    }

    pub fn read(&self, format: &ImageFormat, texels: &mut [u8]) -> Result<()> {
        let image = match &self.storage {
            ImageStorage::Texels { buffer, .. } => return buffer.read(0, texels),
            ImageStorage::Image { image, .. } => image,
        };
        let mut staging = Staging::new(&image.gpu, texels.len())?;
        // SAFETY: the staging buffer has the size of the whole image.
        unsafe {
            image.gpu.submit(|device, commands| {
                device.cmd_copy_image_to_buffer(
                    commands,
                    image.handle,
                    GENERAL,
                    staging.buffer.handle(),
                    &[whole(format)],
                );
            })
        }?;
        texels.copy_from_slice(staging.bytes());
        Ok(())
    }

    pub fn write(&self, format: &ImageFormat, texels: &[u8]) -> Result<()> {
        match &self.storage {
            ImageStorage::Texels { buffer, .. } => buffer.write(0, texels),
            ImageStorage::Image { image, .. } => upload(image, format, texels),
        }
    }

    pub(super) fn check_filter(&self) -> Result<()> {
        if !self.abilities.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR) {
            return Err(Error::unsupported(
                "the device cannot blend the texels of an image that a linear sampler reads",
            ));
        }
        Ok(())
    }

    pub(super) fn descriptor(&self, kind: DescriptorType) -> Result<Descriptor> {
        let (descriptor, needed) = match (&self.storage, kind) {
            (ImageStorage::Image { view, .. }, DescriptorType::SAMPLED_IMAGE) => {
                (Descriptor::Image(view.handle), Can::SAMPLED_IMAGE)
            }
            (ImageStorage::Image { view, .. }, DescriptorType::STORAGE_IMAGE) => {
                (Descriptor::Image(view.handle), Can::STORAGE_IMAGE)
            }
            (ImageStorage::Texels { view, .. }, DescriptorType::UNIFORM_TEXEL_BUFFER) => {
                (Descriptor::Texels(view.handle), Can::UNIFORM_TEXEL_BUFFER)
            }
            (ImageStorage::Texels { view, .. }, DescriptorType::STORAGE_TEXEL_BUFFER) => {
                (Descriptor::Texels(view.handle), Can::STORAGE_TEXEL_BUFFER)
            }
            _ => {
                return Err(Error::invalid("a texel buffer and an image of another shape cannot stand for each other"));
            }
        };
        if !self.abilities.contains(needed) {
            return Err(Error::unsupported(format!("the device cannot use this image's format as a {kind:?}")));
        }
        Ok(descriptor)
    }
}

fn texel_buffer(gpu: &Arc<Gpu>, format: &ImageFormat, texels: &[u8], abilities: Can) -> Result<ImageStorage> {
    // The buffer has both usages, so the format must have both abilities.
    let is_known = abilities.contains(Can::UNIFORM_TEXEL_BUFFER | Can::STORAGE_TEXEL_BUFFER);
    if !is_known || format.size[0] > gpu.limits().max_texel_buffer_elements as usize {
        return Err(format.refusal());
    }
    let buffer = Buffer::holding(gpu, texels)?;
    let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle()).format(texel_format(format));
    // SAFETY: the device has the format, and the range is whole texels inside the buffer.
    let view = unsafe { gpu.device.create_buffer_view(&info.range(texels.len() as u64), None) };
    Ok(ImageStorage::Texels { view: gpu.own(view, ash::Device::destroy_buffer_view, "make a texel buffer")?, buffer })
}

fn image(gpu: &Arc<Gpu>, format: &ImageFormat, texels: &[u8], abilities: Can) -> Result<ImageStorage> {
    use vk::{ImageType as Type, ImageViewType as View};
    let (image_type, view_type) = match format.shape {
        Shape::Line | Shape::Buffer => (Type::TYPE_1D, View::TYPE_1D),
        Shape::LineArray => (Type::TYPE_1D, View::TYPE_1D_ARRAY),
        Shape::Plane => (Type::TYPE_2D, View::TYPE_2D),
        Shape::PlaneArray => (Type::TYPE_2D, View::TYPE_2D_ARRAY),
        Shape::Volume => (Type::TYPE_3D, View::TYPE_3D),
    };
    let mut usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    if abilities.contains(Can::STORAGE_IMAGE) {
        usage |= Usage::STORAGE;
    }
    let info = vk::ImageCreateInfo::default()
        .image_type(image_type)
        .format(texel_format(format))
        .extent(whole(format).image_extent)
        .mip_levels(1)
        .array_layers(format.layers() as u32)
        .samples(vk::SampleCountFlags::TYPE_1)
        .tiling(vk::ImageTiling::OPTIMAL)
        .usage(usage);
    if !can_make(gpu, &info) {
        return Err(format.refusal());
    }
    let range = subresources(format);
    let view = vk::ImageViewCreateInfo::default().view_type(view_type).format(info.format).subresource_range(range);
    // SAFETY: the device can make this image, its memory is what it asks for, and the view is of all of it.
    unsafe {
        let image = gpu.own(gpu.device.create_image(&info, None), ash::Device::destroy_image, "make an image")?;
        let memory = gpu.allocate(gpu.device.get_image_memory_requirements(image.handle), AllocationUse::Device)?;
        gpu.device.bind_image_memory(image.handle, memory.handle, 0).map_err(failed("make an image"))?;
        upload(&image, format, texels)?;
        let view = gpu.device.create_image_view(&view.image(image.handle), None);
        let view = gpu.own(view, ash::Device::destroy_image_view, "make an image's view")?;
        Ok(ImageStorage::Image { view, image, _memory: memory })
    }
}

fn can_make(gpu: &Gpu, info: &vk::ImageCreateInfo) -> bool {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = *info;
    let instance = &gpu.adapter.instance.handle;
    let physical = gpu.adapter.handle;
    // SAFETY: the handle came from this instance.
    let limits = unsafe {
        instance.get_physical_device_image_format_properties(physical, format, image_type, tiling, usage, flags)
    };
    limits.is_ok_and(|vk::ImageFormatProperties { max_extent: most, max_array_layers, .. }| {
        let fits = extent.width <= most.width && extent.height <= most.height && extent.depth <= most.depth;
        fits && info.array_layers <= max_array_layers
    })
}

/// Fills all of an image, and takes it to the general layout.
fn upload(image: &Owned<vk::Image>, format: &ImageFormat, texels: &[u8]) -> Result<()> {
    let mut staging = Staging::new(&image.gpu, texels.len())?;
    staging.bytes().copy_from_slice(texels);
    let barrier = vk::ImageMemoryBarrier::default()
        .image(image.handle)
        .subresource_range(subresources(format))
        .old_layout(vk::ImageLayout::UNDEFINED)
        .new_layout(GENERAL)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
    let before = vk::PipelineStageFlags::TOP_OF_PIPE;
    let after = vk::PipelineStageFlags::TRANSFER;
    // SAFETY: the image has its memory, and the staging buffer has the size of all of it.
    unsafe {
        image.gpu.submit(|device, commands| {
            device.cmd_pipeline_barrier(commands, before, after, Default::default(), &[], &[], &[barrier]);
            device.cmd_copy_buffer_to_image(commands, staging.buffer.handle(), image.handle, GENERAL, &[whole(format)]);
        })
    }
    .map(drop)
}

fn subresources(format: &ImageFormat) -> vk::ImageSubresourceRange {
    let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    range.level_count(1).layer_count(format.layers() as u32)
}

fn whole(format: &ImageFormat) -> vk::BufferImageCopy {
    let [width, height, depth] = format.extent().map(|size| size as u32);
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    vk::BufferImageCopy::default()
        .image_subresource(layers.layer_count(format.layers() as u32))
        .image_extent(vk::Extent3D { width, height, depth })
}

fn texel_format(format: &ImageFormat) -> vk::Format {
    use vk::Format as F;
    let [r, rg, rgba] = match format.channel {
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
    match format.order {
        Order::R => r,
        Order::Rg => rg,
        Order::Rgba => rgba,
    }
}

pub(super) fn sampler(gpu: &Arc<Gpu>, sampler: Sampler, reads_integers: bool) -> Result<Owned<vk::Sampler>> {
    let filter = if sampler.linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    // Vulkan repeats only normalised coordinates. In OpenCL C, a literal sampler that asks for more is undefined.
    let mode = match sampler.addressing {
        Addressing::Clamp => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        Addressing::Repeat if sampler.normalized => vk::SamplerAddressMode::REPEAT,
        Addressing::MirroredRepeat if sampler.normalized => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    };
    let border =
        if reads_integers { vk::BorderColor::INT_TRANSPARENT_BLACK } else { vk::BorderColor::FLOAT_TRANSPARENT_BLACK };
    let info = vk::SamplerCreateInfo::default()
        .border_color(border)
        .mag_filter(filter)
        .min_filter(filter)
        .address_mode_u(mode)
        .address_mode_v(mode)
        .address_mode_w(mode)
        .unnormalized_coordinates(!sampler.normalized);
    // SAFETY: the modes are ones that every device has.
    gpu.own(unsafe { gpu.device.create_sampler(&info, None) }, ash::Device::destroy_sampler, "make a sampler")
}

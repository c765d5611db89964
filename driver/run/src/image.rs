//! Images on a device.

use std::fmt;
use std::sync::Arc;

use super::buffer::zeroed_elements;
use super::image_format::ImageFormat;
use super::{Backend, Device, Error, Pod, Result, opencl, vulkan};

/// An image on a device. A clone is the same image, which is freed with the last of them.
#[derive(Clone)]
pub struct Image {
    device: Device,
    format: ImageFormat,
    pub(super) memory: Arc<Backend<vulkan::Image, opencl::Image>>,
}

impl Device {
    /// An image that holds a copy of these texels, row after row.
    pub fn image<T: Pod>(&self, format: &ImageFormat, texels: &[T]) -> Result<Image> {
        let wanted = format.bytes()?;
        let given = size_of_val(texels);
        if wanted != given {
            return Err(Error::invalid(format!("the image holds {wanted} bytes, and is given {given}")));
        }
        let texels = bytemuck::cast_slice(texels);
        let memory = match &*self.backend {
            Backend::Vulkan(gpu) => Backend::Vulkan(vulkan::Image::new(gpu, format, texels)?),
            Backend::OpenCl(context) => Backend::OpenCl(opencl::Image::new(context, format, texels)?),
        };
        Ok(Image { device: self.clone(), format: format.clone(), memory: memory.into() })
    }
}

impl Image {
    /// Its shape, its size and the type of its texels.
    pub fn format(&self) -> &ImageFormat {
        &self.format
    }

    /// Copies all its texels to the host, row after row.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let mut texels = zeroed_elements(self.format.bytes()?)?;
        match &*self.memory {
            Backend::Vulkan(image) => image.read(&self.format, bytemuck::cast_slice_mut(&mut texels))?,
            Backend::OpenCl(image) => image.read(&self.format, bytemuck::cast_slice_mut(&mut texels))?,
        }
        Ok(texels)
    }

    /// Replaces all its texels.
    pub(super) fn write(&self, texels: &[u8]) -> Result<()> {
        assert_eq!(texels.len(), self.format.bytes()?);
        match &*self.memory {
            Backend::Vulkan(image) => image.write(&self.format, texels),
            Backend::OpenCl(image) => image.write(&self.format, texels),
        }
    }

    pub(super) fn device(&self) -> &Device {
        &self.device
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Image").field("format", &self.format).finish_non_exhaustive()
    }
}

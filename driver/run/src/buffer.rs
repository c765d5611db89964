//! Bytes in a device's memory.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use super::{Backend, Device, Error, ErrorKind, Pod, Result, opencl, vulkan};
use crate::reflection::Number;

/// Memory on a device. A clone is the same memory, which is freed with the last of them.
#[derive(Clone)]
pub struct Buffer {
    device: Device,
    size: usize,
    /// What it was made of, if that was floats or signed integers. Unsigned ones may stand for any bits.
    #[doc(hidden)]
    pub element: Option<Number>,
    pub(super) memory: Arc<BufferMemory>,
}

pub(super) type BufferMemory = Backend<vulkan::Buffer, opencl::Buffer>;

impl Device {
    /// A buffer that holds a copy of these elements. If they are floats or signed integers, a launch checks that its kernel
    /// takes those.
    pub fn buffer<T: Pod>(&self, contents: &[T]) -> Result<Buffer> {
        let buffer = self.zeroed_buffer(size_of_val(contents))?;
        buffer.write(0, contents)?;
        Ok(Buffer { element: number_of::<T>(), ..buffer })
    }

    /// A buffer of this many zero bytes.
    pub fn zeroed_buffer(&self, size: usize) -> Result<Buffer> {
        if isize::try_from(size).is_err() {
            return Err(Error::new(ErrorKind::OutOfMemory, format!("no device has room for {size} bytes")));
        }
        let memory = match &*self.backend {
            Backend::Vulkan(gpu) => Backend::Vulkan(vulkan::Buffer::zeroed(gpu, size)?),
            Backend::OpenCl(context) => Backend::OpenCl(opencl::Buffer::zeroed(context, size)?),
        };
        Ok(Buffer { device: self.clone(), size, element: None, memory: memory.into() })
    }
}

impl Buffer {
    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Copies the whole buffer to the host.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let mut elements = zeroed_elements(self.size)?;
        self.read_into(0, &mut elements)?;
        Ok(elements)
    }

    /// Fills `elements` from the bytes that start at `offset`.
    pub fn read_into<T: Pod>(&self, offset: usize, elements: &mut [T]) -> Result<()> {
        self.check_range(offset, size_of_val(elements))?;
        match &*self.memory {
            _ if size_of_val(elements) == 0 => Ok(()),
            Backend::Vulkan(buffer) => buffer.read(offset, bytemuck::cast_slice_mut(elements)),
            Backend::OpenCl(buffer) => buffer.read(offset, bytemuck::cast_slice_mut(elements)),
        }
    }

    /// Copies `elements` to the bytes that start at `offset`.
    pub fn write<T: Pod>(&self, offset: usize, elements: &[T]) -> Result<()> {
        self.check_range(offset, size_of_val(elements))?;
        match &*self.memory {
            _ if size_of_val(elements) == 0 => Ok(()),
            Backend::Vulkan(buffer) => buffer.write(offset, bytemuck::cast_slice(elements)),
            Backend::OpenCl(buffer) => buffer.write(offset, bytemuck::cast_slice(elements)),
        }
    }

    /// The pointer to its first byte, for the host to store where a kernel will read it. It holds while the buffer lives.
    ///
    /// On Vulkan the module must be compiled with [`Feature::PhysicalStorageBuffer`](spv_infer_options::Feature), and on OpenCL the
    /// device must have shared virtual memory.
    pub fn address(&self) -> Result<u64> {
        match &*self.memory {
            Backend::Vulkan(buffer) => buffer.address(),
            Backend::OpenCl(buffer) => buffer.address(),
        }
    }

    pub(super) fn device(&self) -> &Device {
        &self.device
    }

    pub(super) fn check_range(&self, offset: usize, length: usize) -> Result<()> {
        let end = offset.saturating_add(length);
        if end > self.size {
            return Err(Error::invalid(format!("byte {end} is past the end of a buffer of {} bytes", self.size)));
        }
        Ok(())
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Buffer").field("size", &self.size).finish_non_exhaustive()
    }
}

fn number_of<T: Pod>() -> Option<Number> {
    let is_float = [TypeId::of::<f32>(), TypeId::of::<f64>()].contains(&TypeId::of::<T>());
    let is_signed = [TypeId::of::<i16>(), TypeId::of::<i32>(), TypeId::of::<i64>()].contains(&TypeId::of::<T>());
    (is_float || is_signed).then(|| Number::new(is_float, 8 * size_of::<T>() as u32))
}

/// As many elements as take exactly this many bytes.
pub(super) fn zeroed_elements<T: Pod>(bytes: usize) -> Result<Vec<T>> {
    let each = size_of::<T>();
    if each == 0 || !bytes.is_multiple_of(each) {
        return Err(Error::invalid(format!("{bytes} bytes are not a whole number of elements of {each} bytes")));
    }
    bytemuck::try_zeroed_vec(bytes / each)
        .map_err(|()| Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {bytes} bytes")))
}

//! Buffers and images on OpenCL. Every transfer blocks, so no pointer to the host's memory outlives its call.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex};

use opencl3::error_codes::{CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_IMAGE_SIZE};
use opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};

use super::{Context, failed};
use crate::launch::three;
use crate::{Error, ErrorKind, ImageFormat, Result, Shape, lock};

pub struct Buffer {
    context: Arc<Context>,
    pub(super) storage: BufferStorage,
}

pub(super) enum BufferStorage {
    /// The address of shared virtual memory, where the device has that. A kernel can get a pointer to any byte of it.
    Shared(usize),
    /// The bindings want it mutable to write to it.
    Object(Mutex<memory::Buffer<u8>>),
}

pub(super) fn pointer(address: usize) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address)
}

impl Buffer {
    pub fn zeroed(context: &Arc<Context>, size: usize) -> Result<Self> {
        // OpenCL has no empty buffer.
        let size = size.max(1);
        let queue = &context.queue;
        let most = context.device.max_mem_alloc_size().map_err(failed("give its limits"))?;
        if size as u64 > most {
            let problem = format!("a buffer of {size} bytes is larger than the {most} that the device allows");
            return Err(Error::new(ErrorKind::OutOfMemory, problem));
        }
        let storage = if context.has_shared_memory() {
            // SAFETY: the context is open, and the buffer keeps it so until the memory is freed.
            let start = unsafe { memory::svm_alloc(context.handle.get(), CL_MEM_READ_WRITE, size, 0) };
            let full = |_| Error::new(ErrorKind::OutOfMemory, format!("the device has no room for {size} bytes"));
            BufferStorage::Shared(start.map_err(full)?.expose_provenance())
        } else {
            // SAFETY: no memory of the host is named.
            let object = unsafe { memory::Buffer::create(&context.handle, CL_MEM_READ_WRITE, size, ptr::null_mut()) };
            BufferStorage::Object(object.map_err(failed("make a buffer"))?.into())
        };
        let buffer = Self { context: context.clone(), storage };
        // SAFETY: the buffer has `size` bytes.
        let filling = unsafe {
            match &buffer.storage {
                BufferStorage::Shared(start) => queue.enqueue_svm_mem_fill(pointer(*start), &[0u8], size, &[]),
                BufferStorage::Object(object) => queue.enqueue_fill_buffer(&mut lock(object), &[0], 0, size, &[]),
            }
        };
        filling.and_then(|event| event.wait()).map_err(failed("clear a buffer"))?;
        Ok(buffer)
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let queue = &self.context.queue;
        // SAFETY: the caller has checked that the range is inside the buffer.
        let copy = unsafe {
            match &self.storage {
                BufferStorage::Shared(start) => {
                    let to = bytes.as_mut_ptr().cast();
                    let from = pointer(start + offset);
                    queue.enqueue_svm_mem_cpy(CL_BLOCKING, to, from, bytes.len(), &[])
                }
                BufferStorage::Object(object) => {
                    queue.enqueue_read_buffer(&lock(object), CL_BLOCKING, offset, bytes, &[])
                }
            }
        };
        copy.map(drop).map_err(failed("read a buffer"))
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let queue = &self.context.queue;
        // SAFETY: the caller has checked that the range is inside the buffer.
        let copy = unsafe {
            match &self.storage {
                BufferStorage::Shared(start) => {
                    let to = pointer(start + offset);
                    let from = bytes.as_ptr().cast();
                    queue.enqueue_svm_mem_cpy(CL_BLOCKING, to, from, bytes.len(), &[])
                }
                BufferStorage::Object(object) => {
                    queue.enqueue_write_buffer(&mut lock(object), CL_BLOCKING, offset, bytes, &[])
                }
            }
        };
        // A blocking write may return as soon as it has taken the bytes, and the buffer may be freed next.
        copy.and_then(|event| event.wait()).map_err(failed("write a buffer"))
    }

    pub fn address(&self) -> Result<u64> {
        let BufferStorage::Shared(start) = self.storage else {
            return Err(Error::unsupported("the device lacks shared virtual memory, so a buffer has no address")
                .help("pass the buffer as an argument of its own"));
        };
        lock(&self.context.exposed).insert(start);
        Ok(start as u64)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let BufferStorage::Shared(start) = self.storage {
            // A launch holds this lock until it has finished.
            let mut exposed = lock(&self.context.exposed);
            exposed.remove(&start);
            // SAFETY: the memory came from this context, and no command is under way that names it.
            _ = unsafe { memory::svm_free(self.context.handle.get(), pointer(start)) };
        }
    }
}

pub struct Image {
    context: Arc<Context>,
    /// The bindings do not let threads share it.
    image: Mutex<memory::Image>,
    /// The memory of an `image1d_buffer_t`.
    _texels: Option<memory::Buffer<u8>>,
}

impl Image {
    pub fn new(context: &Arc<Context>, format: &ImageFormat, texels: &[u8]) -> Result<Self> {
        let mut flags = CL_MEM_COPY_HOST_PTR;
        let mut from = texels.as_ptr().cast_mut().cast();
        let mut backing = None;
        if format.shape == Shape::Buffer {
            // SAFETY: the driver only reads `texels`, and before it returns.
            let buffer = unsafe { memory::Buffer::create(&context.handle, flags, texels.len(), from) };
            backing = Some(buffer.map_err(failed("make an image's buffer"))?);
            flags = 0;
            from = ptr::null_mut();
        }
        let channels = memory::cl_image_format {
            image_channel_order: format.order as u32,
            image_channel_data_type: format.channel as u32,
        };
        let [image_width, image_height, image_depth] = format.extent();
        let description = memory::cl_image_desc {
            image_type: format.shape as u32,
            image_width,
            image_height,
            image_depth,
            image_array_size: format.layers(),
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: backing.as_ref().map_or(ptr::null_mut(), ClMem::get),
        };
        // SAFETY: the caller has checked that `texels` has the format's size. The driver reads it before it returns.
        let image = unsafe { memory::Image::create(&context.handle, flags, &channels, &description, from) };
        let image = image.map_err(|error| match error.0 {
            CL_IMAGE_FORMAT_NOT_SUPPORTED | CL_INVALID_IMAGE_SIZE => format.refusal(),
            _ => failed("make an image")(error),
        })?;
        Ok(Self { context: context.clone(), image: image.into(), _texels: backing })
    }

    pub fn read(&self, format: &ImageFormat, texels: &mut [u8]) -> Result<()> {
        let origin = [0; 3];
        let region = three(&format.size, 1);
        let to = texels.as_mut_ptr().cast();
        let queue = &self.context.queue;
        let image = lock(&self.image);
        // SAFETY: `texels` has the size of the whole image.
        unsafe { queue.enqueue_read_image(&image, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, to, &[]) }
            .map(drop)
            .map_err(failed("read an image"))
    }

    pub fn write(&self, format: &ImageFormat, texels: &[u8]) -> Result<()> {
        let origin = [0; 3];
        let region = three(&format.size, 1);
        let from = texels.as_ptr().cast_mut().cast();
        let queue = &self.context.queue;
        let image = &mut lock(&self.image);
        // SAFETY: `texels` has the size of the whole image. The driver only reads it, and before it returns.
        unsafe { queue.enqueue_write_image(image, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, from, &[]) }
            .map(drop)
            .map_err(failed("write an image"))
    }

    pub(super) fn handle(&self) -> cl_mem {
        lock(&self.image).get()
    }
}

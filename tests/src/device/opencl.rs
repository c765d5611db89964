//! Launches on PoCL.
#![allow(unsafe_code)] // Every pointer handed to the driver outlives the call, and `Launch::check` vouches for sizes.

use super::launch::three;
use super::{Argument, Image, Launch, Outcome, Shape};
use anyhow::{Context as _, Result, anyhow, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device, get_all_devices};
use opencl3::error_codes::ClError;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{self, Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_mem};
use std::ptr;
use std::time::{Duration, Instant};

const ADDRESS_NONE: u32 = 0x1130;
const FILTER_NEAREST: u32 = 0x1140;

pub struct Driver {
    queue: CommandQueue,
    program: Program,
    context: Context,
    build_time: Duration,
}

/// What must stay alive while the kernel runs.
enum Held {
    Nothing,
    Buffer(Buffer<u8>),
    Image { image: memory::Image, _backing: Option<Buffer<u8>> },
    Sampler { _sampler: memory::Sampler },
}

impl Driver {
    pub fn load(words: &[u32]) -> Result<Self> {
        let devices =
            get_all_devices(CL_DEVICE_TYPE_CPU).context("no OpenCL driver: run scripts/install-test-tools")?;
        let device = Device::new(*devices.first().context("no OpenCL device")?);
        let context = Context::from_device(&device)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        let start = Instant::now();
        let mut program = Program::create_from_il(&context, bytemuck::cast_slice(words))?;
        program.build(context.devices(), "").map_err(|error| {
            anyhow!(
                "the driver refused the module ({error}): {}",
                program.get_build_log(device.id()).unwrap_or_default()
            )
        })?;
        Ok(Self { queue, program, context, build_time: start.elapsed() })
    }

    pub fn run(&self, launch: &Launch) -> Result<Outcome> {
        let kernel = Kernel::create(&self.program, &launch.entry)?;
        let (wanted, given) = (kernel.num_args()? as usize, launch.arguments.len());
        ensure!(wanted == given, "the kernel takes {wanted} arguments, but {given} are given");
        let held = (0..)
            .zip(&launch.arguments)
            .map(|(index, argument)| self.set(&kernel, index, argument).with_context(|| format!("argument {index}")))
            .collect::<Result<Vec<_>>>()?;

        let required = kernel.get_compile_work_group_size(self.context.default_device())?;
        let local = if launch.local.is_empty() && required[0] != 0 { &required } else { &launch.local };
        let or_null = |sizes: &[usize]| if sizes.is_empty() { ptr::null() } else { sizes.as_ptr() };
        let (dimensions, global) = (launch.global.len() as u32, launch.global.as_ptr());
        let (offset, local, mut run_time) = (or_null(&launch.offset), or_null(local), Duration::MAX);
        for _ in 0..=launch.repeats {
            let start = Instant::now();
            unsafe { self.queue.enqueue_nd_range_kernel(kernel.get(), dimensions, offset, global, local, &[]) }?
                .wait()?;
            self.queue.finish()?;
            run_time = run_time.min(start.elapsed());
        }

        let mut arguments = launch.arguments.clone();
        for pair in held.iter().zip(&mut arguments) {
            match pair {
                (Held::Buffer(buffer), Argument::Buffer(bytes)) => {
                    unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }?;
                }
                (Held::Image { image, .. }, Argument::Image(Image { size, texels, .. })) => {
                    let (origin, region, into) = ([0; 3], three(size, 1), texels.as_mut_ptr().cast());
                    let (origin, region) = (origin.as_ptr(), region.as_ptr());
                    unsafe { self.queue.enqueue_read_image(image, CL_BLOCKING, origin, region, 0, 0, into, &[]) }?;
                }
                _ => {}
            }
        }
        Ok(Outcome { arguments, printed: String::new(), build_time: self.build_time, run_time })
    }

    fn set(&self, kernel: &Kernel, index: u32, argument: &Argument) -> Result<Held> {
        Ok(match argument {
            Argument::Buffer(bytes) => {
                let buffer = self.buffer(bytes)?;
                unsafe { kernel.set_arg(index, &buffer.get()) }?;
                Held::Buffer(buffer)
            }
            Argument::Null => {
                unsafe { kernel.set_arg::<cl_mem>(index, &ptr::null_mut()) }?;
                Held::Nothing
            }
            Argument::Value(bytes) => {
                unsafe { set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast()) }.map_err(ClError)?;
                Held::Nothing
            }
            Argument::Local(size) => {
                unsafe { kernel.set_arg_local_buffer(index, *size) }?;
                Held::Nothing
            }
            Argument::Image(image) => {
                let backing = (image.shape == Shape::Buffer).then(|| self.buffer(&image.texels)).transpose()?;
                let image = self.image(image, backing.as_ref())?;
                unsafe { kernel.set_arg(index, &image.get()) }?;
                Held::Image { image, _backing: backing }
            }
            Argument::Sampler(bits) => {
                let addressing = ADDRESS_NONE + bits.addressing() / 2;
                let filter = FILTER_NEAREST + u32::from(bits.is_linear());
                let sampler = memory::Sampler::create(&self.context, bits.is_normalized().into(), addressing, filter)?;
                unsafe { kernel.set_arg(index, &sampler.get()) }?;
                Held::Sampler { _sampler: sampler }
            }
        })
    }

    fn buffer(&self, bytes: &[u8]) -> Result<Buffer<u8>> {
        let from = bytes.as_ptr().cast_mut().cast();
        Ok(unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, bytes.len(), from) }?)
    }

    fn image(&self, image: &Image, backing: Option<&Buffer<u8>>) -> Result<memory::Image> {
        let format = memory::cl_image_format {
            image_channel_order: image.order as u32,
            image_channel_data_type: image.channel as u32,
        };
        let [image_width, image_height, image_depth] = image.extent();
        let description = memory::cl_image_desc {
            image_type: image.shape as u32,
            image_width,
            image_height,
            image_depth,
            image_array_size: image.layers(),
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: backing.map_or(ptr::null_mut(), ClMem::get),
        };
        let (flags, from) = match backing {
            Some(_) => (0, ptr::null_mut()),
            None => (CL_MEM_COPY_HOST_PTR, image.texels.as_ptr().cast_mut().cast()),
        };
        Ok(unsafe { memory::Image::create(&self.context, flags, &format, &description, from) }?)
    }
}

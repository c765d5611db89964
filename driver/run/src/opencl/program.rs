//! Builds a module on OpenCL, and launches its kernels.

use std::any::Any;
use std::ptr;
use std::sync::Arc;
use std::time::Instant;

use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device};
use opencl3::error_codes::CL_INVALID_WORK_GROUP_SIZE;
use opencl3::kernel::{self, Kernel};
use opencl3::memory;
use opencl3::memory::ClMem;
use opencl3::types::cl_mem;

use super::memory::{BufferStorage, pointer};
use super::{Buffer, Context, failed};
use crate::checked_launch::CheckedLaunch;
use crate::launch::{check_local_memory, check_workgroup, three};
use crate::reflection::Reflection;
use crate::{Argument, Error, ErrorKind, Module, Outcome, ParameterKind, Result, lock};

const KERNEL_EXEC_INFO_SVM_POINTERS: u32 = 0x11b6;
/// The other modes follow it, in the order of OpenCL C's bits.
const ADDRESS_NONE: u32 = 0x1130;
const FILTER_NEAREST: u32 = 0x1140;
const FILTER_LINEAR: u32 = 0x1141;

pub struct Program {
    program: opencl3::program::Program,
    context: Arc<Context>,
}

impl Program {
    pub fn load(context: &Arc<Context>, module: &Module) -> Result<Self> {
        let device = context.device;
        let bytes = bytemuck::cast_slice(module.words());
        // Before OpenCL 2.1 only an extension reads SPIR-V, and a driver has no entry for the core function.
        let is_early =
            device.version().is_ok_and(|text| text.starts_with("OpenCL 1.") || text.starts_with("OpenCL 2.0"));
        let create = if is_early {
            opencl3::program::Program::create_from_il_khr
        } else {
            opencl3::program::Program::create_from_il
        };
        let mut program = create(&context.handle, bytes).map_err(failed("read the module"))?;
        let options = build_options(device, module.reflection());
        if let Err(error) = program.build(&[device.id()], options) {
            let log = program.get_build_log(device.id()).unwrap_or_default();
            let problem = format!("the OpenCL driver refused the module: {error}\n{log}");
            return Err(Error::new(ErrorKind::Driver, problem.trim_end()));
        }
        Ok(Self { program, context: context.clone() })
    }

    pub fn launch(&self, call: &CheckedLaunch) -> Result<Outcome> {
        if !call.launch.spec_constants.is_empty() {
            return Err(Error::unsupported("a launch can set specialisation constants only on Vulkan"));
        }
        let kernel = Kernel::create(&self.program, &call.entry.name).map_err(failed("make the kernel"))?;
        // The objects that are made for this launch must outlive it.
        let mut held = Vec::new();
        for index in 0..call.arguments.len() {
            held.extend(self.set_argument(&kernel, call, index).map_err(|error| call.blame(index, error))?);
        }
        self.check_limits(&kernel, call)?;
        // The lock keeps the buffers from being freed while the kernel runs.
        let exposed = lock(&self.context.exposed);
        let pointers: Vec<_> = exposed.iter().copied().map(pointer).collect();
        if !pointers.is_empty() {
            let bytes = size_of_val(&pointers[..]);
            let list = pointers.as_ptr().cast();
            // SAFETY: the list has that many bytes, and each pointer in it is to live shared memory.
            unsafe { kernel::set_kernel_exec_info(kernel.get(), KERNEL_EXEC_INFO_SVM_POINTERS, bytes, list) }
                .map_err(failed("take the buffers' addresses"))?;
        }

        let global = call.launch.global_size();
        let offset = call.launch.global_offset();
        let queue = &self.context.queue;
        let local = call.local.as_ref().map_or(ptr::null(), |local| local.as_ptr());
        let dimensions = call.launch.global.len() as u32;
        let start = Instant::now();
        // SAFETY: every argument is set, and each list has three sizes. The caller vouches for what the kernel does.
        let running = unsafe {
            queue.enqueue_nd_range_kernel(kernel.get(), dimensions, offset.as_ptr(), global.as_ptr(), local, &[])
        };
        let is_uneven = |local: [usize; 3]| (0..3).any(|axis| !global[axis].is_multiple_of(local[axis]));
        let running = running.map_err(|error| match call.local {
            Some(local) if error.0 == CL_INVALID_WORK_GROUP_SIZE && is_uneven(local) => {
                call.launch.uneven_groups(local)
            }
            _ => failed("launch the kernel")(error),
        })?;
        // Only the event tells of a kernel that failed, and only `finish` is sure to flush what it printed.
        running.wait().and_then(|()| queue.finish()).map_err(failed("run the kernel"))?;
        Ok(Outcome { time: start.elapsed(), ..Outcome::default() })
    }

    /// Runs the kernel that copies between a variable and `bytes`, which has the variable's size.
    pub fn copy_variable(&self, name: &str, bytes: &Buffer, index: u32, sets: bool) -> Result<()> {
        let kernel = Kernel::create(&self.program, name).map_err(failed("make the kernel that copies variables"))?;
        self.set_buffer(&kernel, 0, bytes, 0..0)?;
        set_plain(&kernel, 1, &[index])?;
        set_plain(&kernel, 2, &[u32::from(sets)])?;
        let queue = &self.context.queue;
        let one = [1usize];
        // SAFETY: every argument is set, and the kernel touches only the variable and as many bytes of the buffer.
        let running =
            unsafe { queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), one.as_ptr(), one.as_ptr(), &[]) };
        running.and_then(|event| event.wait()).map_err(failed("copy a variable"))
    }

    fn check_limits(&self, kernel: &Kernel, call: &CheckedLaunch) -> Result<()> {
        let device = self.context.device;
        let unknown = failed("give its limits");
        if let Some(local) = call.local {
            let most_along = three(&device.max_work_item_sizes().map_err(&unknown)?, 1);
            check_workgroup(local, most_along, kernel.get_work_group_size(device.id()).map_err(&unknown)?)?;
        }
        let needed = kernel.get_local_mem_size(device.id()).map_err(&unknown)?;
        check_local_memory(needed, device.local_mem_size().map_err(&unknown)?)
    }

    /// Gives the object that it had to make, if any.
    fn set_argument(&self, kernel: &Kernel, call: &CheckedLaunch, index: usize) -> Result<Option<Box<dyn Any>>> {
        let argument = &call.arguments[index];
        let position = index as u32;
        match (argument, &call.parameters[index].kind) {
            (Argument::Buffer(buffer, offset), _) => {
                return self.set_buffer(kernel, position, buffer.memory.opencl(), *offset..buffer.size());
            }
            (Argument::Null, _) => set_plain::<cl_mem>(kernel, position, &[ptr::null_mut()])?,
            (Argument::Local(size), _) => {
                // SAFETY: the parameter is a pointer to local memory.
                unsafe { kernel.set_arg_local_buffer(position, *size) }.map_err(failed("take it"))?;
            }
            (Argument::Image(image), _) => set_plain(kernel, position, &[image.memory.opencl().handle()])?,
            (Argument::Sampler(modes), _) => {
                let addressing = ADDRESS_NONE + modes.addressing as u32 / 2;
                let filter = if modes.linear { FILTER_LINEAR } else { FILTER_NEAREST };
                let sampler =
                    memory::Sampler::create(&self.context.handle, modes.normalized.into(), addressing, filter)
                        .map_err(failed("make a sampler"))?;
                set_plain(kernel, position, &[sampler.get()])?;
                return Ok(Some(Box::new(sampler)));
            }
            (_, ParameterKind::Value { size }) => set_plain(kernel, position, &argument.bytes(*size)?)?,
            _ => unreachable!("an OpenCL kernel has no other parameter that an argument suits"),
        }
        Ok(None)
    }

    fn set_buffer(
        &self,
        kernel: &Kernel,
        position: u32,
        buffer: &Buffer,
        bytes: std::ops::Range<usize>,
    ) -> Result<Option<Box<dyn Any>>> {
        let object = match &buffer.storage {
            BufferStorage::Object(object) => lock(object),
            BufferStorage::Shared(start) => {
                // SAFETY: the parameter is a pointer, and the address is in the buffer or at its end.
                let set = unsafe { kernel.set_arg_svm_pointer(position, pointer(start + bytes.start)) };
                return set.map(|()| None).map_err(failed("take it"));
            }
        };
        if bytes.start == 0 {
            return set_plain(kernel, position, &[object.get()]).map(|()| None);
        }
        let align = self.context.device.mem_base_addr_align().map_err(failed("give its limits"))? as usize / 8;
        if !bytes.start.is_multiple_of(align) || bytes.is_empty() {
            return Err(Error::unsupported(format!("the device cannot point {} bytes into a buffer", bytes.start))
                .help(format!("use a multiple of {align} that is before the buffer's end")));
        }
        // SAFETY: the range is inside the buffer.
        let part =
            unsafe { object.create_sub_buffer(0, bytes.start, bytes.len()) }.map_err(failed("split a buffer"))?;
        set_plain(kernel, position, &[part.get()])?;
        Ok(Some(Box::new(part)))
    }
}

fn set_plain<T>(kernel: &Kernel, position: u32, value: &[T]) -> Result<()> {
    // SAFETY: the driver copies the bytes. They are a live handle where the checked parameter is an object.
    unsafe { kernel::set_kernel_arg(kernel.get(), position, size_of_val(value), value.as_ptr().cast()) }
        .map_err(failed("take it"))
}

/// A library does not carry its reflection, nor does a module from an earlier release. So the option is always given
/// where the device lists it. Intel's CPU driver obeys it without listing it, and one that cannot obey fails the build.
fn build_options(device: Device, reflection: &Reflection) -> &'static str {
    let is_listed = device.single_fp_config().is_ok_and(|bits| bits & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0);
    let is_needed = reflection.build_options.iter().any(|option| option == Reflection::EXACT_DIVISION);
    if is_listed || is_needed { Reflection::EXACT_DIVISION } else { "" }
}

//! Runs kernels on a Vulkan or OpenCL device. It needs no LLVM, and finds drivers at run time. With its cargo feature `run`,
//! the compiler's crate has it as `spv_infer::run`.
//!
//! ```no_run
//! use spv_infer_run::{Argument, Device, Launch, Module};
//!
//! // kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }
//! let module = Module::from_bytes(&std::fs::read("scale.spv")?)?;
//! let device = Device::open(&[&module])?;
//! let kernel = device.load(&module)?.kernel("scale")?;
//! let x = device.buffer(&[1.0f32, 2.0, 3.0, 4.0])?;
//! // SAFETY: each of the four work items touches one of the four elements.
//! unsafe { kernel.launch(&Launch::new([4]), &[Argument::buffer(&x), Argument::value(2.0f32)]) }?;
//! assert_eq!(x.read::<f32>()?, [2.0, 4.0, 6.0, 8.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every call returns when the device has finished. Buffers and images stay in the device's memory until they are
//! dropped, and each object keeps its device open, so they may be dropped in any order.

#![warn(missing_docs)]

// The files here check what the two APIs have in common. `vulkan` and `opencl` take only what has passed those checks.
mod added_arguments;
mod argument;
mod buffer;
mod checked_launch;
mod device;
mod device_kind;
mod error;
mod image;
mod image_checks;
mod image_format;
mod image_uses;
mod launch;
mod module;
mod opencl;
mod parameter;
mod program;
mod sampler;
mod surfaces;
pub mod typed;
mod variables;
mod vulkan;

pub use argument::Argument;
pub use buffer::Buffer;
#[doc(no_inline)]
pub use bytemuck::Pod;
pub use device::{Adapter, Device};
pub use device_kind::DeviceKind;
pub use error::{Error, ErrorKind, Panic};
pub use image::Image;
pub use image_format::{Channel, ImageFormat, Order, Shape};
pub use launch::{Launch, Outcome};
pub use module::Module;
#[doc(hidden)]
pub use parameter::argument_title;
pub use parameter::{Parameter, ParameterKind};
#[doc(hidden)]
pub use program::check_count;
pub use program::{Kernel, Program};
pub use sampler::{Addressing, Sampler};

pub use spv_infer_options::reflection;

/// What most calls here return.
pub type Result<T> = std::result::Result<T, Error>;

/// One API's form of an object.
enum Backend<V, C> {
    Vulkan(V),
    OpenCl(C),
}

/// A launch has checked that its arguments are on the kernel's device, so each backend meets only its own objects.
impl<V, C> Backend<V, C> {
    fn vulkan(&self) -> &V {
        match self {
            Self::Vulkan(object) => object,
            Self::OpenCl(_) => unreachable!("an OpenCL object reached a Vulkan device"),
        }
    }

    fn opencl(&self) -> &C {
        match self {
            Self::OpenCl(object) => object,
            Self::Vulkan(_) => unreachable!("a Vulkan object reached an OpenCL device"),
        }
    }
}

/// What a mutex guards here is whole between any two calls of a driver, so another thread's panic does it no harm.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

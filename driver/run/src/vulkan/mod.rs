//! The Vulkan backend. It does what an OpenCL driver would: it reads from the reflection where each argument goes.
//!
//! | File | Holds |
//! |---|---|
//! | `adapter`, `features` | the devices, and the features and extensions that a module needs of one |
//! | `gpu` | an open device: its queue, its memory, and the owner of each handle |
//! | `buffer`, `image` | resources in device-local memory, which the host reaches through a staging buffer |
//! | `program` | a loaded module, with the resources that outlast a launch |
//! | `launch` | one launch, from its arguments to its dispatches |
//! | `bind` | the kernel ABI: from a launch's arguments to descriptors, push constants and specialisation constants |
//! | `grid` | a launch's sizes, and the regions that it is split into |
//! | `pipeline` | a pipeline and its descriptor sets, and the dispatch |
//! | `printf` | from the `printf` buffer to text |
#![allow(unsafe_code)]

mod adapter;
mod bind;
mod buffer;
mod features;
mod gpu;
mod grid;
mod identities;
mod image;
mod launch;
mod pipeline;
mod printf;
mod program;

pub use adapter::Adapter;
use ash::vk;
pub use buffer::Buffer;
pub use gpu::Gpu;
pub use image::Image;
pub use program::Program;

use super::{Error, ErrorKind};

/// Makes the error of a failed attempt to do something. `From` would put the bindings' type in the public interface.
fn failed(to: &'static str) -> impl Fn(vk::Result) -> Error {
    move |error| {
        let kind = match error {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => ErrorKind::OutOfMemory,
            _ => ErrorKind::Driver,
        };
        let failure = Error::new(kind, format!("the Vulkan driver failed to {to}: {error:?}"));
        if error == vk::Result::ERROR_DEVICE_LOST {
            return failure.help("a kernel may have reached outside its buffers, or run longer than the system allows");
        }
        failure
    }
}

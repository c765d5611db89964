//! The OpenCL backend. The driver lays out arguments itself, so this is mostly one call for each object.
#![allow(unsafe_code)]

mod context;
mod memory;
mod program;

pub use context::{Adapter, Context};
pub use memory::{Buffer, Image};
use opencl3::error_codes::*;
pub use program::Program;

use super::{Error, ErrorKind};

/// Makes the error of a failed attempt to do something. `From` would put the bindings' type in the public interface.
fn failed<E: Into<ClError>>(to: &'static str) -> impl Fn(E) -> Error {
    move |error| {
        let error = error.into();
        let kind = match error.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => ErrorKind::OutOfMemory,
            _ => ErrorKind::Driver,
        };
        Error::new(kind, format!("the OpenCL driver failed to {to}: {error}"))
    }
}

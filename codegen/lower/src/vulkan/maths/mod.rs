//! `OpenCL.std` on Vulkan, at OpenCL's precision. A function is the hardware's where that is exact or the caller
//! accepts an approximation, a few plain operations where those suffice, and a call to the folder `elementary` otherwise.

mod constant_operands;
mod conversions;
mod elementary;
mod floats;
mod guarantees;
mod integers;
mod library;
mod opaque_floats;
mod special_values;
mod subnormals;
mod vectors;

pub(crate) use conversions::{half_to_float, narrow_to_half_bits};
pub use guarantees::enforce;
pub(crate) use library::Maths;

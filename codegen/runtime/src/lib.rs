//! The libraries that the compiler carries as bitcode, and the one linker that adds their functions to a module.
//!
//! | Folder | Holds | Is linked |
//! |---|---|---|
//! | `c`, `cxx`, `rust` | the heap, and parts of the standard libraries | into a program that leaves them undefined |
//! | `x86` | the instructions of x86 | the same |
//! | `cuda`, `maths` | what PTX and libdevice have beyond C | when a built-in is recognised |
//! | `soft_float` | exact arithmetic on the bits of floats | wherever a pass calls [`soft_float`] |
//! | `elementary` | OpenCL's maths functions, and correctly rounded division and roots | for Vulkan |

mod counts;
mod errno;
mod heap;
mod linker;
mod program;
pub mod soft_float;
#[cfg(test)]
mod tests;

pub use heap::ARENA as HEAP;
pub use linker::{Library, call, call_declared};
pub use program::{GUARD_ACQUIRE, GUARD_RELEASE, REPLACEABLE, STANDARD_STREAMS, link_guards, link_program};

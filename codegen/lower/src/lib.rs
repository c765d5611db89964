//! The passes that replace what a device lacks, and in [`opt`] those that only improve the output.
//!
//! | Module | Takes out | Leaves in its place |
//! |---|---|---|
//! | [`indirect`] | calls through pointers | switches |
//! | [`stack`], [`heap`] | recursion, variadic calls and allocas of run-time size | loops and arrays |
//! | [`panics`] | calls that never return | flags that callers test, and reports to the host |
//! | [`formats`], [`guards`] | C's formats, and the guards of statics | OpenCL's formats, and loops |
//! | [`meetings`] | barriers and warp operations that invocations reach by different paths | uniform ones |
//! | [`host`] | pointers in struct arguments, and variables that the host cannot reach | more arguments, and a kernel |
//! | [`legalise`] | the integers, vectors and accesses that the device lacks | those that it has |
//! | [`vulkan`] | OpenCL's instructions and kernel arguments | Vulkan's instructions and resources |
//! | [`wgsl`] | what WebGPU lacks | what WGSL can say |
//! | [`instances`] | helpers that serve several objects or address spaces | a copy for each |

mod async_copy;
pub mod bounds;
pub mod formats;
pub mod function_pointers;
pub mod guards;
pub mod heap;
pub mod host;
pub mod indirect;
pub mod instances;
pub mod legalise;
pub mod meetings;
pub mod opt;
pub mod panics;
pub mod stack;
mod structs;
pub mod vulkan;
pub mod wgsl;

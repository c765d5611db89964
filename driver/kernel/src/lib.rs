//! Kernels and shaders in stable Rust. `docs/rust.md` is the manual.
//!
//! ```
//! use spv_infer_kernel::{global_id, kernel};
//!
//! #[kernel(workgroup_size = 64)]
//! pub fn saxpy(a: f32, x: &[f32], y: &mut f32) {
//!     *y += a * x[global_id().x];
//! }
//!
//! let mut y = [10.0, 20.0];
//! saxpy::run_on_cpu(y.len(), 2.0, &[1.0, 2.0], &mut y);
//! assert_eq!(y, [12.0, 24.0]);
//! ```
//!
//! With `--cfg spv_device`, which `spv-infer-build` passes, all of this is a layer over the compiler's external names.

#![allow(unsafe_code)]
#![warn(missing_docs)]

#[cfg(not(spv_device))]
pub mod cpu;
#[cfg(spv_device)]
mod device;
#[doc(hidden)]
pub mod entry;
mod size;
mod slot;
mod stage;
pub mod subgroup;
pub mod texture;
mod varyings;
mod workgroup;

#[doc(no_inline)]
pub use bytemuck::Pod;
#[cfg(not(spv_device))]
use cpu as platform;
#[cfg(spv_device)]
use device as platform;
#[cfg(feature = "glam")]
pub use glam;
pub use size::{Size, is_countable};
pub use slot::Slot;
pub use spv_infer_kernel_macros::{Varyings, fragment, kernel, vertex};
pub use stage::*;
pub use texture::{Sampler, Texture, Texture2d};
pub use varyings::Varyings;
pub use workgroup::*;

/// Keeps its items only in a build for a device. The user's crate then need not declare the `cfg`.
#[cfg(spv_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! for_device {
    ($($item:item)*) => { $($item)* };
}

#[cfg(not(spv_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! for_device {
    ($($item:item)*) => {};
}

/// Keeps its items in any other build.
#[cfg(not(spv_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! for_cpu {
    ($($item:item)*) => { $($item)* };
}

#[cfg(spv_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! for_cpu {
    ($($item:item)*) => {};
}

//! What the crates of passes share: the device and the host, the phases of a module, and SPIR-V's instructions in the IR.
//!
//! A [`Target`] is the name that a user gives, such as `vulkan1.3`. It only picks a [`Profile`], which is what passes read.

mod apis;
mod config;
pub mod extensions;
mod host;
pub mod lanes;
pub mod meetings;
pub mod members;
pub mod native;
pub mod panic_sites;
mod phases;
mod profile;
pub mod requests;
mod target;
pub mod testing;

pub use config::{Config, Context, Reserves};
pub use host::Host;
pub use phases::{Imported, Legal, Typed};
pub use profile::{Contraction, Dialect, Floats, MemoryLayout, Profile, Sizes, Subgroups};
pub use requests::Requests;
pub use target::{Api, Target, Version};

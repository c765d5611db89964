//! What to compile for, and the error of a compile. `spv-infer` exports these, and the launcher suits them to a device.

mod error;
mod feature;
mod host;
pub mod names;
mod options;
pub mod profile;
pub mod reflection;

pub use error::Error;
pub use feature::Feature;
pub use host::Host;
pub use options::{Options, Target};
pub use profile::Profile;
use reflection::{Abi, Reflection};

//! Panics: finding them, telling the host of them, and ending the invocation.

pub mod messages;
pub mod returns;
mod rust_locations;
pub mod sites;
pub(crate) mod traps;
pub mod unsupported;

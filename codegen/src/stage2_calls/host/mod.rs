//! The optional parts of the ABI that are the same on both targets.

pub mod panic_sites;
pub mod rust_locations;
pub mod struct_buffers;
pub mod variable_copies;

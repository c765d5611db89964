//! The parts of the ABI that both APIs share.

pub mod struct_buffers;
pub mod variable_copies;

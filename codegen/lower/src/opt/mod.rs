//! The optimiser. Each of these passes only improves the output, and `-O0` leaves them all out.

pub mod dead_stores;
pub mod fences;
pub mod instances;
pub mod narrowing;
mod neighbours;
pub mod runs;
pub mod strides;
pub mod strings;
pub mod trimming;
pub mod unused_heap;
pub mod vectors;

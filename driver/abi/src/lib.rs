//! What a host must know to run a module: the types of the reflection, and how they are read from a module's words.
//!
//! The compiler fills these types, and the launcher reads them. This crate knows neither.

pub mod binary;
mod embedded;
pub mod features;
mod make;
mod model;
mod optional;

pub use embedded::{embed, embedded_json};
pub use model::*;
pub use optional::*;

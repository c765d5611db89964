//! The builder, and the edits that several passes make with it.

pub mod addresses;
pub mod atomics;
mod bits;
mod builder;
pub mod by_value;
mod compact;
mod control_flow;
mod dead_code;
pub mod edges;
mod fold;
pub mod inline;
mod retype;
mod rewrite;
mod signatures;
pub mod slots;
pub mod spill;
pub mod ssa;
pub mod walks;
mod wrappers;

pub use builder::Builder;
pub use retype::TypeMap;
pub use rewrite::Rewrite;
pub use signatures::{ARGUMENT_ATTRIBUTE, Fit, SIGNED_RESULT};

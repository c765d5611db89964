//! Stage 1: replaces the calls that a device cannot make, which are those through pointers and those that never return.

mod attendance;
mod exits;
pub mod indirect;
mod messages;
mod panics;

pub use messages::drop_panic_messages;
pub use panics::return_on_panic;

//! Stage 2: replaces the calls that a device cannot make: those through pointers, those that need a stack, and those
//! that never return. Then it brings the invocations that wait for one another to the same instruction.

pub mod allocas;
pub mod formats;
pub mod guards;
pub mod heap;
pub mod host;
pub mod indirect;
pub mod meetings;
mod messages;
mod panics;
pub mod recursion;
pub mod relaxed;
pub mod spills;
pub mod strings;
mod traps;
pub mod unsupported;
pub mod variadics;

pub use messages::drop_panic_messages;
pub use panics::return_on_panic;

//! What stands in for a call stack, which a device lacks.

pub mod allocas;
pub mod recursion;
pub mod variadics;

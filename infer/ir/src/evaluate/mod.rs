//! The one evaluator of the IR. The builder folds constants with its arithmetic, global constructors run on its machine,
//! and so do the tests of what passes build.

pub mod intrinsics;
mod machine;
mod memory;
pub mod numbers;
mod strings;

pub use machine::{Environment, Machine};
pub use memory::{Contents, Datum, Evaluated, Stuck, stuck};
pub use strings::{bytes_of, constant_string, string_at};

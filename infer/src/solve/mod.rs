//! The solver. Each part is a pure function of the module; only `specialise` and `merge` edit it.

pub(crate) mod adjacency;
pub(crate) mod evidence;
mod locate;
mod merge;
pub(crate) mod pointees;
pub mod regions;
mod specialise;
pub mod storage;

pub use evidence::{Site, gcd};
pub use locate::{Index, Path, Route, first_member, first_members};
pub use merge::merge_instances;
pub use pointees::Pointees;
pub use specialise::{Addressing, specialise};

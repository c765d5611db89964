//! The solver. Each part is a pure function of the module; only `specialise` edits it, beforehand.

pub(crate) mod adjacency;
pub(crate) mod evidence;
mod locate;
pub(crate) mod pointees;
pub mod regions;
mod specialise;
pub mod storage;

pub use evidence::{Site, gcd};
pub use locate::{Index, Path, Route, first_member, first_members};
pub use pointees::Pointees;
pub use specialise::{Addressing, merge_instances, specialise};

//! The graphs of a module and of its functions.

mod calls;
mod census;
mod cfg;
mod components;
mod counters;
mod cycles;
mod dominators;

pub use calls::CallGraph;
pub use census::InstKind;
pub use cfg::Cfg;
pub use components::Components;
pub use counters::{Counter, Induction};
pub use cycles::{Cycles, strong_components};
pub use dominators::{Dominators, PostDominators, positions_in};

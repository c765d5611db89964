//! The names of types.

use cranelift_entity::entity_impl;

/// A type variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "t");

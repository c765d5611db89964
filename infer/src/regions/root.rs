//! The variables of the analysis.

use cranelift_entity::{EntityRef, entity_impl};

/// A variable of the analysis, whose value is a region. Most stand for a root pointer of the module, and the rest for
/// what some bytes of memory hold, or for one of the constants below.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RootId(pub(super) u32);

entity_impl!(RootId, "root");

impl RootId {
    /// `undef`, which points nowhere.
    pub(super) const UNDEFINED: Self = Self(0);
    /// Null, or another constant number.
    pub(super) const NUMBER: Self = Self(1);
    /// Gathers the exposed objects.
    pub(super) const EXPOSED: Self = Self(2);
    /// An address of ours that has been an integer: anywhere in any exposed object.
    pub(super) const ROUND_TRIP: Self = Self(3);
    /// A pointer of which nothing is known: anywhere in any exposed object, or outside the module's objects.
    pub(super) const UNKNOWN: Self = Self(4);
    pub(super) const BUILT_IN_COUNT: usize = 5;

    pub(super) fn is_built_in(self) -> bool {
        self.index() < Self::BUILT_IN_COUNT
    }
}

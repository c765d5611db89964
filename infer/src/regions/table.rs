//! The solved regions, of which roots with equal ones share a copy.
//!
//! In a large program most pointers have one of a few large regions. What depends on a region alone should be computed
//! once for each [`RegionId`].

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::Region;
use super::root::RootId;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegionId(u32);
entity_impl!(RegionId, "region");

#[derive(Default)]
pub struct RegionTable {
    /// The built-in roots have the first ones to themselves. Small regions are not worth sharing, and may repeat.
    pub(super) shared: PrimaryMap<RegionId, Region>,
    pub(super) ids: PrimaryMap<RootId, RegionId>,
}

impl RegionTable {
    pub fn id(&self, root: RootId) -> RegionId {
        self.ids[root]
    }

    pub fn root_count(&self) -> usize {
        self.ids.len()
    }

    pub fn values(&self) -> impl Iterator<Item = &Region> {
        self.shared.values()
    }

    /// The answer of `ask` for each region.
    pub fn map<T>(&self, ask: impl FnMut(&Region) -> T) -> PrimaryMap<RegionId, T> {
        self.values().map(ask).collect()
    }
}

impl Index<RootId> for RegionTable {
    type Output = Region;

    #[inline]
    fn index(&self, root: RootId) -> &Region {
        &self.shared[self.ids[root]]
    }
}

impl Index<RegionId> for RegionTable {
    type Output = Region;

    fn index(&self, id: RegionId) -> &Region {
        &self.shared[id]
    }
}

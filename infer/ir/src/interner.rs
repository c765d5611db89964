//! Hash consing: finds an arena's entries by their contents, without a second copy of them.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Each id is kept beside its hash, so that growing never reads the arena, and a miss seldom does.
#[derive(Clone, Debug)]
pub struct Interner<Id>(HashTable<(u32, Id)>);

impl<Id> Default for Interner<Id> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<Id: Copy> Interner<Id> {
    /// The id that was given for this key before, or else `next`, whose entry the caller must then add.
    #[inline]
    pub fn intern(&mut self, key: impl Hash, has_key: impl Fn(Id) -> bool, next: Id) -> Id {
        let hash = FxBuildHasher.hash_one(key) as u32;
        // The table takes a slot from the low bits and a tag from the high ones.
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let entry = self.0.entry(spread(hash), |&(held, id)| held == hash && has_key(id), |&(held, _)| spread(held));
        entry.or_insert((hash, next)).get().1
    }
}

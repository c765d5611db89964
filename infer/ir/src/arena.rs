//! Arenas that count their edits, so that an analysis is computed again only when it is stale.

use std::any::{Any, TypeId};
use std::ops::{Deref, Index, IndexMut};
use std::sync::{Arc, Mutex, MutexGuard};

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

/// A `PrimaryMap` in which each mutable borrow counts as an edit.
#[derive(Clone, Debug)]
pub struct Arena<K: EntityRef, V> {
    entries: PrimaryMap<K, V>,
    version: u64,
    /// The version that each entry's own last edit made, and that of the last edit of all.
    edited_at: SecondaryMap<K, u64>,
    all_edited_at: u64,
}

impl<K: EntityRef, V> Default for Arena<K, V> {
    fn default() -> Self {
        Self { entries: PrimaryMap::new(), version: 0, edited_at: SecondaryMap::new(), all_edited_at: 0 }
    }
}

impl<K: EntityRef, V> Arena<K, V> {
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn is_edited_since(&self, key: K, version: u64) -> bool {
        self.edited_at[key].max(self.all_edited_at) > version
    }

    pub fn push(&mut self, value: V) -> K {
        self.version += 1;
        self.edited_at[self.entries.next_key()] = self.version;
        self.entries.push(value)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.version += 1;
        self.all_edited_at = self.version;
        self.entries.iter_mut()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.iter_mut().map(|(_, value)| value)
    }
}

impl<K: EntityRef, V> Deref for Arena<K, V> {
    type Target = PrimaryMap<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl<'a, K: EntityRef, V> IntoIterator for &'a Arena<K, V> {
    type Item = (K, &'a V);
    type IntoIter = cranelift_entity::Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.iter()
    }
}

impl<K: EntityRef, V> Index<K> for Arena<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        &self.entries[key]
    }
}

impl<K: EntityRef, V> IndexMut<K> for Arena<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        self.version += 1;
        self.edited_at[key] = self.version;
        &mut self.entries[key]
    }
}

type Kept = FxHashMap<TypeId, (u64, Arc<dyn Any + Send + Sync>)>;

/// The latest result of each analysis, by its Rust type, with the version that it was computed from.
#[derive(Debug, Default)]
pub(crate) struct Analyses(Mutex<Kept>);

impl Analyses {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }

    pub fn latest<A: Any + Send + Sync>(&self) -> Option<(u64, Arc<A>)> {
        let (version, result) = self.kept().get(&TypeId::of::<A>())?.clone();
        Some((version, result.downcast().ok()?))
    }

    pub fn keep<A: Any + Send + Sync>(&self, version: u64, result: A) -> Arc<A> {
        let result = Arc::new(result);
        self.kept().insert(TypeId::of::<A>(), (version, result.clone()));
        result
    }

    pub fn forget<A: Any>(&self) {
        self.kept().remove(&TypeId::of::<A>());
    }
}

impl Clone for Analyses {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.kept().clone()))
    }
}

/// `EntitySet` has no `FromIterator`.
pub fn entity_set<K: EntityRef>(members: impl IntoIterator<Item = K>) -> EntitySet<K> {
    let mut set = EntitySet::new();
    set.extend(members);
    set
}

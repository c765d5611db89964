//! Adjacency lists in compressed sparse row form, built by a counting sort: a list of items for each key.

use cranelift_entity::EntityRef;

pub struct Adjacency<K, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    key: std::marker::PhantomData<K>,
}

impl<K: EntityRef, T: Copy> Adjacency<K, T> {
    /// Each list keeps the order of `pairs`.
    pub fn new(keys: usize, pairs: impl DoubleEndedIterator<Item = (K, T)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        for (key, _) in pairs.clone() {
            starts[key.index()] += 1;
        }
        // Each entry is now the end of its list, and moves back to the start as the list is filled from the back.
        for index in 1..=keys {
            starts[index] += starts[index - 1];
        }
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, filler)| vec![filler; starts[keys] as usize]);
        for (key, item) in pairs.rev() {
            starts[key.index()] -= 1;
            items[starts[key.index()] as usize] = item;
        }
        Self { starts, items, key: std::marker::PhantomData }
    }

    #[inline]
    pub fn of(&self, key: K) -> &[T] {
        match self.starts.get(key.index()..key.index() + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}

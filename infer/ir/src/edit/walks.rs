//! The depth-first walk that passes use on blocks, on instructions and on functions.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// The nodes that `starts` lead to, themselves included, in the order of a depth-first walk. The walk neither lists a
/// node that it may not enter, nor goes on from there.
pub fn reachable<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    mut may_enter: impl FnMut(N) -> bool,
    next: impl Fn(N) -> I,
) -> Vec<N> {
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(starts);
    while let Some(node) = pending.pop() {
        if may_enter(node) && seen.insert(node) {
            found.push(node);
            pending.extend(next(node));
        }
    }
    found
}

//! The order in which roots are visited.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::root::RootId;

/// The roots whose constraints may not hold, taken in sweeps.
///
/// Roots are numbered in program order, so a sweep from the lowest up mostly visits each once. A root that the sweep
/// has passed waits for the next. So when thousands of addresses flow back into one root, it passes them on together.
#[derive(Default)]
pub struct Worklist {
    sweep: BinaryHeap<Reverse<RootId>>,
    next_sweep: Vec<Reverse<RootId>>,
    /// The last root that this sweep gave.
    reached: Option<RootId>,
    is_queued: SecondaryMap<RootId, bool>,
}

impl Worklist {
    pub fn push(&mut self, root: RootId) {
        let was_queued = std::mem::replace(&mut self.is_queued[root], true);
        if was_queued || root == RootId::EXPOSED {
            return;
        }
        if self.reached < Some(root) { self.sweep.push(Reverse(root)) } else { self.next_sweep.push(Reverse(root)) }
    }

    pub fn pop(&mut self) -> Option<RootId> {
        if self.sweep.is_empty() {
            self.sweep.extend(self.next_sweep.drain(..));
        }
        self.reached = self.sweep.pop().map(|Reverse(root)| root);
        // The exposed objects wait until last, since they come from all over the module and go all over it.
        let root = self.reached.or(self.is_queued[RootId::EXPOSED].then_some(RootId::EXPOSED))?;
        self.is_queued[root] = false;
        Some(root)
    }
}

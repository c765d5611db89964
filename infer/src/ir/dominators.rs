//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.
//!
//! A block dominates another if every path from the entry to that one goes through it. In `if c { a } else { b }; d`,
//! the block that tests `c` is the parent of all three others, since neither arm is on every path to `d`.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};

use super::{BlockId, Body, Cfg};

/// The dominator tree of a body whose blocks are in reverse postorder.
pub struct Dominators {
    parent: SecondaryMap<BlockId, PackedOption<BlockId>>,
    subtrees: SecondaryMap<BlockId, Subtree>,
}

/// The numbers that a block and those below it get in a preorder walk of the tree. The block's own is `start`.
#[derive(Clone, Copy, Default)]
struct Subtree {
    start: u32,
    end: u32,
}

/// The parent of a block that no path has been found to.
const UNREACHED: usize = usize::MAX;

impl Dominators {
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let parents = immediate_dominators(body, cfg);
        let below_entry = || (1..parents.len()).filter(|&position| parents[position] != UNREACHED);
        // A parent comes before its children, so sizes can be summed backward, and numbers handed out forward.
        let mut sizes = vec![1; parents.len()];
        for position in below_entry().rev() {
            debug_assert!(parents[position] < position, "each block comes after its dominators");
            sizes[parents[position]] += sizes[position];
        }
        let mut tree = Self { parent: SecondaryMap::new(), subtrees: SecondaryMap::new() };
        let mut next_free = vec![1; parents.len()];
        tree.subtrees[body.order[0]] = Subtree { start: 0, end: sizes[0] };
        for position in below_entry() {
            let (block, parent) = (body.order[position], parents[position]);
            let start = next_free[parent];
            next_free[parent] += sizes[position];
            next_free[position] = start + 1;
            tree.subtrees[block] = Subtree { start, end: start + sizes[position] };
            tree.parent[block] = body.order[parent].into();
        }
        tree
    }

    /// The immediate dominator. The entry has none, and nor has a block that cannot be reached.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parent[block].expand()
    }

    /// Every block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let Subtree { start, end } = self.subtrees[above];
        (start..end).contains(&self.subtrees[below].start)
    }
}

/// Each block's parent, with both named by their positions in `body.order`. The entry is its own.
fn immediate_dominators(body: &Body, cfg: &Cfg) -> Vec<usize> {
    let mut positions = SecondaryMap::<BlockId, usize>::with_capacity(body.blocks.len());
    for (position, &block) in body.order.iter().enumerate() {
        positions[block] = position;
    }
    let mut parents = vec![UNREACHED; body.order.len()];
    parents[0] = 0;
    // A block's parent is the nearest common ancestor of its predecessors. One sweep finds it unless a loop has
    // several entries, and one more finds that nothing has changed.
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for (position, &block) in body.order.iter().enumerate().skip(1) {
            // Taking the latest first keeps the climbs short when a long chain of blocks all lead to one.
            let predecessors = cfg.predecessors[block].iter().rev().map(|&from| positions[from]);
            let reached = predecessors.filter(|&from| parents[from] != UNREACHED);
            let parent = reached.reduce(|a, b| common_ancestor(&parents, a, b)).unwrap_or(UNREACHED);
            has_changed |= parents[position] != parent;
            parents[position] = parent;
        }
    }
    parents
}

/// An ancestor comes earlier in the order, so the later of the two is always the one to climb from.
fn common_ancestor(parents: &[usize], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if a > b { a = parents[a] } else { b = parents[b] }
    }
    a
}

//! The dominator and post-dominator trees, by the iterative algorithm of Cooper, Harvey and Kennedy.
//!
//! A block dominates another if every path from the entry to that one goes through it. In `if c { a } else { b }; d`,
//! the block that tests `c` is the parent of all three others, since neither arm is on every path to `d`.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{BlockId, Body, Cfg};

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
        let positions = positions_in(&body.order);
        let predecessors = |position: usize| cfg.predecessors[body.order[position]].iter().map(|&from| positions[from]);
        let parents = immediate_dominators(body.order.len(), predecessors);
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
            let block = body.order[position];
            let parent = parents[position];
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

    /// Whether an edge goes back, in reverse postorder, to a block that does not dominate its source.
    pub fn is_irreducible(&self, body: &Body) -> bool {
        let mut seen = EntitySet::with_capacity(body.blocks.len());
        body.order.iter().any(|&block| {
            seen.insert(block);
            body.successors(block).iter().any(|&next| seen.contains(next) && !self.dominates(next, block))
        })
    }
}

/// A block post-dominates another if every path from that one to a *sink* goes through it. A path ends at the first sink
/// that it comes to, and one that comes to none does not count.
pub struct PostDominators {
    parent: SecondaryMap<BlockId, PackedOption<BlockId>>,
    reaching: EntitySet<BlockId>,
}

impl PostDominators {
    /// No path goes through a block that `is_blocked`.
    pub fn new(
        body: &Body,
        cfg: &Cfg,
        is_sink: impl Fn(BlockId) -> bool,
        is_blocked: impl Fn(BlockId) -> bool,
    ) -> Self {
        let mut reaching = EntitySet::new();
        let mut order = Vec::new();
        let mut path: Vec<(BlockId, usize)> = Vec::new();
        for &sink in body.order.iter().filter(|&&block| is_sink(block)) {
            reaching.insert(sink);
            path.push((sink, 0));
            while let Some((block, visited)) = path.pop() {
                let Some(&from) = cfg.predecessors[block].get(visited) else {
                    order.push(block);
                    continue;
                };
                path.push((block, visited + 1));
                if !is_sink(from) && !is_blocked(from) && reaching.insert(from) {
                    path.push((from, 0));
                }
            }
        }
        order.reverse();

        // Node 0 follows every sink, and so a block's node is one past its position.
        let positions = positions_in(&order);
        let successors = |node: usize| {
            let block = order[node - 1];
            let targets = if is_sink(block) { &[] } else { body.successors(block) };
            let nodes = targets.iter().filter(|&&next| reaching.contains(next)).map(|&next| positions[next] + 1);
            nodes.chain(is_sink(block).then_some(0))
        };
        let parents = immediate_dominators(order.len() + 1, successors);
        let mut parent = SecondaryMap::new();
        for (&block, &node) in order.iter().zip(&parents[1..]) {
            parent[block] = node.checked_sub(1).map(|position| order[position]).into();
        }
        Self { parent, reaching }
    }

    /// The immediate post-dominator. A block whose paths lead to different sinks has none.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parent[block].expand()
    }

    pub fn reaches_sink(&self, block: BlockId) -> bool {
        self.reaching.contains(block)
    }
}

/// Each block's position in `order`.
pub fn positions_in(order: &[BlockId]) -> SecondaryMap<BlockId, usize> {
    let mut positions = SecondaryMap::with_capacity(order.len());
    for (position, &block) in order.iter().enumerate() {
        positions[block] = position;
    }
    positions
}

/// The parent of each of the nodes `0..count`, which are in reverse postorder. The entry is its own.
fn immediate_dominators<I>(count: usize, predecessors: impl Fn(usize) -> I) -> Vec<usize>
where
    I: DoubleEndedIterator<Item = usize>,
{
    let mut parents = vec![UNREACHED; count];
    parents[0] = 0;
    // A block's parent is the nearest common ancestor of its predecessors. One sweep finds it unless a loop has
    // several entries, and one more finds that nothing has changed.
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for position in 1..count {
            // Taking the latest first keeps the climbs short when a long chain of blocks all lead to one.
            let reached = predecessors(position).rev().filter(|&from| parents[from] != UNREACHED);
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

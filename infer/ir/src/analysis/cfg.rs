//! The control-flow graph: each block's predecessors, and the order of the blocks.
//!
//! Blocks are kept in reverse postorder, in which each comes before its successors, except along an edge that closes a
//! cycle. So a pass that walks them in order meets every value before its uses, other than those in phis.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{BlockId, Body, Op};

/// Each block's distinct predecessors, in block order.
pub struct Cfg {
    pub predecessors: SecondaryMap<BlockId, SmallVec<[BlockId; 4]>>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let mut predecessors = SecondaryMap::<_, SmallVec<_>>::with_capacity(body.blocks.len());
        for &block in &body.order {
            for &successor in body.successors(block) {
                // A block's edges to one successor are all added before any other block's.
                if predecessors[successor].last() != Some(&block) {
                    predecessors[successor].push(block);
                }
            }
        }
        Self { predecessors }
    }
}

/// Each block's successors, end to end. To gather them in one sweep takes far fewer cache misses than a search does.
struct Successors {
    starts: Vec<u32>,
    targets: Vec<BlockId>,
}

impl Successors {
    fn of_all(body: &Body) -> Self {
        let mut starts = Vec::with_capacity(body.blocks.len() + 1);
        let mut targets = Vec::with_capacity(2 * body.blocks.len());
        starts.push(0);
        for block in body.blocks.values() {
            targets.extend_from_slice(block.insts.last().map_or(&[], |&last| body[last].op.targets()));
            starts.push(targets.len() as u32);
        }
        Self { starts, targets }
    }

    fn of(&mut self, block: BlockId) -> &mut [BlockId] {
        &mut self.targets[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

impl Body {
    /// Puts the blocks in reverse postorder. Unreachable blocks go, and so do phi entries for edges that are gone.
    pub fn reorder(&mut self) {
        let mut successors = Successors::of_all(self);
        let mut seen = EntitySet::with_capacity(self.blocks.len());
        // Each block on the path, with how many of its successors have been visited.
        let mut stack = vec![(self.order[0], 0)];
        seen.insert(self.order[0]);
        self.order.clear();
        while let Some((block, visited)) = stack.pop() {
            // The last successor is visited first, so that the first comes first in the order.
            let Some(&next) = successors.of(block).iter().rev().nth(visited) else {
                // From here on they are only searched.
                successors.of(block).sort_unstable();
                self.order.push(block);
                continue;
            };
            stack.push((block, visited + 1));
            if seen.insert(next) {
                stack.push((next, 0));
            }
        }
        self.order.reverse();
        self.prune_phis(|from, to| seen.contains(from) && successors.of(from).binary_search(&to).is_ok());
    }

    fn prune_phis(&mut self, mut is_edge: impl FnMut(BlockId, BlockId) -> bool) {
        for &block in &self.order {
            for &id in &self.blocks[block].insts {
                let inst = &mut self.insts[id];
                let Op::Phi(from) = &mut inst.op else { break };
                if from.iter().all(|&from| is_edge(from, block)) {
                    continue;
                }
                let mut kept = from.iter().map(|&from| is_edge(from, block));
                inst.args.retain(|_| kept.next() == Some(true));
                from.retain(|&from| is_edge(from, block));
            }
        }
    }
}

//! The control-flow graph: each block's predecessors, and the order of the blocks.
//!
//! Blocks are kept in reverse postorder, in which each comes before its successors, except along an edge that closes a
//! cycle. So a pass that walks them in order meets every value before its uses, other than those in phis.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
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

impl Body {
    /// Puts the blocks in reverse postorder. Unreachable blocks go, and so do phi entries for edges that are gone.
    pub fn reorder(&mut self) {
        let mut seen = EntitySet::with_capacity(self.blocks.len());
        // Each block on the path, with how many of its successors have been visited.
        let mut stack = vec![(self.order[0], 0)];
        seen.insert(self.order[0]);
        self.order.clear();
        while let Some((block, visited)) = stack.pop() {
            // The last successor is visited first, so that the first comes first in the order.
            let Some(&next) = self.successors(block).iter().rev().nth(visited) else {
                self.order.push(block);
                continue;
            };
            stack.push((block, visited + 1));
            if seen.insert(next) {
                stack.push((next, 0));
            }
        }
        self.order.reverse();
        self.prune_phis();
    }

    fn prune_phis(&mut self) {
        let cfg = Cfg::new(self);
        // While a block is at hand, each of its predecessors is marked with it, so no set has to be cleared.
        let mut enters = SecondaryMap::<BlockId, PackedOption<BlockId>>::with_capacity(self.blocks.len());
        for &block in &self.order {
            for &from in &cfg.predecessors[block] {
                enters[from] = block.into();
            }
            for &id in &self.blocks[block].insts {
                let inst = &mut self.insts[id];
                let Op::Phi(from) = &mut inst.op else { break };
                let mut kept = from.iter().map(|&from| enters[from] == block.into());
                inst.args.retain(|_| kept.next() == Some(true));
                from.retain(|&from| enters[from] == block.into());
            }
        }
    }
}

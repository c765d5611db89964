//! The cycles of a control-flow graph, reducible or not, and Bourdoncle's weak topological order.
//!
//! A *cycle* is a strongly connected component, and its *head* is its first block in reverse postorder. The cycles
//! inside it are those that are left without that head. In the order, each cycle is an unbroken run of blocks that
//! starts with its head, and every edge leads forward or to the head of a cycle that holds both of its ends.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::{BlockId, Body, Components};

pub struct Cycles {
    pub order: Vec<BlockId>,
    /// Outer cycles come before those inside them.
    ranges: Vec<Range<usize>>,
}

impl Cycles {
    /// Of the graph that has only `blocks`, which are in reverse postorder.
    pub fn among(body: &Body, blocks: &[BlockId]) -> Self {
        let mut cycles = Self { order: Vec::new(), ranges: Vec::new() };
        let mut pending = strong_components(body, blocks);
        while let Some(component) = pending.pop() {
            let head = component[0];
            let start = cycles.order.len();
            cycles.order.push(head);
            if component.len() > 1 || body.successors(head).contains(&head) {
                cycles.ranges.push(start..start + component.len());
                pending.extend(strong_components(body, &component[1..]));
            }
        }
        cycles
    }

    /// The blocks of each cycle, its head first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[BlockId]> + Clone {
        self.ranges.iter().map(|range| &self.order[range.clone()])
    }
}

/// The strongly connected components among `blocks`, each before those that lead to it, and each in the order given.
pub fn strong_components(body: &Body, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
    // The search wants nodes that count from 0, so a block's node is its position.
    let nodes: FxHashMap<BlockId, BlockId> = blocks.iter().copied().zip((0..).map(BlockId::new)).collect();
    let successors = |node: BlockId| {
        let targets = body.successors(blocks[node.index()]).iter().rev();
        targets.filter_map(|next| nodes.get(next).copied())
    };
    let in_order = |component: &[BlockId]| {
        let mut nodes = component.to_vec();
        nodes.sort_unstable();
        nodes.into_iter().map(|node| blocks[node.index()]).collect()
    };
    Components::new(blocks.len(), successors).iter().map(in_order).collect()
}

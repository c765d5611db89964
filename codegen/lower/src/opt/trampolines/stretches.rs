//! A *stretch* is a part of a function that has no meeting, and is entered only at its *head*. A function with no meetings is one.
//!
//! Inside a trampoline, invocations that came from different calls would seem to be at one meeting, and those that came from one
//! call might be in different rounds.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::edit::edges::start_block;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::meetings::is_meeting;

pub struct Stretches {
    heads: EntitySet<BlockId>,
    /// The blocks that are in no stretch.
    outside: EntitySet<BlockId>,
}

impl Stretches {
    /// `meeting` holds the functions that lead to a meeting. `None` if the function's shape says who is present at one.
    pub fn divide(module: &mut Module, function: FuncId, meeting: &EntitySet<FuncId>) -> Result<Option<Self>> {
        if module.body(function).blocks.values().any(|block| block.converges_in.is_some()) {
            return Ok(None);
        }
        let b = &mut Builder::new(module, function);
        let entry = b.body.order[0];
        let Body { blocks, insts, .. } = &mut b.body;
        let is_variable = |inst: &Inst| matches!(inst.op, Op::Alloca { .. });
        blocks[entry].insts.sort_by_key(|&id| !is_variable(&insts[id]));

        let mut this = Self { heads: EntitySet::new(), outside: entity_set([entry]) };
        b.rewrite(|b, id| {
            if this.outside.contains(b.block) && !is_variable(&b.body[id]) {
                start_block(b);
                this.heads.insert(b.block);
            }
            if is_meeting(&b.body[id]) || b.body[id].callee().is_some_and(|callee| meeting.contains(callee)) {
                start_block(b);
                this.outside.insert(b.block);
            }
            Ok(Rewrite::Keep)
        })?;
        b.settle();
        let inside = Vec::from_iter(b.body.order.iter().copied().filter(|&block| !this.outside.contains(block)));
        divide_at_joins(&b.body, &inside, &mut this.heads);
        Ok(Some(this))
    }

    pub fn heads(&self) -> Vec<BlockId> {
        self.heads.iter().collect()
    }

    /// `block` now comes just ahead of `head`, which is then reached only from a trampoline.
    pub fn move_head(&mut self, head: BlockId, block: BlockId) {
        self.heads.remove(head);
        self.outside.insert(block);
    }

    pub fn leave_out(&mut self, block: BlockId) {
        self.outside.insert(block);
    }

    /// The blocks from `start` to the end of its stretch, in the function's order.
    pub fn blocks_from(&self, body: &Body, start: BlockId) -> Vec<BlockId> {
        let is_inside = |block| block == start || !self.heads.contains(block) && !self.outside.contains(block);
        let inside = entity_set(reachable([start], is_inside, |block| body.successors(block).iter().copied()));
        body.order.iter().copied().filter(|&block| inside.contains(block)).collect()
    }
}

/// Adds to `heads` each of `blocks` at which the paths from two heads join, and gives the head that leads to each block.
/// Every block but a head comes after one of its predecessors.
pub fn divide_at_joins(
    body: &Body,
    blocks: &[BlockId],
    heads: &mut EntitySet<BlockId>,
) -> SecondaryMap<BlockId, Option<BlockId>> {
    let inside = entity_set(blocks.iter().copied());
    loop {
        let mut head_of = SecondaryMap::<BlockId, Option<BlockId>>::new();
        let mut has_changed = false;
        for &block in blocks {
            if heads.contains(block) {
                head_of[block] = Some(block);
            }
            let head = head_of[block];
            for &next in body.successors(block).iter().filter(|&&next| inside.contains(next)) {
                if head_of[next].is_some_and(|other| Some(other) != head) {
                    has_changed |= heads.insert(next);
                }
                head_of[next] = head_of[next].or(head);
            }
        }
        if !has_changed {
            return head_of;
        }
    }
}

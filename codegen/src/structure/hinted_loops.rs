//! Marks the loops of a kernel that have hints. Only `OpLoopMerge` can carry those, and a kernel has no other use for it.

use cranelift_entity::EntitySet;
use spv_infer_ir::*;

pub fn mark(body: &mut Body) {
    if body.blocks.values().all(|block| block.unrolling.is_none()) {
        return;
    }
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    let mut merges = EntitySet::new();
    for header in body.order.clone() {
        if body.blocks[header].unrolling.is_none() || matches!(body[body.terminator(header)].op, Op::Switch(_)) {
            continue;
        }
        let Some(&latch) = cfg.predecessors[header].iter().find(|&&from| dominators.dominates(header, from)) else {
            continue;
        };
        // Readers find the loop from its header, so the merge block need only be valid: it is no other loop's.
        let is_way_out = |&&block: &&BlockId| block != header && block != latch && !merges.contains(block);
        let mut targets = body.successors(latch).iter().chain(body.successors(header).iter().rev());
        if let Some(&merge) = targets.find(is_way_out) {
            merges.insert(merge);
            body.blocks[header].merge = Some(Merge::Loop { merge, continue_target: latch });
        }
    }
}

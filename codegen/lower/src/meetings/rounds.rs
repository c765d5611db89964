//! Keeps the lanes of a warp in the same round of a loop, where it matters which of them are present.
//!
//! A station serves its earliest site first. So a lane that has finished a round would start the next one ahead of those
//! that are still in it, unless it waits at a site after all of theirs:
//!
//! ```text
//! for (...) { if (c) x = activemask(); }      =>      for (...) { if (c) x = activemask(); wait_for_those_present(); }
//! ```

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::atomics::apply;
use spv_infer_ir::edit::edges::{Cut, gather};
use spv_infer_ir::*;
use spv_infer_targets::meetings::meet;

use super::sites::{MeetingSite, Sites, Wait};
use super::zones::Zone;

/// Adds such a site to each loop of the zone that needs one.
pub fn end_rounds(b: &mut Builder, sites: &mut Sites, zone: &mut Zone) {
    let is_present =
        |sites: &Sites, block: BlockId| sites.at[block].is_some_and(|it| it.wait == Wait::For(Party::Present));
    if !zone.iter().any(|&block| is_present(sites, block)) {
        return;
    }
    let cycles = Cycles::among(&b.body, zone);
    let dominators = Dominators::new(&b.body, &Cfg::new(&b.body));
    let mut back_edges = Vec::new();
    for cycle in cycles.iter() {
        let Some(&last) = cycle.iter().rfind(|&&block| is_present(sites, block)) else { continue };
        let head = cycle[0];
        let latches: Vec<BlockId> = cycle.iter().copied().filter(|&it| b.body.successors(it).contains(&head)).collect();
        let is_in_inner = cycles.iter().any(|inner| inner.len() < cycle.len() && inner.contains(&last));
        if is_in_inner || !latches.iter().all(|&latch| dominators.dominates(last, latch)) {
            back_edges.push((latches, head));
        }
    }
    for (latches, head) in back_edges {
        let gathered = gather(b, &latches, head);
        let block = gather(b, &[gathered], head);
        let landing = gather(b, &[block], head);
        let meeting = b.before_terminator(block, |b| meet(b, Party::Present, Exchange::Nothing, TypeId::VOID, &[]));
        let inst = meeting.as_inst().expect("a meeting is an instruction");
        sites.at[block] = Some(MeetingSite { inst, wait: Wait::For(Party::Present), ends_round: true });
        zone.extend([gathered, block, landing]);
    }
    b.settle();
}

/// The most sites that may still come after each point of a zone, if no loop goes round again. The end of a round counts
/// as one, which comes after the loop's own sites and ahead of those that follow the loop.
pub struct Heights {
    of_block: FxHashMap<BlockId, u32>,
    /// Each loop's head and the sources of its back edges, with their height.
    back_edges: Vec<(BlockId, Vec<BlockId>, u32)>,
}

impl Heights {
    pub fn new(body: &Body, sites: &Sites, zone: &Zone) -> Self {
        let cycles = Cycles::among(body, zone);
        let mut of_block = FxHashMap::default();
        let mut back_edges = Vec::new();
        // Until a loop's head has been reached, its entry is the height of the edges back to it.
        let highest_after = |known: &FxHashMap<BlockId, u32>, block| {
            body.successors(block).iter().filter_map(|next| known.get(next)).copied().max().unwrap_or(0)
        };
        for &block in cycles.order.iter().rev() {
            for cycle in cycles.iter().filter(|cycle| cycle.last() == Some(&block)) {
                let height = 1 + cycle.iter().map(|&inside| highest_after(&of_block, inside)).max().unwrap_or(0);
                let latches = cycle.iter().copied().filter(|&inside| body.successors(inside).contains(&cycle[0]));
                back_edges.push((cycle[0], latches.collect(), height));
                of_block.insert(cycle[0], height);
            }
            of_block.insert(block, highest_after(&of_block, block) + u32::from(sites.at[block].is_some()));
        }
        Self { of_block, back_edges }
    }

    pub fn of_site(&self, block: BlockId) -> u32 {
        self.of_block[&block]
    }
}

pub fn has_subgroup_sites(sites: &Sites, zone: &Zone) -> bool {
    zone.iter().any(|&block| sites.at[block].is_some_and(|site| site.wait == Wait::ForSubgroup))
}

/// What the variable of `mark_back_edges` holds for a lane that has crossed none.
pub const UNMARKED: u32 = i32::MAX as u32;

/// Lanes that meet by count do not wait at the end of a round. Each notes instead, in the variable that this gives, the
/// least height of the back edges that it has crossed. The new blocks join `blocks`.
pub fn mark_back_edges(b: &mut Builder, heights: &Heights, entries: &[Cut], blocks: &mut Vec<BlockId>) -> Value {
    let variable = b.alloca(TypeId::I32);
    let unmarked = b.u32(UNMARKED);
    for entry in entries {
        b.before_terminator(entry.from, |b| b.store(variable, unmarked, 4));
    }
    for &(head, ref latches, height) in &heights.back_edges {
        let block = gather(b, latches, head);
        blocks.push(block);
        b.before_terminator(block, |b| {
            let old = b.load(TypeId::I32, variable, 4);
            let height = b.u32(height);
            let new = apply(b, AtomicOp::UMin, old, &[height]);
            b.store(variable, new, 4);
        });
    }
    variable
}

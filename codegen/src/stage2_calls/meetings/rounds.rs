//! Keeps the lanes of a warp in the same round of a loop, where it matters which of them are present.
//!
//! A station serves its earliest site first. So a lane that has finished a round would start the next one ahead of those
//! that are still in it, unless it waits at a site after all of theirs:
//!
//! ```text
//! for (...) { if (c) x = activemask(); }      =>      for (...) { if (c) x = activemask(); wait_for_those_present(); }
//! ```

use spv_infer_core::ir::*;

use super::sites::{Site, Sites, Wait};
use super::zones::Zone;
use crate::support::edges::gather;
use crate::support::meetings::meet;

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
        sites.at[block] = Some(Site { inst, wait: Wait::For(Party::Present), ends_round: true });
        zone.extend([gathered, block, landing]);
    }
    b.settle();
}

/// The zone's sites, in the order in which a warp that runs in lockstep comes to them. A loop's last ends its round.
pub fn ranked(body: &Body, sites: &Sites, zone: &Zone) -> Vec<BlockId> {
    let cycles = Cycles::among(body, zone);
    let positions = positions_in(&cycles.order);
    let rank = |block: BlockId| {
        let own = cycles
            .iter()
            .rfind(|cycle| cycle.contains(&block))
            .filter(|_| sites.at[block].is_some_and(|it| it.ends_round));
        own.map_or((positions[block], 0), |cycle| (positions[cycle[0]] + cycle.len() - 1, cycle.len()))
    };
    let mut ranked: Vec<BlockId> = zone.iter().copied().filter(|&block| sites.at[block].is_some()).collect();
    ranked.sort_by_cached_key(|&block| rank(block));
    ranked
}

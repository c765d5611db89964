//! Finds the parts of a function in which invocations would not meet as they stand.
//!
//! A *zone* is a set of blocks that a whole group enters together, and may leave together. It starts at a divergent
//! branch that has a meeting in one of its arms.
//!
//! - A *closed* zone ends where that branch's arms join. That is right only if nobody who comes to the join could be
//!   waited for by somebody who is still inside.
//! - An *open* zone takes in all that follows, as far as the boundaries.
//!
//! A closed zone with no meeting splits a loop. In `for (;;) { if (skip()) continue; barrier(); }` it holds the way round
//! that passes the barrier by, which then becomes an inner loop.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

use super::divergence::{Divergence, Variance, between};
use super::segments::{Segment, Segments, is_chosen};
use super::sites::{Sites, Wait};

/// The blocks of a zone, in reverse postorder.
pub type Zone = Vec<BlockId>;

struct ZoneFinder<'a> {
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    sites: &'a Sites,
    joins: &'a PostDominators,
    /// Where lanes may drop out: the post-dominators of the paths to a counted site.
    meeting_joins: Option<&'a PostDominators>,
    /// The blocks from which a counted site can be reached before a boundary.
    before_counted: EntitySet<BlockId>,
    /// The blocks that are in a cycle with a site.
    in_loop_of_sites: EntitySet<BlockId>,
    /// The heads of those cycles.
    heads_of_loops: EntitySet<BlockId>,
    positions: SecondaryMap<BlockId, usize>,
    is_reducible: bool,
}

/// What a divergent branch calls for.
enum ZoneNeed {
    Nothing,
    Closed(Zone),
    Open,
}

pub fn find(
    module: &Module,
    body: &Body,
    sites: &Sites,
    lanes_drop_out: bool,
    variance: impl Fn(InstId) -> Variance,
) -> Vec<Zone> {
    let cfg = Cfg::new(body);
    let joins = joins(body, &cfg, sites);
    let is_boundary = |block| sites.boundaries.contains(block);
    let counted = PostDominators::new(body, &cfg, |block| sites.is_counted(block), is_boundary);
    let meeting_joins = lanes_drop_out.then_some(&counted);
    let divergence = Divergence::new(body, &joins, meeting_joins, variance);
    let cycles = Cycles::among(body, &body.order);
    let loops = cycles.iter().filter(|cycle| cycle.iter().any(|&block| sites.at[block].is_some()));
    let finder = ZoneFinder {
        module,
        body,
        cfg: &cfg,
        sites,
        joins: &joins,
        meeting_joins,
        before_counted: entity_set(body.order.iter().copied().filter(|&block| counted.reaches_sink(block))),
        in_loop_of_sites: entity_set(loops.clone().flatten().copied()),
        heads_of_loops: entity_set(loops.map(|cycle| cycle[0])),
        positions: positions_in(&body.order),
        is_reducible: !Dominators::new(body, &cfg).is_irreducible(body),
    };
    finder.zones(&divergence)
}

/// A site in a loop that never ends counts as an end itself, or nothing before it would have a post-dominator.
fn joins(body: &Body, cfg: &Cfg, sites: &Sites) -> PostDominators {
    let returns = |block| body[body.terminator(block)].op == Op::Return;
    let plain = PostDominators::new(body, cfg, returns, |_| false);
    let is_meeting = |block| sites.at[block].is_some() || sites.boundaries.contains(block);
    let is_endless = |block| is_meeting(block) && !plain.reaches_sink(block);
    if body.order.iter().any(|&block| is_endless(block)) {
        return PostDominators::new(body, cfg, |block| returns(block) || is_endless(block), |_| false);
    }
    plain
}

impl ZoneFinder<'_> {
    fn zones(&self, divergence: &Divergence) -> Vec<Zone> {
        let mut open = EntitySet::new();
        let mut closed = Vec::<Zone>::new();
        let mut in_closed = EntitySet::new();
        for &block in &self.body.order {
            if !divergence.branches_apart(block) || open.contains(block) || in_closed.contains(block) {
                continue;
            }
            match self.need(block) {
                ZoneNeed::Nothing => {}
                ZoneNeed::Closed(zone) => {
                    // A branch at the end of a loop comes after the zones inside that loop.
                    let members: FxHashSet<BlockId> = zone.iter().copied().collect();
                    if zone.iter().any(|&member| in_closed.contains(member)) {
                        closed.retain(|inner| !inner.iter().all(|member| members.contains(member)));
                    }
                    in_closed.extend(members);
                    closed.push(zone);
                }
                ZoneNeed::Open => self.open_from(block, &mut open),
            }
        }
        for (block, site) in self.sites.iter() {
            let args = &self.body[site.inst].args;
            let may_block = match site.wait {
                Wait::For(Party::Named | Party::Arriving | Party::Yield) => true,
                // Lanes that are at one instruction with masks that disagree are not at the same meeting.
                Wait::For(Party::Masked) => divergence.diverges(args[0], block) && is_chosen(self.body, args[0]),
                _ => false,
            };
            if may_block {
                self.open_from(block, &mut open);
            }
        }
        loop {
            self.open_overlapping(&mut closed, &mut open);
            let mut kept = open.clone();
            self.leave_out_shared_tails(&mut kept);
            let zones: Vec<Zone> = closed.iter().cloned().chain(self.connected_parts(&kept)).collect();
            let mut side_entrances = self.side_entrances(&zones, divergence);
            side_entrances.retain(|&branch| !open.contains(branch));
            side_entrances.iter().for_each(|&branch| self.open_from(branch, &mut open));
            if !side_entrances.iter().any(|&branch| open.contains(branch)) {
                return zones;
            }
        }
    }

    /// The divergent branches outside the zones by which only some of a group would come into one, and so to its barriers:
    ///
    /// ```text
    /// if (uniform) { while (x) barrier(); }  else { if (y) return; }  tail();     // the loop's zone takes in `tail`
    /// ```
    fn side_entrances(&self, zones: &[Zone], divergence: &Divergence) -> Vec<BlockId> {
        let has_sites = |zone: &&Zone| zone.iter().any(|&block| self.sites.at[block].is_some());
        let with_sites = entity_set(zones.iter().filter(has_sites).flatten().copied());
        if with_sites.is_empty() || self.meeting_joins.is_some() {
            return Vec::new();
        }
        let inside = entity_set(zones.iter().flatten().copied());
        let branches =
            self.body.order.iter().copied().filter(|&it| divergence.branches_apart(it) && !inside.contains(it));
        branches
            .filter(|&it| between(self.body, self.joins, it).iter().any(|&block| with_sites.contains(block)))
            .collect()
    }

    fn need(&self, branch: BlockId) -> ZoneNeed {
        let joins = match self.meeting_joins {
            Some(joins) if !joins.reaches_sink(branch) => return ZoneNeed::Nothing,
            Some(joins) if joins.parent(branch).is_some() => joins,
            _ => self.joins,
        };
        let mut zone = between(self.body, joins, branch);
        if !zone.contains(&branch) {
            zone.push(branch);
        }
        zone.sort_unstable_by_key(|&block| self.positions[block]);
        let has_sites = zone.iter().any(|&block| self.sites.at[block].is_some());
        let Some(join) = joins.parent(branch) else {
            return if has_sites { ZoneNeed::Open } else { ZoneNeed::Nothing };
        };
        let has_counted = zone.iter().any(|&block| self.sites.is_counted(block));
        let is_native = self.meeting_joins.is_some() && !has_counted;
        if (!has_sites || is_native) && !self.passes_a_site_by(&zone, join) {
            ZoneNeed::Nothing
        } else if zone.iter().any(|&block| self.sites.boundaries.contains(block)) {
            ZoneNeed::Open
        } else if !has_counted || !self.before_counted.contains(join) || self.is_balanced(&zone) {
            ZoneNeed::Closed(zone)
        } else {
            ZoneNeed::Open
        }
    }

    /// Whether invocations could come to `join` in different rounds of a loop that has a site.
    fn passes_a_site_by(&self, zone: &Zone, join: BlockId) -> bool {
        if !self.in_loop_of_sites.contains(join) {
            return false;
        }
        let members: FxHashSet<BlockId> = zone.iter().copied().collect();
        let latches = |header: BlockId| {
            let is_back_edge = move |from: &&BlockId| self.positions[**from] >= self.positions[header];
            self.cfg.predecessors[header].iter().filter(is_back_edge)
        };
        let shares_header = |&header: &BlockId| {
            self.heads_of_loops.contains(header) && latches(header).any(|from| members.contains(from))
        };
        let continues_apart = latches(join).filter(|from| members.contains(from)).count() > 1;
        !self.is_reducible || continues_apart || zone.iter().any(shares_header)
    }

    /// Whether every path through the zone has the same number of meetings, none of which can keep anyone waiting.
    fn is_balanced(&self, zone: &Zone) -> bool {
        let segments = Segments::new(self.body, self.sites, zone);
        let is_simple =
            segments.cycle_start().is_none() && !segments.may_block(self.module, self.body, self.sites, zone);
        let is_left_early = |segment: &Segment| segment.next.is_some() && !segment.exits.is_empty();
        is_simple && !segments.list.iter().any(is_left_early)
    }

    fn open_from(&self, start: BlockId, open: &mut EntitySet<BlockId>) {
        let may_open =
            |block| self.joins.reaches_sink(block) && !self.sites.boundaries.contains(block) && open.insert(block);
        reachable([start], may_open, |block| self.body.successors(block).iter().copied());
    }

    /// Opens each closed zone that shares a block with another zone.
    fn open_overlapping(&self, closed: &mut Vec<Zone>, open: &mut EntitySet<BlockId>) {
        let mut owners = SecondaryMap::<BlockId, u32>::new();
        closed.iter().flatten().for_each(|&block| owners[block] += 1);
        loop {
            let overlaps = |zone: &mut Zone| zone.iter().any(|&block| owners[block] > 1 || open.contains(block));
            let opened: Vec<Zone> = closed.extract_if(.., overlaps).collect();
            if opened.is_empty() {
                return;
            }
            opened.into_iter().flatten().for_each(|block| self.open_from(block, open));
        }
    }

    /// Ends the open zones where paths join that do nothing more, which would otherwise tie their segments together.
    fn leave_out_shared_tails(&self, open: &mut EntitySet<BlockId>) {
        let mut idle = EntitySet::new();
        for &block in self.body.order.iter().rev().filter(|&&block| open.contains(block)) {
            let (_, insts) = self.body.blocks[block].insts.split_last().expect("a block has a terminator");
            let is_pure = |&id: &InstId| !self.body[id].has_effect() && !self.body[id].op.is_access();
            let &[next] = self.body.successors(block) else { continue };
            if insts.iter().all(is_pure) && (idle.contains(next) || self.sites.boundaries.contains(next)) {
                idle.insert(block);
            }
        }
        for &block in self.body.order.iter().filter(|&&block| idle.contains(block)) {
            let predecessors = &self.cfg.predecessors[block];
            if predecessors.len() > 1 || !open.contains(predecessors[0]) {
                open.remove(block);
            }
        }
    }

    fn connected_parts(&self, blocks: &EntitySet<BlockId>) -> Vec<Zone> {
        let mut seen = EntitySet::new();
        let mut parts = Vec::new();
        for &start in &self.body.order {
            let neighbours =
                |block: BlockId| self.body.successors(block).iter().chain(&self.cfg.predecessors[block]).copied();
            let mut part = reachable([start], |block| blocks.contains(block) && seen.insert(block), neighbours);
            part.sort_unstable_by_key(|&block| self.positions[block]);
            parts.extend((!part.is_empty()).then_some(part));
        }
        parts
    }
}

//! Cuts a zone at its meetings, and finds by unification which pieces a group may be in at one time.
//!
//! Blocks with an edge between them and no meeting are in one *segment*. All the sites that end a segment become one
//! *station*, so the blocks that follow those sites are in one segment too. Each segment therefore has at most one that
//! is next, and a zone is a chain, perhaps with a cycle at its end:
//!
//! ```text
//! if (c) { a(); barrier(); b(); }             segment 0: the test, a() and x()
//! else   { x(); barrier(); y(); }             segment 1: b() and y()
//! ```
//!
//! At worst, everything is one segment that follows itself. That is a scheduler, with one barrier, at which each
//! invocation knows where it will go on.

use cranelift_entity::EntitySet;
use ena::unify::InPlaceUnificationTable;
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use super::forms::is_same_form;
use super::sites::{MeetingSite, Sites, Wait};
use super::units::is_never_reached;

#[derive(Default)]
pub struct Segment {
    pub sites: Vec<BlockId>,
    /// The edges that leave the zone, other than those to a block that is never reached.
    pub exits: Vec<(BlockId, BlockId)>,
    /// It has one if it has sites.
    pub next: Option<usize>,
}

pub struct Segments {
    pub list: Vec<Segment>,
    pub of_block: FxHashMap<BlockId, usize>,
}

impl Segments {
    pub fn new(body: &Body, sites: &Sites, zone: &[BlockId]) -> Self {
        let mut table = InPlaceUnificationTable::<Class>::new();
        let classes: FxHashMap<BlockId, Class> = zone.iter().map(|&block| (block, table.new_key(()))).collect();
        let mut next = FxHashMap::<Class, Class>::default();
        let mut pending = Vec::new();
        for &block in zone {
            for &successor in body.successors(block).iter().filter_map(|successor| classes.get(successor)) {
                match sites.at[block] {
                    Some(_) => _ = next.insert(classes[&block], successor),
                    None => pending.push([classes[&block], successor]),
                }
            }
        }
        while let Some(pair) = pending.pop() {
            let [left, right] = pair.map(|class| table.find(class));
            if left != right {
                let followers = [next.remove(&left), next.remove(&right)];
                table.union(left, right);
                next.extend(followers[0].or(followers[1]).map(|follower| (table.find(left), follower)));
                if let [Some(first), Some(second)] = followers {
                    pending.push([first, second]);
                }
            }
        }
        let mut numbers = FxHashMap::default();
        let number_of = |&block: &BlockId| {
            let count = numbers.len();
            (block, *numbers.entry(table.find(classes[&block])).or_insert(count))
        };
        Self::of_numbered(body, sites, zone, zone.iter().map(number_of).collect())
    }

    /// The whole zone as one segment.
    pub fn single(body: &Body, sites: &Sites, zone: &[BlockId]) -> Self {
        Self::of_numbered(body, sites, zone, zone.iter().map(|&block| (block, 0)).collect())
    }

    fn of_numbered(body: &Body, sites: &Sites, zone: &[BlockId], of_block: FxHashMap<BlockId, usize>) -> Self {
        let mut list = Vec::new();
        list.resize_with(of_block.values().max().map_or(0, |last| last + 1), Segment::default);
        for &block in zone {
            let segment = &mut list[of_block[&block]];
            if sites.at[block].is_some() {
                segment.sites.push(block);
                segment.next = Some(of_block[&body.successors(block)[0]]);
            }
            for &target in body.successors(block).iter().filter(|target| !of_block.contains_key(target)) {
                let is_reached = !is_never_reached(body, target);
                if is_reached && !segment.exits.contains(&(block, target)) {
                    segment.exits.push((block, target));
                }
            }
        }
        Self { list, of_block }
    }

    /// The first segment of the cycle, if there is one. A zone is connected, so it has no other.
    pub fn cycle_start(&self) -> Option<usize> {
        let mut is_seen = vec![false; self.list.len()];
        let mut chain = std::iter::successors(Some(0), |&at| self.list[at].next);
        chain.find(|&at| std::mem::replace(&mut is_seen[at], true))
    }

    /// The segments, each ahead of its next. The cycle comes last, and starts at the position that is also given.
    pub fn in_order(&self) -> (Vec<usize>, Option<usize>) {
        let start = self.cycle_start();
        let following = |&at: &usize| self.list[at].next.filter(|&next| Some(next) != start);
        let cycle: Vec<usize> = std::iter::successors(start, following).collect();
        let mut order: Vec<usize> = (0..self.list.len()).filter(|index| !cycle.contains(index)).collect();
        let distance_to_end =
            |index| std::iter::successors(Some(index), following).take_while(|it| !cycle.contains(it)).count();
        order.sort_by_cached_key(|&index| std::cmp::Reverse(distance_to_end(index)));
        let loop_start = start.map(|_| order.len());
        order.extend(cycle);
        (order, loop_start)
    }

    /// Whether an invocation may have to stay at some station while others go on.
    pub fn may_block(&self, module: &Module, body: &Body, sites: &Sites, zone: &[BlockId]) -> bool {
        let cycles = Cycles::among(body, zone);
        let repeated = entity_set(cycles.iter().flatten().flat_map(|&block| &body.blocks[block].insts).copied());
        self.list.iter().any(|segment| {
            let station: Vec<MeetingSite> = segment.sites.iter().filter_map(|&block| sites.at[block]).collect();
            !is_left_at_once(module, body, &station, &repeated)
        })
    }
}

/// Whether everyone's party is complete as soon as all who have not ended are at one of these sites. `repeated` has the
/// instructions that are in a loop of the zone.
fn is_left_at_once(module: &Module, body: &Body, station: &[MeetingSite], repeated: &EntitySet<InstId>) -> bool {
    let Some((first, others)) = station.split_first() else { return true };
    let is_one_form = || others.iter().all(|other| is_same_form(module, body, &body[first.inst], &body[other.inst]));
    // Each lane then has one mask throughout, such as that of its tile.
    let has_one_mask = || {
        let mask = body[first.inst].args[0];
        let is_fixed = !is_chosen(body, mask) && mask.as_inst().is_none_or(|id| !repeated.contains(id));
        is_fixed && others.iter().all(|other| body[other.inst].args[0] == mask)
    };
    let meetings = station.iter().map(|site| &body[site.inst]);
    others.iter().all(|other| other.wait == first.wait)
        && match first.wait {
            Wait::For(Party::Workgroup | Party::Yield) => true,
            Wait::For(Party::Masked) => is_one_form() && (has_one_mask() || masks_agree(module, meetings)),
            Wait::For(Party::Present) => others.is_empty(),
            Wait::For(Party::Named | Party::Arriving) => false,
            Wait::ForSubgroup => is_one_form(),
        }
}

/// Whether a mask may be what an optimiser makes of two calls with different masks.
pub fn is_chosen(body: &Body, mask: Value) -> bool {
    body.definition(mask).is_some_and(|inst| matches!(inst.op, Op::Phi(_) | Op::Select))
}

/// Whether the masks of these meetings are constants, any two of which are equal or have no lane in common.
pub fn masks_agree<'a>(module: &Module, meetings: impl Iterator<Item = &'a Inst>) -> bool {
    let mut distinct = Vec::new();
    for meeting in meetings {
        let Some(mask) = module.as_bits(meeting.args[0]) else { return false };
        if !distinct.contains(&mask) {
            if distinct.iter().any(|other| other & mask != 0) {
                return false;
            }
            distinct.push(mask);
        }
    }
    true
}

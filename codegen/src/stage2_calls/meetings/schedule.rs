//! Leads every path of a zone through its stations.
//!
//! Each edge into the zone, out of a site or out of the zone is *cut*. An invocation notes in its program counter where
//! the edge led, and goes to the station. The next segment starts with a switch on that counter:
//!
//! ```text
//! for (i = 0; i < n; i++) {           for (pc = START;;) {
//!     a();                                if (pc == AFTER) { b(); i++; }
//!     barrier();              =>          if (pc != DONE) { if (i < n) { a(); pc = AFTER; } else pc = DONE; }
//!     b();                                if (!barrier_and_any(pc != DONE)) break;
//! }                                   }
//! ```
//!
//! No code is copied, and a loop without a meeting stays as it is.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Op as Opcode};
use spv_infer_core::ir::*;

use super::segments::Segments;
use super::sites::{Sites, Wait};
use super::station::{Head, Station, Stop, prepend_phi};
use super::zones::Zone;
use super::{forms, release, rounds};
use crate::stage1_builtins::cuda::block;
use crate::stage1_builtins::cuda::warps::{Members, Warp};
use crate::stage1_builtins::opencl::barriers::scope_operand;
use crate::support::edges::{gather, retarget};
use crate::support::meetings::meet;
use crate::support::native::effect;
use crate::support::ssa::{self, OldGraph};
use crate::target::Dialect;

/// An edge between two blocks of its own. `from` ends in a jump, and `to` has no phis.
#[derive(Clone, Copy)]
struct Cut {
    from: BlockId,
    to: BlockId,
    /// The program counter of an invocation that is on this edge.
    number: u32,
}

/// A segment, with the cuts that lead into it and out of it.
#[derive(Default)]
struct Part {
    entries: Vec<Cut>,
    /// In the order of their ranks.
    sites: Vec<Cut>,
    exits: Vec<Cut>,
    next: Option<usize>,
    /// Whether an invocation that is leaving the zone, or has to stay at a station, may pass it by.
    is_bypassed: bool,
}

struct Plan {
    parts: Vec<Part>,
    /// The program counters below this are those of sites.
    site_count: u32,
    may_block: bool,
    /// The part whose station asks whether anybody is left, if the zone has a cycle that ever ends.
    polled: Option<usize>,
}

/// `group` is who attends the stations.
pub fn schedule(b: &mut Builder, sites: &mut Sites, mut zones: Vec<Zone>, group: Scope, warp: &Warp) {
    for zone in &mut zones {
        add_landings(&b.body, sites, zone);
        rounds::end_rounds(b, sites, zone);
    }
    let positions = positions_in(&b.body.order);
    zones.iter_mut().for_each(|zone| zone.sort_unstable_by_key(|&block| positions[block]));
    // One zone's exit may be another's entry, so the entries get their blocks first.
    let cfg = Cfg::new(&b.body);
    let entries: Vec<_> = zones.iter().map(|zone| split_entries(b, &cfg, zone)).collect();
    let plans: Vec<Plan> =
        zones.iter().zip(entries).map(|(zone, entries)| Plan::new(b, sites, zone, entries)).collect();
    b.settle();
    let mut old = OldGraph::of(&b.body);
    for plan in &plans {
        Wiring::new(b, plan, group, warp).run(b, sites, &mut old);
    }
    ssa::repair(b, &old);
    b.body.remove_dead_code();
}

/// A site that nothing follows but an endless loop still has its landing.
fn add_landings(body: &Body, sites: &Sites, zone: &mut Zone) {
    let members: FxHashSet<BlockId> = zone.iter().copied().collect();
    let landings = zone.iter().filter(|&&block| sites.at[block].is_some()).map(|&site| body.successors(site)[0]);
    zone.extend(landings.filter(|landing| !members.contains(landing)).collect::<Vec<_>>());
}

/// Gives the two ends of the new edge that stands for all of those from `sources` to `target`.
fn split(b: &mut Builder, sources: &[BlockId], target: BlockId) -> [BlockId; 2] {
    let from = gather(b, sources, target);
    [from, gather(b, &[from], target)]
}

fn split_entries(b: &mut Builder, cfg: &Cfg, zone: &Zone) -> Vec<[BlockId; 2]> {
    let members: FxHashSet<BlockId> = zone.iter().copied().collect();
    let entry_of = |&block: &BlockId| {
        let outside: Vec<BlockId> =
            cfg.predecessors[block].iter().copied().filter(|it| !members.contains(it)).collect();
        (!outside.is_empty()).then(|| split(b, &outside, block))
    };
    zone.iter().filter_map(entry_of).collect()
}

impl Plan {
    fn new(b: &mut Builder, sites: &Sites, zone: &Zone, entries: Vec<[BlockId; 2]>) -> Self {
        let mut segments = Segments::new(&b.body, sites, zone);
        let may_block = segments.may_block(b, &b.body, sites, zone);
        if may_block {
            segments = Segments::single(&b.body, sites, zone);
        }
        let mut parts: Vec<Part> = segments.list.iter().map(|it| Part { next: it.next, ..Part::default() }).collect();
        let mut numbers = 0..;
        let mut number = || numbers.next().expect("the range has no end");
        for from in rounds::ranked(&b.body, sites, zone) {
            let to = b.body.successors(from)[0];
            parts[segments.of_block[&from]].sites.push(Cut { from, to, number: number() });
        }
        let site_count = parts.iter().map(|part| part.sites.len() as u32).sum();
        for [from, to] in entries {
            let start = b.body.successors(to)[0];
            parts[segments.of_block[&start]].entries.push(Cut { from, to, number: number() });
        }
        // Exits that bring their target no values share one number.
        let mut shared = SecondaryMap::<BlockId, Option<Cut>>::new();
        for (part, segment) in parts.iter_mut().zip(&segments.list) {
            let mut edges = segment.exits.clone();
            edges.sort_by_key(|&(_, target)| target);
            for edges in edges.chunk_by(|left, right| left.1 == right.1) {
                let target = edges[0].1;
                let sources: Vec<BlockId> = edges.iter().map(|&(source, _)| source).collect();
                let [from, to] = split(b, &sources, target);
                let cut = shared[target].map_or_else(|| Cut { from, to, number: number() }, |it| Cut { from, ..it });
                retarget(&mut b.body, from, to, cut.to);
                shared[target] = b.body.phis(target).next().is_none().then_some(cut);
                part.exits.push(cut);
            }
        }
        for start in 0..parts.len() {
            let mut next = parts[start].next.filter(|_| may_block || !parts[start].exits.is_empty());
            while let Some(at) = next.filter(|&at| !parts[at].is_bypassed) {
                parts[at].is_bypassed = true;
                next = parts[at].next;
            }
        }
        // An invocation that leaves makes idle rounds until the poll, so that is best placed just after an exit.
        let cycle = std::iter::successors(segments.cycle_start(), |&at| parts[at].next).take(parts.len());
        let has_exits = parts.iter().any(|part| !part.exits.is_empty());
        let polled = cycle.min_by_key(|&at| parts[at].exits.is_empty()).filter(|_| has_exits || may_block);
        Self { parts, site_count, may_block, polled }
    }
}

/// The start of a part, before its switch.
struct Start {
    block: BlockId,
    /// A phi: where the invocation goes on.
    selector: Value,
    /// The cuts that it may be on.
    cuts: Vec<Cut>,
}

struct Wiring<'a> {
    plan: &'a Plan,
    group: Scope,
    warp: &'a Warp,
    starts: Vec<Start>,
    /// For each start, the blocks that lead there so far.
    sources: Vec<Vec<BlockId>>,
    /// Each phi of a start that holds a meeting's result, and is undefined on any edge that it does not list.
    results: Vec<(usize, Value)>,
}

impl<'a> Wiring<'a> {
    fn new(b: &mut Builder, plan: &'a Plan, group: Scope, warp: &'a Warp) -> Self {
        let mut starts = Vec::new();
        for (index, part) in plan.parts.iter().enumerate() {
            let block = b.new_block();
            let mut incoming = Vec::new();
            for entry in &part.entries {
                retarget(&mut b.body, entry.from, entry.to, block);
                incoming.push((entry.from, b.u32(entry.number)));
            }
            let earlier = plan.parts.iter().filter(|earlier| earlier.next == Some(index));
            let cuts = earlier.flat_map(|earlier| &earlier.sites).chain(&part.entries).copied().collect();
            starts.push(Start { block, selector: prepend_phi(b, block, TypeId::I32, &incoming), cuts });
        }
        let sources = plan.parts.iter().map(|part| part.entries.iter().map(|it| it.from).collect()).collect();
        Self { plan, group, warp, starts, sources, results: Vec::new() }
    }

    fn run(mut self, b: &mut Builder, sites: &Sites, old: &mut OldGraph) {
        for index in 0..self.plan.parts.len() {
            self.wire(b, index, sites, old);
        }
        for &(index, phi) in &self.results {
            let Some(Inst { op: Op::Phi(listed), ty, .. }) = b.body.definition(phi).cloned() else {
                unreachable!("it is a phi")
            };
            let undefined = b.undef(ty);
            for &source in self.sources[index].iter().filter(|source| !listed.contains(source)) {
                b.body.add_incoming(phi, source, undefined);
            }
        }
    }

    fn exits(&self) -> Vec<Cut> {
        let mut exits: Vec<Cut> = self.plan.parts.iter().flat_map(|part| &part.exits).copied().collect();
        exits.sort_by_key(|exit| exit.number);
        exits.dedup_by_key(|exit| exit.number);
        exits
    }

    fn wire(&mut self, b: &mut Builder, index: usize, sites: &Sites, old: &mut OldGraph) {
        let part = &self.plan.parts[index];
        let join = b.new_block();
        let bypass = part.is_bypassed.then(|| self.bypass(b, join, old));
        let start = &self.starts[index];
        b.block = start.block;
        let selector = self.disguise(b, start.selector);
        dispatch(b, selector, &start.cuts, bypass);

        let stops: Vec<Stop> = part.sites.iter().map(|cut| take_meeting(b, sites, cut.from)).collect();
        let mut incoming = Vec::new();
        for cut in part.sites.iter().chain(&part.exits) {
            retarget(&mut b.body, cut.from, cut.to, join);
            incoming.push((cut.from, b.u32(cut.number)));
        }
        let entries = part.entries.iter().map(|entry| entry.from).collect();
        let head = self.plan.may_block.then_some(Head { block: start.block, entries });
        let exits = part.exits.iter().map(|exit| exit.from).collect();
        let mut station = Station { stops: &stops, join, exits, bypass, head, carried: Vec::new() };
        // One that has to stay selects the bypass, so its counter is kept apart.
        let unset = b.undef(TypeId::I32);
        let kept = if self.plan.may_block { station.state(b, unset) } else { start.selector };
        incoming.extend(bypass.map(|bypass| (bypass, kept)));
        let counter = prepend_phi(b, join, TypeId::I32, &incoming);
        station.carried.extend(self.plan.may_block.then_some((kept, counter)));

        b.block = join;
        let Some(next) = part.next else { return dispatch(b, counter, &self.exits(), None) };
        let counter = self.disguise(b, counter);
        let (selector, results) = self.hold(b, index, &mut station, counter);
        let end = b.block;
        b.jump(self.starts[next].block);
        self.sources[next].push(end);
        for &(phi, value) in station.carried.iter().chain(&[(self.starts[next].selector, selector)]) {
            b.body.add_incoming(phi, end, value);
        }
        self.deliver(b, index, end, sites, &results);
    }

    /// Adds a zero that an OpenCL driver's optimiser cannot see to be one. Intel's would otherwise thread the known
    /// counters through the station, and so copy its barrier again.
    fn disguise(&self, b: &mut Builder, counter: Value) -> Value {
        if self.warp.profile.dialect() == Dialect::Shader {
            return counter;
        }
        let axes = block::load(b, &self.warp.profile, BuiltIn::WorkDim);
        let zero = b.binary_imm(BinOp::AShr, axes, 2);
        b.binary(BinOp::Add, counter, zero)
    }

    /// A block that leads straight to `join`. Those who take it need only the values that the cuts ahead of them do.
    fn bypass(&self, b: &mut Builder, join: BlockId, old: &mut OldGraph) -> BlockId {
        let block = b.new_block();
        b.block = block;
        b.jump(join);
        old.blocks.insert(block);
        let waits = self.plan.parts.iter().flat_map(|part| &part.sites).filter(|_| self.plan.may_block);
        for cut in self.exits().iter().chain(waits) {
            old.cfg.predecessors[cut.to].push(block);
        }
        block
    }

    /// Emits the station. Gives the next selector, and each site's result.
    fn hold(&self, b: &mut Builder, index: usize, station: &mut Station, counter: Value) -> (Value, Vec<Value>) {
        b.origin = station.stops[0].meeting.origin;
        let is_live = b.icmp_imm(IntPredicate::Ult, counter, self.plan.site_count.into());
        let is_polled = self.plan.polled == Some(index);
        if is_polled {
            let goes_on = self.is_anybody_left(b, station, is_live);
            let onward = b.new_block();
            let after = b.new_block();
            b.branch(goes_on, onward, after);
            b.block = after;
            dispatch(b, counter, &self.exits(), None);
            b.block = onward;
        }
        let released = match self.plan.may_block {
            true => release::is_released(b, station, self.warp, counter, is_live),
            false => b.bool(true),
        };
        let results = forms::hold(b, station, released, is_polled && self.group == Scope::Workgroup);
        let nowhere = b.u32(u32::MAX);
        (b.select(released, counter, nowhere), results)
    }

    fn is_anybody_left(&self, b: &mut Builder, station: &Station, is_live: Value) -> Value {
        if self.group == Scope::Workgroup {
            meet(b, Party::Workgroup, Exchange::Poll, TypeId::BOOL, &[is_live])
        } else if station.has(|wait| wait == Wait::ForSubgroup) {
            let scope = scope_operand(b, Scope::Subgroup);
            effect(b, Opcode::GroupAny, TypeId::BOOL, &[scope, is_live])
        } else {
            let live = self.warp.ballot(b, Members::Present, is_live);
            b.icmp_imm(IntPredicate::Ne, live, 0)
        }
    }

    /// Each site's instruction becomes a copy of its result, after its cut. So a later round does not overwrite it.
    fn deliver(&mut self, b: &mut Builder, index: usize, end: BlockId, sites: &Sites, results: &[Value]) {
        let part = &self.plan.parts[index];
        let next = part.next.expect("a part with sites has a next");
        let start = self.starts[next].block;
        for (cut, &result) in part.sites.iter().zip(results) {
            let id = sites.at[cut.from].expect("the cut is a site's").inst;
            if b.body[id].ty != TypeId::VOID {
                let phi = prepend_phi(b, start, b.body[id].ty, &[(end, result)]);
                self.results.push((next, phi));
                let copy = &mut b.body[id];
                copy.op = Op::Phi([start].into());
                copy.args = Args::from_slice(&[phi]);
                copy.flags = Flags::NONE;
                copy.decorations.clear();
                b.body.blocks[cut.to].insts.insert(0, id);
            }
        }
    }
}

fn take_meeting(b: &mut Builder, sites: &Sites, block: BlockId) -> Stop {
    let site = sites.at[block].expect("the block is a site");
    b.body.blocks[block].insts.retain(|&id| id != site.inst);
    Stop { block, meeting: b.body[site.inst].clone(), wait: site.wait, ends_round: site.ends_round }
}

/// Ends the current block by going on along the cut that has this number, or else to `otherwise`.
fn dispatch(b: &mut Builder, number: Value, cuts: &[Cut], otherwise: Option<BlockId>) {
    let mut cases: Vec<(Value, BlockId)> = cuts.iter().map(|cut| (b.u32(cut.number), cut.to)).collect();
    match (otherwise.or_else(|| Some(cases.pop()?.1)), &cases[..]) {
        (None, _) => _ = b.emit(Op::Unreachable, TypeId::VOID, &[]),
        (Some(only), []) => b.jump(only),
        (Some(otherwise), &[(wanted, target)]) => {
            let is_wanted = b.icmp(IntPredicate::Eq, number, wanted);
            b.branch(is_wanted, target, otherwise);
        }
        (Some(otherwise), _) => b.switch(number, otherwise, &cases),
    }
}

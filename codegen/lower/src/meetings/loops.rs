//! Emits the loop at the end of a zone's row, which goes round until every invocation has left the zone.

use spirv::{BuiltIn, Op as Opcode};
use spv_infer_front::cuda::block;
use spv_infer_front::cuda::warps::Members;
use spv_infer_front::opencl::barriers::scope_operand;
use spv_infer_ir::edit::edges::start_block;
use spv_infer_ir::edit::ssa::OldGraph;
use spv_infer_ir::*;
use spv_infer_targets::Profile;
use spv_infer_targets::meetings::meet;
use spv_infer_targets::native::effect;

use super::row::{Arrivals, Convergence, RowEmitter, RowPart};
use super::sites::Wait;
use super::{forms, release};

/// A loop that is being emitted.
struct Loop {
    header: BlockId,
    after: BlockId,
    /// The header's phis: the loop's own state, and then the results of the last station.
    phis: Vec<Value>,
}

impl Loop {
    /// The builder goes on in the header.
    fn open(b: &mut Builder, state: &[Value], last: &RowPart) -> Self {
        let before = b.block;
        start_block(b);
        let header = b.block;
        let mut phis: Vec<Value> = state.iter().map(|&value| b.phi(b.ty(value), &[(before, value)])).collect();
        for stop in last.stops.iter().filter(|stop| stop.meeting.ty != TypeId::VOID) {
            let undefined = b.undef(stop.meeting.ty);
            let phi = b.phi(stop.meeting.ty, &[(before, undefined)]);
            stop.set_result(b, phi);
            phis.push(phi);
        }
        Self { header, after: b.new_block(), phis }
    }

    /// Leaves the loop unless some invocation `is_live`. Gives whether that took a barrier.
    fn poll(&self, b: &mut Builder, convergence: Convergence, part: &RowPart, is_live: Value) -> bool {
        b.origin = part.stops[0].meeting.origin;
        let goes_on = if convergence.group == Scope::Workgroup {
            meet(b, Party::Workgroup, Exchange::Poll, TypeId::BOOL, &[is_live])
        } else if part.stops.iter().any(|stop| stop.wait == Wait::ForSubgroup) {
            let scope = scope_operand(b, Scope::Subgroup);
            effect(b, Opcode::GroupAny, TypeId::BOOL, &[scope, is_live])
        } else {
            let live = convergence.warp.ballot(b, Members::Present, is_live);
            b.icmp_imm(IntPredicate::Ne, live, 0)
        };
        let onward = b.new_block();
        b.branch(goes_on, onward, self.after);
        b.block = onward;
        convergence.group == Scope::Workgroup
    }

    /// The builder goes on after the loop. Only the values that are needed after one of the `pauses` go round.
    fn close(self, b: &mut Builder, state: &[Value], results: &[Value], pauses: &[BlockId], old: &mut OldGraph) {
        // It has a block of its own, which stays outside any zone of the next level.
        start_block(b);
        let latch = b.block;
        b.jump(self.header);
        let results: Vec<Value> = results.iter().copied().filter(|&result| b.ty(result) != TypeId::VOID).collect();
        for (&phi, &value) in self.phis.iter().zip(state.iter().chain(&results)) {
            b.body.add_incoming(phi, latch, value);
        }
        old.blocks.insert(latch);
        pauses.iter().for_each(|&block| old.cfg.predecessors[block].push(latch));
        b.block = self.after;
    }
}

/// Notes that the invocations for which `is_there` holds are about to run `pause`, which has one predecessor.
fn resume(emitter: &mut RowEmitter, old: &OldGraph, pause: BlockId, is_there: Value) {
    let predicate = emitter.predicates.given(is_there);
    emitter.arrive(old.cfg.predecessors[pause][0], pause, predicate);
}

/// For stations that everyone leaves at once. A truth value goes round for each block that an invocation may wait at.
pub fn until_all_have_left(b: &mut Builder, emitter: &mut RowEmitter, parts: &[RowPart], old: &mut OldGraph) {
    let layout = emitter.layout;
    let last = parts.last().expect("the loop has a part");
    let mut pauses = emitter.pauses.clone();
    pauses.retain(|block| emitter.arrivals.contains_key(block) || layout.exits.contains(block));
    pauses.extend(last.stops.iter().map(|stop| b.body.successors(stop.block)[0]));
    pauses.sort_unstable();
    pauses.dedup();
    let take_all = |b: &mut Builder, emitter: &mut RowEmitter| -> Vec<Value> {
        pauses.iter().map(|&block| emitter.take(b, block).value).collect()
    };
    let initial = take_all(b, emitter);
    let round = Loop::open(b, &initial, last);
    pauses.iter().zip(&round.phis).for_each(|(&pause, &phi)| resume(emitter, old, pause, phi));

    // An invocation that leaves makes idle rounds until the poll, so that is best placed just after an exit.
    let polled = parts.iter().position(|part| part.has_exits).unwrap_or(0);
    let mut at_exit = Arrivals::default();
    let mut results = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        emitter.units(b, part);
        let mut is_fenced = false;
        if index == polled {
            let is_here = emitter.station_of(part).is_at(b, |_| true);
            // One that entered the loop at a later part has not got there yet.
            let inside = pauses.iter().filter(|block| !layout.exits.contains(block));
            let coming = inside.filter_map(|block| emitter.arrivals.get(block)).flatten();
            let is_live = coming.fold(is_here, |any, (_, predicate)| b.binary(BinOp::Or, any, predicate.value));
            is_fenced = round.poll(b, emitter.convergence, part, is_live);
            at_exit = emitter.arrivals.clone();
        }
        results = emitter.pass_station(b, part, is_fenced);
        if index + 1 < parts.len() {
            part.deliver(b, &results);
        }
    }
    let next = take_all(b, emitter);
    round.close(b, &next, &results, &pauses, old);
    emitter.arrivals = at_exit;
}

/// Adds a zero that an OpenCL driver's optimiser cannot see to be one. Intel's would otherwise thread the known
/// counters through the station, and so copy its barrier.
fn disguise(b: &mut Builder, profile: &Profile, counter: Value) -> Value {
    if !profile.environment.is_read_back {
        return counter;
    }
    let axes = block::load(b, profile, BuiltIn::WorkDim);
    let zero = b.binary_imm(BinOp::AShr, axes, 2);
    b.binary(BinOp::Add, counter, zero)
}

/// For the one station of a zone in which an invocation may have to stay. A program counter goes round: `2 × n` for one
/// that waits at stop `n`, one more if it has been released, and greater numbers for the entries and the exits.
pub fn until_released(b: &mut Builder, emitter: &mut RowEmitter, part: &RowPart, old: &mut OldGraph) {
    let layout = emitter.layout;
    let at_stops = part.stops.iter().flat_map(|stop| [stop.block, b.body.successors(stop.block)[0]]);
    let others = layout.entries.iter().map(|entry| entry.to).chain(layout.exits.iter().copied());
    let pauses: Vec<BlockId> = at_stops.chain(others).collect();
    let first_other = 2 * part.stops.len();
    let count_others = |b: &mut Builder, emitter: &mut RowEmitter| {
        let first = b.u32(first_other as u32);
        pauses.iter().zip(0..).skip(first_other).fold(first, |other, (&pause, number)| {
            let is_there = emitter.take(b, pause).value;
            b.select_imm(is_there, number, other)
        })
    };
    let resume_from = |b: &mut Builder, emitter: &mut RowEmitter, old: &OldGraph, counter: Value, start: usize| {
        for (&pause, number) in pauses.iter().zip(0..).skip(start) {
            let is_there = b.icmp_imm(IntPredicate::Eq, counter, number);
            resume(emitter, old, pause, is_there);
        }
    };
    let initial = count_others(b, emitter);
    let round = Loop::open(b, &[initial], part);
    let resumed = disguise(b, &emitter.convergence.warp.profile, round.phis[0]);
    resume_from(b, emitter, old, resumed, 0);
    emitter.units(b, part);

    let station = emitter.station_of(part);
    let elsewhere = count_others(b, emitter);
    let stops = station.predicates.iter().zip(0..);
    let counter = stops.fold(elsewhere, |other, (&is_here, position)| b.select_imm(is_here, 2 * position, other));
    let counter = disguise(b, &emitter.convergence.warp.profile, counter);
    let is_live = b.icmp_imm(IntPredicate::Ult, counter, first_other as i64);
    let is_fenced = round.poll(b, emitter.convergence, part, is_live);
    let released = release::is_released(b, &station, emitter.convergence.warp, layout.crossed, is_live);
    let results = forms::hold(b, &station, released, is_fenced);
    let step = b.resize(released, TypeId::I32, false);
    let next = b.binary(BinOp::Add, counter, step);
    round.close(b, &[next], &results, &pauses, old);
    resume_from(b, emitter, old, counter, first_other + layout.entries.len());
}

//! Decides who may leave a station at which invocations wait for different things.
//!
//! | At | An invocation goes on when |
//! |---|---|
//! | a yield | always |
//! | a meeting with a mask | each lane of the mask has ended, or waits with the same mask at the same form |
//! | a meeting of those present | no lane that could go on is at an earlier site, which is how hardware rejoins a warp |
//! | an operation of a subgroup | the lanes that are furthest behind wait at that form |
//! | a named barrier | `named` says so |
//!
//! A mask that names a lane which never comes is undefined, and yet common. Rather than hang, a warp in which nobody
//! else can go on releases the lanes at its earliest site.

use rustc_hash::FxHashMap;
use spirv::{GroupOperation, Op as Opcode, OpenclStd100Op as Std};
use spv_infer_front::cuda::warps::Members::Present;
use spv_infer_front::cuda::warps::Warp;
use spv_infer_front::opencl::barriers::scope_operand;
use spv_infer_front::opencl::maths::extended;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::atomics::apply;
use spv_infer_ir::*;
use spv_infer_targets::native::effect;

use super::forms::form_numbers;
use super::named;
use super::rounds::UNMARKED;
use super::segments::masks_agree;
use super::sites::Wait;
use super::station::{Station, Stop};

/// Added to the rank of a lane that cannot go on. No function has this many sites.
const LAST_RESORT: i64 = 1 << 30;

fn waits_for(party: Party) -> impl Fn(&Stop) -> bool {
    move |stop| stop.wait == Wait::For(party)
}

/// `crossed` is the variable of `rounds::mark_back_edges`, which a station with operations of a subgroup has.
pub fn is_released(b: &mut Builder, station: &Station, warp: &Warp, crossed: Option<Value>, is_live: Value) -> Value {
    let mut reasons = vec![station.is_at(b, waits_for(Party::Yield))];
    if station.has(|wait| matches!(wait, Wait::For(Party::Masked | Party::Present))) {
        reasons.push(in_warp(b, station, warp, is_live));
    }
    if station.has(|wait| matches!(wait, Wait::For(Party::Named | Party::Arriving))) {
        reasons.push(named::is_released(b, station, warp, is_live));
    }
    if let Some(crossed) = crossed {
        let zero = b.u32(0);
        let height = station.value(b, zero, |b, stop| Some(b.u32(stop.height)));
        reasons.push(in_subgroup(b, station, crossed, height, is_live));
    }
    reasons.into_iter().reduce(|any, reason| b.binary(Or, any, reason)).expect("there is a reason")
}

/// The number of the form at which each invocation waits, or -1.
fn form_of(b: &mut Builder, station: &Station) -> Value {
    let mut numbers = form_numbers(b, station.stops).into_iter();
    let none = b.u32(u32::MAX);
    station.value(b, none, |b, _| Some(b.u32(numbers.next()? as u32)))
}

fn in_warp(b: &mut Builder, station: &Station, warp: &Warp, is_live: Value) -> Value {
    let mut order: Vec<&Stop> = station.stops.iter().collect();
    order.sort_by_key(|stop| std::cmp::Reverse(stop.height));
    let ranks: FxHashMap<BlockId, u32> = order.iter().map(|stop| stop.block).zip(0..).collect();
    let zero = b.u32(0);
    let rank = station.value(b, zero, |b, stop| Some(b.u32(ranks[&stop.block])));
    let mut is_complete = b.bool(false);
    let mut key = rank;
    if station.has(|wait| wait == Wait::For(Party::Masked)) {
        let is_masked = station.is_at(b, waits_for(Party::Masked));
        is_complete = is_mask_complete(b, station, warp, is_masked, is_live);
        let is_blocked = b.binary(Xor, is_masked, is_complete);
        let late = b.binary_imm(Add, rank, LAST_RESORT);
        key = b.select(is_blocked, late, rank);
    }
    let is_in_warp = |stop: &Stop| matches!(stop.wait, Wait::For(Party::Masked | Party::Present | Party::Yield));
    let competes = station.is_at(b, is_in_warp);
    let never = b.u32(u32::MAX);
    let key = b.select(competes, key, never);
    let earliest = Present.meet(b, Exchange::Reduce(AtomicOp::UMin), TypeId::I32, &[key]);
    let is_earliest = b.icmp(Eq, key, earliest);
    let has_turn = b.binary(And, is_earliest, competes);
    let released = b.binary(Or, is_complete, has_turn);
    let overtakes = overtakes_spinner(b, station, warp);
    b.binary(Or, released, overtakes)
}

/// A lane that holds a lock must not wait for those that spin on it. But AMD's wavefronts do wait for a loop to end, and
/// HIP's shuffles count on that.
fn overtakes_spinner(b: &mut Builder, station: &Station, warp: &Warp) -> Value {
    let exchanges = |stop: &Stop| waits_for(Party::Present)(stop) && stop.meeting.ty != TypeId::VOID;
    let is_wavefront = b.triple.contains("amd") && station.stops.iter().any(exchanges);
    let may_overtake =
        |stop: &Stop| waits_for(Party::Present)(stop) && !(is_wavefront && (exchanges(stop) || stop.ends_round));
    if !station.stops.iter().any(waits_for(Party::Yield)) || !station.stops.iter().any(may_overtake) {
        return b.bool(false);
    }
    let spins = station.is_at(b, waits_for(Party::Yield));
    let spinners = warp.ballot(b, Present, spins);
    let has_spinner = b.icmp_imm(Ne, spinners, 0);
    let may_overtake = station.is_at(b, may_overtake);
    b.binary(And, has_spinner, may_overtake)
}

/// Each lane compares itself with the next of its mask, round a ring. If all of those agree, all are at one meeting.
fn is_mask_complete(b: &mut Builder, station: &Station, warp: &Warp, is_masked: Value, is_live: Value) -> Value {
    let stops = station.stops;
    let is_of_mask = waits_for(Party::Masked);
    let nobody = b.u32(0);
    let mask = station.value(b, nobody, |_, stop| is_of_mask(stop).then(|| stop.meeting.args[0]));
    let live = warp.ballot(b, Present, is_live);
    let members = b.binary(And, mask, live);

    let meetings = || stops.iter().filter(|stop| is_of_mask(stop)).map(|stop| &stop.meeting);
    let mut compared = Vec::new();
    if meetings().zip(meetings().skip(1)).any(|(left, right)| left.op != right.op) {
        compared.push(form_of(b, station));
    }
    if !masks_agree(b, meetings()) {
        compared.push(mask);
    }
    let mut agrees = is_masked;
    for own in compared {
        let next = next_member(b, warp, members);
        let other = warp.shuffle(b, Present, own, next);
        let is_same = b.icmp(Eq, own, other);
        agrees = b.binary(And, agrees, is_same);
    }
    let agreeing = warp.ballot(b, Present, agrees);
    let come = b.binary(And, members, agreeing);
    let have_all_come = b.icmp(Eq, come, members);
    b.binary(And, have_all_come, is_masked)
}

/// The lowest of `members` above this lane, or else the lowest of all.
fn next_member(b: &mut Builder, warp: &Warp, members: Value) -> Value {
    let lane = warp.position(b);
    let above = b.imm_binary(Shl, !1, lane);
    let later = b.binary(And, members, above);
    let has_later = b.icmp_imm(Ne, later, 0);
    let candidates = b.select(has_later, later, members);
    let lowest = extended(b, Std::ctz, &[candidates]);
    b.binary_imm(And, lowest, 31)
}

/// Lanes at different forms cannot meet, so the form of those that are furthest behind goes first. A lane that has crossed
/// a back edge is as far as the end of that round. None goes while a lane waits for anything else.
fn in_subgroup(b: &mut Builder, station: &Station, crossed: Value, height: Value, is_live: Value) -> Value {
    let greatest = |b: &mut Builder, own: Value| {
        let args = [scope_operand(b, Scope::Subgroup), b.literal(GroupOperation::Reduce as u32), own];
        effect(b, Opcode::GroupUMax, TypeId::I32, &args)
    };
    let is_native = station.is_at(b, |stop| stop.wait == Wait::ForSubgroup);
    let [zero, unmarked, hold_back] = [0, UNMARKED, u32::MAX].map(|number| b.u32(number));
    let mark = b.load(TypeId::I32, crossed, 4);
    let lag = apply(b, AtomicOp::UMin, height, &[mark]);
    let otherwise = b.select(is_live, hold_back, zero);
    let lag = b.select(is_native, lag, otherwise);
    let most = greatest(b, lag);
    let is_hindmost = b.icmp(Eq, lag, most);

    // Among those, the earliest site goes first.
    let count = station.stops.len() as i64;
    let form = form_of(b, station);
    let key = b.binary_imm(Mul, height, count);
    let key = b.binary(Add, key, form);
    let key = b.select(is_hindmost, key, zero);
    let winner = greatest(b, key);
    let served_form = b.binary_imm(URem, winner, count);
    let is_own = b.icmp(Eq, form, served_form);
    let may_go = b.icmp(Ne, most, hold_back);
    let is_served = b.binary(And, may_go, is_own);

    let starts_round = b.binary(And, may_go, is_hindmost);
    let is_cleared = b.binary(Or, starts_round, is_served);
    let mark = b.select(is_cleared, unmarked, mark);
    b.store(crossed, mark, 4);
    is_served
}

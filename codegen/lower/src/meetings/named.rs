//! PTX's sixteen named barriers, at which some of a block's warps meet.
//!
//! Each is a word of workgroup memory, with a bit for each warp that has come. It opens when there are enough bits.

use spirv::OpenclStd100Op as Std;
use spv_infer_front::cuda::block::{thread_count, thread_index};
use spv_infer_front::cuda::warps::Members::Present;
use spv_infer_front::cuda::warps::Warp;
use spv_infer_front::opencl::maths::extended;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::edges::start_block;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{meet, meet_workgroup, party_of};

use super::exchange::{atomic, shared_word};
use super::sites::{Sites, Wait};
use super::station::{Station, Stop};

const BARRIERS: u32 = 16;

fn is_named(wait: Wait) -> bool {
    matches!(wait, Wait::For(Party::Named | Party::Arriving))
}

fn word_of(b: &mut Builder, number: Value) -> Value {
    let number = b.binary_imm(And, number, (BARRIERS - 1).into());
    shared_word(b, "block.barriers", BARRIERS, number)
}

/// Whether it is a barrier that the whole block must come to, such as `__syncthreads`.
pub fn is_for_all(module: &Module, inst: &Inst) -> bool {
    party_of(inst) == Some(Party::Named) && module.as_bits(inst.args[1]) == Some(0)
}

/// The number of a barrier for the whole block makes no difference, unless a barrier with a count may have it too.
pub fn simplify(b: &mut Builder) {
    let named = b.body.code().filter(|(_, inst)| party_of(inst).is_some_and(|party| is_named(Wait::For(party))));
    let (for_all, counted): (Vec<InstId>, Vec<InstId>) =
        named.map(|it| it.0).partition(|&id| is_for_all(b, &b.body[id]));
    for id in for_all {
        let number_of = |id: InstId| b.as_bits(b.body[id].args[0]);
        let differs = |&other: &InstId| number_of(id).zip(number_of(other)).is_some_and(|(own, other)| own != other);
        if counted.iter().all(differs)
            && let Inst { op: Op::Meet(meeting), args, .. } = &mut b.body[id]
        {
            meeting.party = Party::Workgroup;
            args.drain(..Party::Named.argument_count());
        }
    }
}

/// The entry block holds only the allocas and a jump.
pub fn clear_on_entry(b: &mut Builder, sites: &Sites, warp: &Warp) {
    if !sites.any(is_named) {
        return;
    }
    let entry = b.body.order[0];
    let start = b.body.successors(entry)[0];
    assert!(b.body.phis(start).next().is_none(), "only the entry leads there");
    b.body.blocks[entry].insts.pop();
    b.block = entry;
    start_block(b);
    let first = thread_index(b, &warp.profile);
    let step = thread_count(b, &warp.profile);
    let [end, nobody] = [BARRIERS, 0].map(|number| b.u32(number));
    b.for_range(first, end, step, |b, number| {
        let word = word_of(b, number);
        atomic(b, AtomicOp::Store, &[word, nobody]);
    });
    meet_workgroup(b);
    b.jump(start);
    b.settle();
}

/// The next round starts with a barrier, which parts the clearing of a word from the next arrival.
pub fn is_released(b: &mut Builder, station: &Station, warp: &Warp, is_live: Value) -> Value {
    let zero = b.u32(0);
    let [number, count] = [0, 1].map(|position| {
        station.value(b, zero, |_, stop: &Stop| is_named(stop.wait).then(|| stop.meeting.args[position]))
    });
    let is_here = station.is_at(b, |stop| is_named(stop.wait));
    let only_arrives = station.is_at(b, |stop| stop.wait == Wait::For(Party::Arriving));

    // A warp comes to a barrier when all of its lanes have.
    let is_elsewhere = b.binary(Xor, is_live, is_here);
    let stragglers = warp.ballot(b, Present, is_elsewhere);
    let is_whole = b.icmp_imm(Eq, stragglers, 0);
    let has_come = b.binary(And, is_here, is_whole);
    let thread = thread_index(b, &warp.profile);
    let own_warp = b.binary_imm(UDiv, thread, warp.lanes.into());
    let own_bit = b.imm_binary(Shl, 1, own_warp);
    let word = word_of(b, number);
    let arrival = b.select(has_come, own_bit, zero);
    atomic(b, AtomicOp::Or, &[word, arrival]);

    let share = b.select(is_live, own_bit, zero);
    let live_warps = meet(b, Party::Workgroup, Exchange::Reduce(AtomicOp::Or), TypeId::I32, &[share]);
    let warps = atomic(b, AtomicOp::Load, &[word]);
    meet_workgroup(b);

    let warp_count = extended(b, Std::popcount, &[warps]);
    let threads = b.binary_imm(Mul, warp_count, warp.lanes.into());
    // A count of 0 wraps round, and is never reached.
    let too_few = b.binary_imm(Sub, count, 1);
    let has_enough = b.icmp(Ugt, threads, too_few);
    // A warp that only arrives does not open the barrier in this way, since the others may come after a later one.
    let waiting_warps = b.binary(And, warps, live_warps);
    let has_all = b.icmp(Eq, waiting_warps, live_warps);
    let waits = b.not(only_arrives);
    let is_last = b.binary(And, has_all, waits);
    let is_open = b.binary(Or, has_enough, is_last);
    let opens = b.binary(And, is_open, has_come);
    b.if_then(opens, |b| _ = atomic(b, AtomicOp::Store, &[word, zero]));
    let goes_on = b.binary(Or, is_open, only_arrives);
    b.binary(And, goes_on, has_come)
}

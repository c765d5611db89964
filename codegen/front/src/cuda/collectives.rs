//! What a warp or a block does together in CUDA, whether PTX or an intrinsic of NVVM asks for it.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::lanes::words;
use spv_infer_targets::meetings::meet;

use super::warps::{Members, Warp};
use crate::idioms::or_zero;
use crate::opencl::maths::extended;

#[derive(Clone, Copy, PartialEq)]
pub enum ShuffleMode {
    Index,
    Up,
    Down,
    Butterfly,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Vote {
    All,
    Any,
    /// Whether all vote alike.
    Uniform,
    Ballot,
}

/// What a barrier makes of its threads' votes.
#[derive(Clone, Copy, PartialEq)]
pub enum Tally {
    Count,
    All,
    Any,
}

// PTX and NVVM use the same words for these. The first two are in the order of NVVM's numbers for them.
pub const DIRECTIONS: [(&str, ShuffleMode); 4] = [
    ("idx", ShuffleMode::Index),
    ("up", ShuffleMode::Up),
    ("down", ShuffleMode::Down),
    ("bfly", ShuffleMode::Butterfly),
];
pub const VOTES: [(&str, Vote); 4] =
    [("all", Vote::All), ("any", Vote::Any), ("uni", Vote::Uniform), ("ballot", Vote::Ballot)];
pub const TALLIES: [(&str, Tally); 3] = [("popc", Tally::Count), ("and", Tally::All), ("or", Tally::Any)];
/// Each is for unsigned and for signed words.
pub const REDUCTIONS: [(&str, [AtomicOp; 2]); 6] = [
    ("add", [AtomicOp::Add; 2]),
    ("and", [AtomicOp::And; 2]),
    ("or", [AtomicOp::Or; 2]),
    ("xor", [AtomicOp::Xor; 2]),
    ("min", [AtomicOp::UMin, AtomicOp::SMin]),
    ("max", [AtomicOp::UMax, AtomicOp::SMax]),
];

/// Gives the word, and whether it came from the lane that was asked for.
///
/// `control` divides the warp into segments. Its bits 8 to 12 mark the bits of a lane's number that name its segment,
/// and its lowest five give the last lane of a segment, or for `Up` the first. A lane whose source is past that keeps
/// its own word.
pub fn shuffle(
    b: &mut Builder,
    warp: &Warp,
    members: Members,
    direction: ShuffleMode,
    [word, amount, control]: [Value; 3],
) -> [Value; 2] {
    use ShuffleMode::*;
    let amount = b.binary_imm(And, amount, 31);
    let segment = b.binary_imm(LShr, control, 8);
    let segment = b.binary_imm(And, segment, 31);
    let within = b.binary_imm(Xor, segment, 31);
    let last = b.binary(And, control, within);
    let lane = warp.position(b);
    let first = b.binary(And, lane, segment);
    let source = match direction {
        Up => b.binary(Sub, lane, amount),
        Down => b.binary(Add, lane, amount),
        Butterfly => b.binary(Xor, lane, amount),
        Index => {
            let offset = b.binary(And, amount, within);
            b.binary(Or, first, offset)
        }
    };
    // The usual butterflies and broadcasts can be seen to stay inside their segments.
    let crossing = b.binary(And, amount, segment);
    let is_whole = b.as_bits(last).is_some() && last == within;
    let is_safe = is_whole && (direction == Index || direction == Butterfly && b.as_bits(crossing) == Some(0));
    let limit = b.binary(Or, first, last);
    let is_inside = if is_safe { b.bool(true) } else { b.icmp(if direction == Up { Sge } else { Sle }, source, limit) };
    let source = b.select(is_inside, source, lane);
    [warp.shuffle(b, members, word, source), is_inside]
}

pub fn vote(b: &mut Builder, warp: &Warp, members: Members, kind: Vote, vote: Value) -> Value {
    let mut voters = |side: bool| {
        let vote = if side { vote } else { b.not(vote) };
        warp.ballot(b, members, vote)
    };
    match kind {
        Vote::Ballot => voters(true),
        Vote::All | Vote::Any => {
            let deciders = voters(kind == Vote::Any);
            b.icmp_imm(if kind == Vote::Any { Ne } else { Eq }, deciders, 0)
        }
        Vote::Uniform => {
            let [none_for, none_against] = [true, false].map(voters).map(|side| b.icmp_imm(Eq, side, 0));
            b.binary(Or, none_for, none_against)
        }
    }
}

/// Gives the members that have the same integer, and all the members that have not ended.
pub fn match_any(b: &mut Builder, warp: &Warp, mask: Value, value: Value) -> [Value; 2] {
    let members = Members::Masked(mask);
    let active = warp.active(b, members);
    let alike = words(b, value).into_iter().fold(active, |so_far, word| {
        let alike = members.meet(b, Exchange::Match, TypeId::I32, &[word]);
        b.binary(And, so_far, alike)
    });
    [alike, active]
}

/// Gives the members if they all have the same integer, or else 0, and whether they do.
pub fn match_all(b: &mut Builder, warp: &Warp, mask: Value, value: Value) -> [Value; 2] {
    let [alike, active] = match_any(b, warp, mask, value);
    let are_all_alike = b.icmp(Eq, alike, active);
    [or_zero(b, are_all_alike, active), are_all_alike]
}

pub fn reduce(b: &mut Builder, mask: Value, op: AtomicOp, word: Value) -> Value {
    Members::Masked(mask).meet(b, Exchange::Reduce(op), TypeId::I32, &[word])
}

/// Gives the lowest member, and whether that is this lane.
pub fn elect(b: &mut Builder, warp: &Warp, mask: Value) -> [Value; 2] {
    let active = warp.active(b, Members::Masked(mask));
    let leader = extended(b, Std::ctz, &[active]);
    let lane = warp.position(b);
    [leader, b.icmp(Eq, lane, leader)]
}

/// `party` is `Named` or `Arriving`. With no count of threads, the barrier is for the whole block.
pub fn barrier(b: &mut Builder, party: Party, number: Value, count: Option<Value>) -> Value {
    let count = count.unwrap_or_else(|| b.u32(0));
    meet(b, party, Exchange::Nothing, TypeId::VOID, &[number, count])
}

/// A barrier for the whole block, which also gives a count or a truth value.
pub fn tally(b: &mut Builder, kind: Tally, number: Value, vote: Value) -> Value {
    let vote = if kind == Tally::All { b.not(vote) } else { vote };
    let share = b.resize(vote, TypeId::I32, false);
    let everyone = b.u32(0);
    let count = meet(b, Party::Named, Exchange::Reduce(AtomicOp::Add), TypeId::I32, &[number, everyone, share]);
    match kind {
        Tally::Count => count,
        Tally::All => b.icmp_imm(Eq, count, 0),
        Tally::Any => b.icmp_imm(Ne, count, 0),
    }
}

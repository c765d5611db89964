//! What the lanes of a wavefront, which is AMD's warp, do together. HIP's headers build their shuffles from these.

use spirv::OpenclStd100Op as Std;
use spv_infer_import::INT_PREDICATES;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::lanes::{truth, words};
use spv_infer_targets::native::unsupported;

use crate::call::{BuiltInCall, Declaration};
use crate::cuda::warps::Members::Present;
use crate::cuda::warps::Warp;
use crate::idioms::or_zero;
use crate::opencl::maths::extended;

pub type WaveOperation = fn(&mut Builder, &Warp, &BuiltInCall) -> Value;

/// The shape and the code of an intrinsic, by the parts of its name.
pub fn operation(module: &Module, d: &Declaration, parts: &[&str]) -> Option<(&'static str, WaveOperation)> {
    let takes_words = d.params.iter().all(|&ty| ty == TypeId::I32);
    let has_whole_words = d.fits("n:+").is_some() && [16, 32, 64].contains(&module.types.bits(d.result));
    Some(match *parts {
        ["wavefrontsize"] => ("i:", |b, warp, _| b.u32(warp.lanes)),
        ["lane_u32"] => ("i:", |b, warp, _| warp.position(b)),
        ["wave", "barrier"] => ("v:", |b, warp, _| warp.synchronise(b, Present)),
        ["mbcnt", "lo"] if takes_words => ("i:ii", |b, warp, call| count_below(b, warp, call, 0)),
        ["mbcnt", "hi"] if takes_words => ("i:ii", |b, warp, call| count_below(b, warp, call, 32)),
        ["ds", "bpermute"] if takes_words => ("i:ii", permute),
        ["ds", "permute"] if takes_words => ("i:ii", scatter),
        ["writelane", ..] => ("n:=i=", write_lane),
        ["readlane", ..] if has_whole_words => ("n:=i", |b, warp, call| read_lane(b, warp, call.args[0], call.args[1])),
        ["readfirstlane", ..] if has_whole_words => ("n:=", read_first_lane),
        ["ballot", ..] => ("i:i", |b, warp, call| ballot(b, warp, call.args[0])),
        ["icmp", ..] => ("i:iii", compare),
        ["wfany_i32"] => ("i:i", |b, warp, call| any(b, warp, call.args[0])),
        ["wfall_i32"] => ("i:i", |b, warp, call| all(b, warp, call.args[0])),
        ["wfsame_i32"] => ("i:i", |b, warp, call| {
            let any = any(b, warp, call.args[0]);
            let all = all(b, warp, call.args[0]);
            b.icmp(Eq, any, all)
        }),
        ["activelane_u32"] => ("i:", rank_among_active),
        _ => return None,
    })
}

fn ballot(b: &mut Builder, warp: &Warp, vote: Value) -> Value {
    let vote = truth(b, vote);
    warp.ballot(b, Present, vote)
}

fn any(b: &mut Builder, warp: &Warp, vote: Value) -> Value {
    let voters = ballot(b, warp, vote);
    b.icmp_imm(Ne, voters, 0)
}

fn all(b: &mut Builder, warp: &Warp, vote: Value) -> Value {
    let is_against = b.icmp_imm(Eq, vote, 0);
    let objectors = warp.ballot(b, Present, is_against);
    b.icmp_imm(Eq, objectors, 0)
}

fn compare(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    // LLVM numbers the predicates of integers from 32.
    let position = b.as_bits(call.args[2]).and_then(|number| number.checked_sub(32));
    let Some(&predicate) = position.and_then(|position| INT_PREDICATES.get(position as usize)) else {
        return unsupported(b, call.ty, "argument 3 of llvm.amdgcn.icmp must be a constant from 32 to 41");
    };
    let holds = b.icmp(predicate, call.args[0], call.args[1]);
    warp.ballot(b, Present, holds)
}

/// How many of the bits below position `count` are set. `count` is at most the width.
fn set_below(b: &mut Builder, bits: Value, count: Value) -> Value {
    let ty = b.ty(bits);
    let width = b.types.lane_bits(b.ty(bits));
    let ones = b.int(ty, -1);
    let count = b.resize(count, ty, false);
    let is_partial = b.icmp_imm(Ult, count, width.into());
    let shift = b.binary_imm(And, count, (width - 1).into());
    let above = b.binary(Shl, ones, shift);
    let below = b.not(above);
    let below = b.select(is_partial, below, ones);
    let kept = b.binary(And, bits, below);
    extended(b, Std::popcount, &[kept])
}

/// `mbcnt` adds how many of a mask's lanes, which start at `first`, are below this one.
fn count_below(b: &mut Builder, warp: &Warp, call: &BuiltInCall, first: u32) -> Value {
    let lane = warp.position(b);
    let first = b.u32(first);
    let count = extended(b, Std::u_sub_sat, &[lane, first]);
    let found = set_below(b, call.args[0], count);
    b.binary(Add, found, call.args[1])
}

fn rank_among_active(b: &mut Builder, warp: &Warp, _: &BuiltInCall) -> Value {
    let active = warp.active(b, Present);
    let lane = warp.position(b);
    set_below(b, active, lane)
}

/// A value of any number of words, from the lane `source`.
pub(super) fn read_lane(b: &mut Builder, warp: &Warp, value: Value, source: Value) -> Value {
    let ty = b.ty(value);
    let source = b.resize(source, TypeId::I32, false);
    let integer = b.module.types.int(b.types.bits(ty) as u32);
    let source = b.binary_imm(And, source, (warp.lanes - 1).into());
    let bits = b.bitcast(value, integer);
    let mut result = b.zero(integer);
    for (word, shift) in words(b, bits).into_iter().zip([0, 32]) {
        let word = warp.shuffle(b, Present, word, source);
        let word = b.resize(word, integer, false);
        let word = b.binary_imm(Shl, word, shift);
        result = b.binary(Or, result, word);
    }
    b.bitcast(result, ty)
}

fn read_first_lane(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    let active = warp.active(b, Present);
    let first = extended(b, Std::ctz, &[active]);
    read_lane(b, warp, call.args[0], first)
}

/// `ds.bpermute` names its source in bytes.
fn permute(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    let source = b.binary_imm(LShr, call.args[0], 2);
    read_lane(b, warp, call.args[1], source)
}

/// `ds.permute` names its destination in bytes. Of several lanes that name the same, the highest wins.
fn scatter(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    let lane = warp.position(b);
    let mut senders = warp.active(b, Present);
    for bit in 0..warp.lanes.ilog2() {
        let wanted = b.binary_imm(And, call.args[0], 4 << bit);
        let with_bit = ballot(b, warp, wanted);
        let without_bit = b.not(with_bit);
        let own = b.binary_imm(And, lane, 1 << bit);
        let has_bit = truth(b, own);
        let agreeing = b.select(has_bit, with_bit, without_bit);
        senders = b.binary(And, senders, agreeing);
    }
    let above = extended(b, Std::clz, &[senders]);
    let highest = b.binary_imm(Xor, above, (warp.lanes - 1).into());
    let received = read_lane(b, warp, call.args[1], highest);
    let has_sender = b.icmp_imm(Ne, senders, 0);
    or_zero(b, has_sender, received)
}

/// One lane takes a value that all have, and the others keep their own.
fn write_lane(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    let lane = warp.position(b);
    let chosen = b.resize(call.args[1], TypeId::I32, false);
    let chosen = b.binary_imm(And, chosen, (warp.lanes - 1).into());
    let is_chosen = b.icmp(Eq, lane, chosen);
    b.select(is_chosen, call.args[0], call.args[2])
}

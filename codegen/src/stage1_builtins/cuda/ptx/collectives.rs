//! The instructions that a warp or a block executes together.
//!
//! The lanes that take part are those that are at the instruction, and its mask of members says which of them count.

use spirv::{Op as Opcode, OpenclStd100Op as Std};
use spv_infer_core::ir::{BinOp::*, IntPredicate::*, *};

use super::super::block;
use super::step::Step;
use super::types::Type;
use crate::stage1_builtins::opencl::maths::extended;
use crate::support::lanes::words;

/// The operand after the first `others`. The instructions of devices before Volta have none, and mean every lane.
fn members(s: &mut Step, others: usize) -> Option<Value> {
    let has_mask = s.take("sync");
    s.expect_operands(others + usize::from(has_mask))?;
    if has_mask { s.read(others, Type::U32) } else { Some(s.b.u32(!0)) }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
    Butterfly,
    Index,
}

/// The last operand but the mask divides the warp into segments. Its bits 8 to 12 mark the bits of a lane's number that
/// name its segment, and its lowest five give the last lane of a segment, or for `up` the first. A lane whose source
/// is past that keeps its own value.
pub fn shuffle(s: &mut Step) -> Option<()> {
    use Direction::*;
    let direction = s.choose(&[("up", Up), ("down", Down), ("bfly", Butterfly), ("idx", Index)])?;
    s.take("b32").then_some(())?;
    members(s, 4)?;
    let (word, amount, control) = (s.read(1, Type::U32)?, s.read(2, Type::U32)?, s.read(3, Type::U32)?);
    let b = &mut *s.b;
    let (amount, segment) = (b.binary_imm(And, amount, 31), b.binary_imm(LShr, control, 8));
    let segment = b.binary_imm(And, segment, 31);
    let within = b.binary_imm(Xor, segment, 31);
    let last = b.binary(And, control, within);
    // The usual butterflies and broadcasts can be seen to stay inside their segments.
    let crossing = b.binary(And, amount, segment);
    let is_whole = b.as_bits(last).is_some() && last == within;
    let is_safe = is_whole && (direction == Index || direction == Butterfly && b.as_bits(crossing) == Some(0));
    if is_safe && direction == Butterfly {
        let result = s.warp.butterfly(b, word, amount);
        s.write_second(|b| b.bool(true))?;
        return s.write(result, Type::U32);
    }
    let lane = s.warp.lane(b);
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
    let limit = b.binary(Or, first, last);
    let is_inside = if is_safe { b.bool(true) } else { b.icmp(if direction == Up { Sge } else { Sle }, source, limit) };
    let source = b.select(is_inside, source, lane);
    let result = s.warp.shuffle(b, word, source);
    s.write_second(|_| is_inside)?;
    s.write(result, Type::U32)
}

pub fn vote(s: &mut Step) -> Option<()> {
    let kind = s.choose(&["ballot", "any", "all", "uni"].map(|kind| (kind, kind)))?;
    let ty = s.ty().filter(|ty| ty.bits == if kind == "ballot" { 32 } else { 1 })?;
    let (members, vote, warp, b) = (members(s, 2)?, s.read(1, Type::PREDICATE)?, s.warp, &mut *s.b);
    let mut voters = |side: bool| {
        let vote = if side { vote } else { b.not(vote) };
        let all = warp.ballot(b, vote);
        let voters = b.binary(And, all, members);
        (voters, b.icmp_imm(Eq, voters, 0))
    };
    let result = match kind {
        "ballot" => voters(true).0,
        "all" => voters(false).1,
        "any" => {
            let (_, is_nobody) = voters(true);
            b.not(is_nobody)
        }
        _ => {
            let [(_, none_for), (_, none_against)] = [true, false].map(voters);
            b.binary(Or, none_for, none_against)
        }
    };
    s.write(result, ty)
}

/// `match.any` gives the members that have the same value. `match.all` gives all of them if they do, and otherwise 0.
pub fn match_values(s: &mut Step) -> Option<()> {
    let (needs_all, ty) = (s.choose(&[("any", false), ("all", true)])?, s.ty().filter(|ty| ty.is_integer())?);
    let (members, value, b) = (members(s, 2)?, s.read(1, ty)?, &mut *s.b);
    let (zero, mut alike) = (b.u32(0), members);
    for word in words(b, value) {
        alike = s.warp.fold(b, [word, alike, zero], |b, [so_far, lane, other]| {
            let is_same = b.icmp(Eq, other, word);
            let bit = b.resize(is_same, TypeId::I32, false);
            let bit = b.binary(Shl, bit, lane);
            b.binary(Or, so_far, bit)
        });
    }
    if !needs_all {
        return s.write(alike, Type::U32).filter(|()| s.instruction.second.is_none());
    }
    let active = s.warp.active(b);
    let present = b.binary(And, active, members);
    let are_all_alike = b.icmp(Eq, alike, present);
    let result = b.select(are_all_alike, present, zero);
    s.write_second(|_| are_all_alike)?;
    s.write(result, Type::U32)
}

/// `redux`
pub fn reduce(s: &mut Step) -> Option<()> {
    use Opcode::*;
    type Combine = fn(&mut Builder, Value, Value) -> Value;
    let ty = s.ty().filter(|ty| ty.is_integer() && ty.bits == 32)?;
    let name = s.choose(&["add", "and", "or", "xor", "min", "max"].map(|name| (name, name)))?;
    let (opcode, identity, combine): (_, i32, Combine) = match (name, ty.is_signed()) {
        ("add", _) => (GroupNonUniformIAdd, 0, |b, x, y| b.binary(Add, x, y)),
        ("and", _) => (GroupNonUniformBitwiseAnd, -1, |b, x, y| b.binary(And, x, y)),
        ("or", _) => (GroupNonUniformBitwiseOr, 0, |b, x, y| b.binary(Or, x, y)),
        ("xor", _) => (GroupNonUniformBitwiseXor, 0, |b, x, y| b.binary(Xor, x, y)),
        ("min", true) => (GroupNonUniformSMin, i32::MAX, |b, x, y| extended(b, Std::s_min, &[x, y])),
        ("min", false) => (GroupNonUniformUMin, -1, |b, x, y| extended(b, Std::u_min, &[x, y])),
        (_, true) => (GroupNonUniformSMax, i32::MIN, |b, x, y| extended(b, Std::s_max, &[x, y])),
        (_, false) => (GroupNonUniformUMax, 0, |b, x, y| extended(b, Std::u_max, &[x, y])),
    };
    let (members, word, b) = (members(s, 2)?, s.read(1, ty)?, &mut *s.b);
    let native = if b.as_signed(members) == Some(-1) { s.warp.reduce_natively(b, opcode, word) } else { None };
    let result = native.unwrap_or_else(|| {
        let identity = b.u32(identity as u32);
        s.warp.fold(b, [word, members, identity], |b, [so_far, _, other]| combine(b, so_far, other))
    });
    s.write(result, ty)
}

/// `activemask`, and `elect`, which chooses the lowest member.
pub fn active_lanes(s: &mut Step) -> Option<()> {
    let active = s.warp.active(s.b);
    if s.name == "activemask" {
        s.take("b32");
        return s.expect_operands(1).and(s.write(active, Type::U32));
    }
    let members = members(s, 1)?;
    let present = s.b.binary(And, active, members);
    let (leader, lane) = (extended(s.b, Std::ctz, &[present]), s.warp.lane(s.b));
    s.write_second(|b| b.icmp(Eq, lane, leader))?;
    s.write(leader, Type::U32)
}

/// A barrier's number makes no difference where the whole block attends. One with a count of threads is refused.
pub fn barrier(s: &mut Step) -> Option<()> {
    s.take("cta");
    s.take("aligned");
    if s.take("sync") {
        s.expect_operands(1)?;
        if s.take("warp") {
            s.warp.synchronise(s.b);
        } else {
            block::synchronise(s.b);
        }
        return Some(());
    }
    s.take("red").then_some(())?;
    let kind = s.choose(&["popc", "and", "or"].map(|kind| (kind, kind)))?;
    let (ty, [_, vote], b) = (s.ty()?, s.sources([Type::U32, Type::PREDICATE])?, &mut *s.b);
    block::synchronise(b);
    let vote = if kind == "and" { b.not(vote) } else { vote };
    let count = block::sum(b, vote);
    let result = match kind {
        "popc" => count,
        _ => b.icmp_imm(if kind == "and" { Eq } else { Ne }, count, 0),
    };
    s.write(result, ty)
}

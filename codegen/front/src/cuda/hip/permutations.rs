//! The fixed patterns in which AMD's lanes exchange values: DPP, `permlane` and `ds_swizzle`.
//!
//! Each is a shuffle, whose source follows from the lane's number. A wavefront is made of *rows* of 16 lanes, and a row of
//! *banks* of 4.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;
use spv_infer_targets::native::unsupported;

use super::waves::{WaveOperation, read_lane};
use crate::call::BuiltInCall;
use crate::cuda::warps::Members::Present;
use crate::cuda::warps::Warp;

const ROW: i64 = 16;

/// The shape and the code of an intrinsic, by the parts of its name.
pub fn operation(parts: &[&str]) -> Option<(&'static str, WaveOperation)> {
    Some(match *parts {
        ["update", "dpp", ..] => ("n:==iiii", |b, warp, call| dpp(b, warp, call.args[0], &call.args[1..])),
        ["mov", "dpp", ..] => ("n:=iiii", |b, warp, call| dpp(b, warp, call.args[0], &call.args)),
        ["mov", "dpp8", ..] => ("n:=i", dpp8),
        ["permlane16", "swap"] => ("?:iiii", |b, warp, call| swap(b, warp, call, ROW)),
        ["permlane32", "swap"] => ("?:iiii", |b, warp, call| swap(b, warp, call, 2 * ROW)),
        ["permlane16", "var"] => ("n:==iii", |b, warp, call| permute_row(b, warp, call, call.args[2], 0)),
        ["permlanex16", "var"] => ("n:==iii", |b, warp, call| permute_row(b, warp, call, call.args[2], ROW)),
        ["permlane16", ..] => ("n:==iiii", |b, warp, call| permute_row_by_table(b, warp, call, 0)),
        ["permlanex16", ..] => ("n:==iiii", |b, warp, call| permute_row_by_table(b, warp, call, ROW)),
        // In a wavefront of 32, this is each lane's own value.
        ["permlane64", ..] => ("n:=", |b, warp, call| read_across(b, warp, call.args[0], 2 * ROW)),
        ["ds", "swizzle"] => ("i:=i", swizzle),
        _ => return None,
    })
}

/// The value of the lane whose number differs in these bits.
fn read_across(b: &mut Builder, warp: &Warp, value: Value, bits: i64) -> Value {
    let lane = warp.position(b);
    let source = b.binary_imm(Xor, lane, bits);
    read_lane(b, warp, value, source)
}

/// The value of the lane `source`, or `absent` if that lane is not active.
fn read_active(b: &mut Builder, warp: &Warp, value: Value, source: Value, absent: Value) -> Value {
    let read = read_lane(b, warp, value, source);
    let active = warp.active(b, Present);
    let source = b.binary_imm(And, source, (warp.lanes - 1).into());
    let is_active = has_bit(b, active, source);
    b.select(is_active, read, absent)
}

fn has_bit(b: &mut Builder, bits: Value, position: Value) -> Value {
    let position = b.resize(position, b.ty(bits), false);
    let shifted = b.binary(LShr, bits, position);
    let bit = b.binary_imm(And, shifted, 1);
    b.icmp_imm(Ne, bit, 0)
}

/// The lane in the same group of `size` as `lane`, at `place` modulo that size.
fn in_group(b: &mut Builder, lane: Value, size: i64, place: Value) -> Value {
    let first = b.binary_imm(And, lane, -size);
    let place = b.resize(place, TypeId::I32, false);
    let within = b.binary_imm(And, place, size - 1);
    b.binary(Or, first, within)
}

/// `table` has a field for each lane of a group of `size`, which names its source in that group.
fn source_from_table(b: &mut Builder, lane: Value, size: i64, table: Value) -> Value {
    let own = b.binary_imm(And, lane, size - 1);
    let shift = b.binary_imm(Mul, own, size.ilog2().into());
    let table = b.resize(table, TypeId::I32, false);
    let field = b.binary(LShr, table, shift);
    in_group(b, lane, size, field)
}

/// The lane `distance` further on in a group of `size`, which wraps round, and whether it is reached without wrapping.
fn shifted(b: &mut Builder, lane: Value, size: i64, distance: i64) -> (Value, Value) {
    let own = b.binary_imm(And, lane, size - 1);
    let place = b.binary_imm(Add, own, distance);
    (in_group(b, lane, size, place), b.icmp_imm(Ult, place, size))
}

/// The source that a DPP control gives a lane, and whether it gives one.
fn dpp_source(b: &mut Builder, warp: &Warp, lane: Value, control: Value) -> Option<(Value, Value)> {
    let code = b.as_bits(control)? as i64;
    let amount = code % ROW;
    let wave = i64::from(warp.lanes);
    let source = match code {
        0x101..=0x10f => return Some(shifted(b, lane, ROW, amount)),
        0x111..=0x11f => return Some(shifted(b, lane, ROW, -amount)),
        0x130 => return Some(shifted(b, lane, wave, 1)),
        0x138 => return Some(shifted(b, lane, wave, -1)),
        // The last lane of each row, or of the first two, goes to those that follow.
        0x142 | 0x143 => {
            let size = if code == 0x142 { ROW } else { 2 * ROW };
            let first = b.binary_imm(And, lane, -size);
            return Some((b.binary_imm(Sub, first, 1), b.icmp_imm(Ne, first, 0)));
        }
        0..=0xff => source_from_table(b, lane, 4, control),
        0x121..=0x12f => shifted(b, lane, ROW, -amount).0,
        0x134 => shifted(b, lane, wave, 1).0,
        0x13c => shifted(b, lane, wave, -1).0,
        // The mirrors of a row, and of half a row.
        0x140 => b.binary_imm(Xor, lane, ROW - 1),
        0x141 => b.binary_imm(Xor, lane, ROW / 2 - 1),
        0x150..=0x15f => in_group(b, lane, ROW, control),
        0x160..=0x16f => b.binary_imm(Xor, lane, amount),
        _ => return None,
    };
    Some((source, b.bool(true)))
}

/// What a lane with no source gets.
fn old_or_zero(b: &mut Builder, old: Value, gives_zero: Value) -> Value {
    let gives_zero = truth(b, gives_zero);
    let zero = b.module.zero(b.ty(old));
    b.select(gives_zero, zero, old)
}

/// A lane keeps `old` if the masks leave out its row or its bank.
fn dpp(b: &mut Builder, warp: &Warp, old: Value, args: &[Value]) -> Value {
    let &[value, control, rows, banks, gives_zero] = args else { unreachable!("the shape has been checked") };
    let lane = warp.position(b);
    let Some((source, has_source)) = dpp_source(b, warp, lane, control) else {
        return unsupported(b, b.ty(old), "the `dpp_ctrl` argument must be a constant that names a DPP pattern");
    };
    let absent = old_or_zero(b, old, gives_zero);
    let read = read_active(b, warp, value, source, absent);
    let mut result = b.select(has_source, read, absent);
    for (mask, lanes) in [(rows, ROW), (banks, 4)] {
        if b.as_bits(mask) != Some(0xf) {
            let group = b.binary_imm(LShr, lane, lanes.ilog2().into());
            let position = b.binary_imm(And, group, 3);
            let is_written = has_bit(b, mask, position);
            result = b.select(is_written, result, old);
        }
    }
    result
}

fn dpp8(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    let lane = warp.position(b);
    let source = source_from_table(b, lane, 8, call.args[1]);
    let zero = b.zero(call.ty);
    read_active(b, warp, call.args[0], source, zero)
}

/// Two words hold four bits for each lane of a row.
fn permute_row_by_table(b: &mut Builder, warp: &Warp, call: &BuiltInCall, across: i64) -> Value {
    let lane = warp.position(b);
    let [low, high] = [2, 3].map(|position| b.resize(call.args[position], TypeId::I32, false));
    let half = b.binary_imm(And, lane, 8);
    let is_low = b.icmp_imm(Eq, half, 0);
    let table = b.select(is_low, low, high);
    let own = b.binary_imm(And, lane, 7);
    let shift = b.binary_imm(Mul, own, 4);
    let place = b.binary(LShr, table, shift);
    permute_row(b, warp, call, place, across)
}

/// Reads from `place` in the lane's own row, or with `across` in the other row of its pair.
fn permute_row(b: &mut Builder, warp: &Warp, call: &BuiltInCall, place: Value, across: i64) -> Value {
    let &[old, value, .., gives_zero] = &call.args[..] else { unreachable!("the shape has been checked") };
    let lane = warp.position(b);
    let partner = b.binary_imm(Xor, lane, across);
    let source = in_group(b, partner, ROW, place);
    let absent = old_or_zero(b, old, gives_zero);
    read_active(b, warp, value, source, absent)
}

/// Exchanges the first value's odd groups of `size` lanes with the second's even ones.
fn swap(b: &mut Builder, warp: &Warp, call: &BuiltInCall, size: i64) -> Value {
    let &[first, second, ..] = &call.args[..] else { unreachable!("the shape has been checked") };
    let lane = warp.position(b);
    let parity = b.binary_imm(And, lane, size);
    let is_even = b.icmp_imm(Eq, parity, 0);
    let given = b.select(is_even, second, first);
    let taken = read_across(b, warp, given, size);
    let results = [b.select(is_even, first, taken), b.select(is_even, taken, second)];
    b.construct(call.ty, &results)
}

/// Each pattern works in groups of 32 lanes, and has a mask in its lowest five bits.
fn swizzle(b: &mut Builder, warp: &Warp, call: &BuiltInCall) -> Value {
    let Some(pattern) = b.as_bits(call.args[1]).map(|pattern| pattern as i64 & 0xffff) else {
        return unsupported(b, call.ty, "argument 2 of llvm.amdgcn.ds.swizzle must be a constant");
    };
    let lane = warp.position(b);
    let mask = pattern & 31;
    let kept = b.binary_imm(And, lane, mask);
    let place = match pattern {
        // An `and`, an `or` and an `xor`.
        ..0x8000 => {
            let set = b.binary_imm(Or, kept, pattern >> 5 & 31);
            b.binary_imm(Xor, set, pattern >> 10 & 31)
        }
        0x8000..0xc000 => source_from_table(b, lane, 4, call.args[1]),
        // A rotation of the bits that the mask leaves out.
        0xc000..0xe000 => {
            let distance = pattern >> 5 & 31;
            let moved = b.binary_imm(if pattern & 1 << 10 == 0 { Add } else { Sub }, lane, distance);
            let rotated = b.binary_imm(And, moved, !mask);
            b.binary(Or, kept, rotated)
        }
        // An FFT's reversal of bits.
        _ => (0..5 - i64::from(mask.count_ones())).fold(kept, |place, bit| {
            let lowered = b.binary_imm(LShr, lane, 4 - i64::from(mask.count_ones()) - bit);
            let alone = b.binary_imm(And, lowered, 1);
            let raised = b.binary_imm(Shl, alone, bit);
            b.binary(Or, place, raised)
        }),
    };
    let source = in_group(b, lane, 2 * ROW, place);
    let zero = b.zero(call.ty);
    read_active(b, warp, call.args[0], source, zero)
}

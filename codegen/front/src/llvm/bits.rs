//! Bit counts, reversals and funnel shifts, at any width.
//!
//! A count is made at 32 or 64 bits, and a wider integer is split in halves. `ctlz` of an `i24` is that of the same
//! number as an `i32`, less 8.

use spirv::OpenclStd100Op::{clz, popcount};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::call::{IntrinsicCall, maths};

pub fn expand(b: &mut Builder, &IntrinsicCall { name, ty, args, .. }: &IntrinsicCall) -> Option<Value> {
    let count = match name {
        "ctpop" => count_ones(b, args[0]),
        "ctlz" => leading_zeros(b, args[0]),
        "cttz" => {
            let below = b.binary_imm(Sub, args[0], 1);
            let inverse = b.not(args[0]);
            let trailing = b.binary(And, below, inverse);
            count_ones(b, trailing)
        }
        "bitreverse" => return Some(reverse(b, args[0], 1)),
        "bswap" => return Some(reverse(b, args[0], 8)),
        "clmul" => return Some(carryless_product(b, args[0], args[1])),
        "pdep" | "pext" if args.len() == 2 => return Some(move_bits(b, name == "pdep", args[0], args[1])),
        "fshl" | "fshr" => return Some(funnel(b, name == "fshl", args)),
        _ => return None,
    };
    Some(b.resize(count, ty, false))
}

/// The low and the high part of an integer of more than 64 bits.
fn halves(b: &mut Builder, value: Value) -> [Value; 2] {
    let ty = b.ty(value);
    let bits = b.types.lane_bits(b.ty(value));
    let low_bits = bits.next_power_of_two() / 2;
    let shifted = b.binary_imm(LShr, value, low_bits.into());
    [(value, low_bits), (shifted, bits - low_bits)].map(|(part, bits)| {
        let narrow = b.int_lanes(ty, bits);
        b.resize(part, narrow, false)
    })
}

/// An integer of at most 64 bits as one of 32 or 64, and how many bits that added.
fn widened(b: &mut Builder, value: Value) -> (Value, i64) {
    let ty = b.ty(value);
    let bits = b.types.lane_bits(b.ty(value));
    let wide = b.int_lanes(ty, bits.next_multiple_of(32));
    (b.resize(value, wide, false), (bits.next_multiple_of(32) - bits).into())
}

/// Counts have 32-bit lanes.
fn native_count(b: &mut Builder, op: spirv::OpenclStd100Op, value: Value) -> Value {
    let count = maths(b, op, b.ty(value), &[value]);
    let ty = b.int_lanes(b.ty(value), 32);
    b.resize(count, ty, false)
}

fn count_ones(b: &mut Builder, value: Value) -> Value {
    if b.types.lane_bits(b.ty(value)) > 64 {
        let [low, high] = halves(b, value).map(|half| count_ones(b, half));
        return b.binary(Add, low, high);
    }
    let (wide, _) = widened(b, value);
    native_count(b, popcount, wide)
}

fn leading_zeros(b: &mut Builder, value: Value) -> Value {
    if b.types.lane_bits(b.ty(value)) > 64 {
        let parts = halves(b, value);
        let [low, high] = parts.map(|half| leading_zeros(b, half));
        let is_clear = b.icmp_imm(IntPredicate::Eq, parts[1], 0);
        let both = b.binary(Add, low, high);
        return b.select(is_clear, both, high);
    }
    let (wide, added) = widened(b, value);
    let count = native_count(b, clz, wide);
    b.binary_imm(Sub, count, added)
}

/// Reverses the order of groups of `group` bits, by swapping neighbours at each scale.
fn reverse(b: &mut Builder, value: Value, group: u32) -> Value {
    let ty = b.ty(value);
    let bits = b.types.lane_bits(b.ty(value));
    if bits > 64 {
        let parts = halves(b, value);
        let [low, high] = parts.map(|half| {
            let reversed = reverse(b, half, group);
            b.resize(reversed, ty, false)
        });
        let raised = b.binary_imm(Shl, low, b.types.lane_bits(b.ty(parts[1])).into());
        return b.binary(Or, raised, high);
    }
    let (mut value, added) = widened(b, value);
    let mut step = i64::from(group);
    while step < i64::from(bits) + added {
        let mask = (u64::MAX / ((1 << step) + 1)) as i64;
        let low = b.binary_imm(And, value, mask);
        let shifted = b.binary_imm(LShr, value, step);
        let up = b.binary_imm(Shl, low, step);
        let down = b.binary_imm(And, shifted, mask);
        value = b.binary(Or, up, down);
        step *= 2;
    }
    let lowered = b.binary_imm(LShr, value, added);
    b.resize(lowered, ty, false)
}

/// Long multiplication, with exclusive or in place of addition.
fn carryless_product(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let mut product = b.int(ty, 0);
    for position in 0..i64::from(b.types.lane_bits(ty)) {
        let digit = b.binary_imm(LShr, y, position);
        let shifted = b.binary_imm(Shl, x, position);
        let digit = b.binary_imm(And, digit, 1);
        let term = b.binary(Mul, shifted, digit);
        product = b.binary(Xor, product, term);
    }
    product
}

/// Deposits the low bits of `value` at the set bits of `mask`, or else extracts those.
fn move_bits(b: &mut Builder, deposits: bool, value: Value, mask: Value) -> Value {
    let ty = b.ty(value);
    let mut result = b.int(ty, 0);
    // How many of the mask's bits are set below the current one.
    let mut rank = result;
    for position in 0..i64::from(b.types.lane_bits(ty)) {
        let position = b.int(ty, position);
        let [from, to] = if deposits { [rank, position] } else { [position, rank] };
        let lowered_mask = b.binary(LShr, mask, position);
        let is_set = b.binary_imm(And, lowered_mask, 1);
        let lowered = b.binary(LShr, value, from);
        let bit = b.binary(And, lowered, is_set);
        let placed = b.binary(Shl, bit, to);
        result = b.binary(Or, result, placed);
        rank = b.binary(Add, rank, is_set);
    }
    result
}

fn funnel(b: &mut Builder, is_left: bool, args: &[Value]) -> Value {
    let ty = b.ty(args[0]);
    let bits = b.types.lane_bits(b.ty(args[0]));
    let [(kept, along), (other, against)] =
        if is_left { [(args[0], Shl), (args[1], LShr)] } else { [(args[1], LShr), (args[0], Shl)] };
    if bits == 1 {
        return kept;
    }
    let last = i64::from(bits - 1);
    let [_, _, amount] = leading(args);
    let amount =
        if bits.is_power_of_two() { b.binary_imm(And, amount, last) } else { b.binary_imm(URem, amount, last + 1) };
    let incoming = match b.as_splat_bits(amount) {
        Some(0) => return kept,
        Some(amount) => b.binary_imm(against, other, last + 1 - amount as i64),
        // A rotation by 0 may bring in the whole number, which it has already.
        None if kept == other && bits.is_power_of_two() => {
            let negated = b.imm_binary(Sub, 0, amount);
            let rest = b.binary_imm(And, negated, last);
            b.binary(against, other, rest)
        }
        // Two steps, because a shift by the whole width is undefined.
        None => {
            let last = b.int(ty, last);
            let first_step = b.binary_imm(against, other, 1);
            let rest = b.binary(Sub, last, amount);
            b.binary(against, first_step, rest)
        }
    };
    let moved = b.binary(along, kept, amount);
    b.binary(Or, moved, incoming)
}

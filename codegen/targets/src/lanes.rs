//! Operations on the lanes of a vector. A scalar counts as a vector of one lane.

use spirv::GlslStd450Op as Glsl;
use spv_infer_ir::*;

use crate::native::glsl;

/// An integer as a condition, as C reads it.
pub fn truth(b: &mut Builder, value: Value) -> Value {
    if b.types.lane(b.ty(value)) == TypeId::BOOL { value } else { b.icmp_imm(IntPredicate::Ne, value, 0) }
}

/// Combines the lanes of a vector, in order.
pub fn fold_lanes(b: &mut Builder, op: BinOp, vector: Value) -> Value {
    let lanes = b.split_lanes(vector);
    lanes[1..].iter().fold(lanes[0], |all, &lane| b.binary(op, all, lane))
}

/// The first `count` lanes of a scalar or a vector, padded with zeros.
pub fn with_lanes(b: &mut Builder, value: Value, count: u32) -> Value {
    let lane = b.types.lane(b.ty(value));
    let ty = b.types.vector(lane, count);
    if ty == b.ty(value) {
        return value;
    }
    let mut lanes = b.split_lanes(value);
    lanes.resize(count as usize, b.zero(lane));
    b.join_lanes(ty, &lanes)
}

/// Each lane in 32-bit pieces, the lowest first.
pub fn words(b: &mut Builder, value: Value) -> Vec<Value> {
    let word = b.int_lanes(b.ty(value), 32);
    let bits = b.types.lane_bits(b.ty(value));
    let piece = |shift: u32| {
        let shifted = b.binary_imm(BinOp::LShr, value, shift.into());
        b.resize(shifted, word, false)
    };
    (0..bits).step_by(32).map(piece).collect()
}

/// The position of the highest bit that is set, or -1, in 32-bit lanes.
pub fn highest_bit(b: &mut Builder, value: Value) -> Value {
    let words = words(b, value);
    let lowest = glsl(b, Glsl::FindUMsb, &words[..1]);
    words[1..].iter().zip(1..).fold(lowest, |lower, (&word, index)| {
        let position = glsl(b, Glsl::FindUMsb, &[word]);
        let is_zero = b.icmp_imm(IntPredicate::Eq, word, 0);
        let position = b.binary_imm(BinOp::Add, position, 32 * index);
        b.select(is_zero, lower, position)
    })
}

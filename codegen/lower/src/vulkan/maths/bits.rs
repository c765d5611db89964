//! Small steps on the bits of floats.

use spv_infer_ir::*;

pub fn to_bits(b: &mut Builder, value: Value) -> Value {
    let ty = b.int_lanes(b.ty(value), b.types.lane_bits(b.ty(value)));
    b.bitcast(value, ty)
}

/// `left - right`, where `left` is a constant.
pub fn subtract_from(b: &mut Builder, left: i64, right: Value) -> Value {
    let left = b.module.int(b.ty(right), left);
    b.binary(BinOp::Sub, left, right)
}

/// `condition ? constant : otherwise`, for an integer constant.
pub fn select_imm(b: &mut Builder, condition: Value, constant: i64, otherwise: Value) -> Value {
    let constant = b.module.int(b.ty(otherwise), constant);
    b.select(condition, constant, otherwise)
}

//! Short sequences of instructions that several vocabularies emit.

use spv_infer_ir::*;

/// `value` if the condition holds, and otherwise a zero of its type.
pub fn or_zero(b: &mut Builder, condition: Value, value: Value) -> Value {
    let zero = b.module.zero(b.ty(value));
    b.select(condition, value, zero)
}

/// `start`, an `i32`, plus the bytes that an `Op::Offset` adds with these indices.
pub fn add_offset(b: &mut Builder, start: Value, offset: &Offset, indices: &[Value]) -> Value {
    let start = b.binary_imm(BinOp::Add, start, offset.constant);
    indices.iter().zip(&offset.strides).fold(start, |sum, (&index, &stride)| {
        let index = b.resize(index, TypeId::I32, true);
        let bytes = b.binary_imm(BinOp::Mul, index, stride);
        b.binary(BinOp::Add, sum, bytes)
    })
}

/// These lanes as a vector, or the only one as it is.
pub fn vector_of(b: &mut Builder, lanes: &[Value]) -> Value {
    let ty = b.module.types.vector(b.ty(lanes[0]), lanes.len() as u32);
    b.join_lanes(ty, lanes)
}

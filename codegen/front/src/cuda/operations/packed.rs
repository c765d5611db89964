//! Arithmetic on the bytes or the halves of a word, as in PTX's `vadd4`.
//!
//! Each lane is computed in 32 bits, where it cannot overflow. The lanes are then packed again, or summed.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use crate::opencl::maths::extended;

#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
pub enum Lane {
    Add, Sub, Min, Max, Difference, Average,
    /// Gives 1 or 0.
    Compare(IntPredicate),
}

/// The operands are two words and an addend, which only a sum uses.
#[derive(Clone, Copy)]
pub struct Packed {
    pub op: Lane,
    pub lane_bits: i64,
    /// For the lanes of the result, and of each of the two words.
    pub is_signed: [bool; 3],
    pub saturates: bool,
    pub sums: bool,
}

impl Packed {
    pub(super) fn emit(self, b: &mut Builder, args: &[Value]) -> Value {
        let bits = self.lane_bits;
        let mut result = if self.sums { args[2] } else { b.u32(0) };
        for shift in (0..32).step_by(bits as usize) {
            let [x, y] = [0, 1].map(|operand| {
                let raised = b.binary_imm(Shl, args[operand], 32 - bits - shift);
                b.binary_imm(if self.is_signed[1 + operand] { AShr } else { LShr }, raised, 32 - bits)
            });
            let mut lane = compute(b, self.op, x, y);
            if self.saturates {
                let least = if self.is_signed[0] { -1 << (bits - 1) } else { 0 };
                let [least, most] = [least, least + (1 << bits) - 1].map(|bound| b.int(TypeId::I32, bound));
                lane = extended(b, Std::s_clamp, &[lane, least, most]);
            }
            if !self.sums {
                let low = b.binary_imm(And, lane, (1 << bits) - 1);
                lane = b.binary_imm(Shl, low, shift);
            }
            result = b.binary(Add, result, lane);
        }
        result
    }
}

fn compute(b: &mut Builder, op: Lane, x: Value, y: Value) -> Value {
    match op {
        Lane::Add => b.binary(Add, x, y),
        Lane::Sub => b.binary(Sub, x, y),
        Lane::Min => extended(b, Std::s_min, &[x, y]),
        Lane::Max => extended(b, Std::s_max, &[x, y]),
        Lane::Difference => {
            let difference = b.binary(Sub, x, y);
            extended(b, Std::s_abs, &[difference])
        }
        // A half rounds away from zero.
        Lane::Average => {
            let sum = b.binary(Add, x, y);
            let is_positive = b.icmp_imm(IntPredicate::Sge, sum, 0);
            let bias = b.resize(is_positive, TypeId::I32, false);
            let biased = b.binary(Add, sum, bias);
            b.binary_imm(AShr, biased, 1)
        }
        Lane::Compare(predicate) => {
            let holds = b.icmp(predicate.with_sign(true), x, y);
            b.resize(holds, TypeId::I32, false)
        }
    }
}

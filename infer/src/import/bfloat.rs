//! Computes with `bfloat`, which devices lack, by way of `float`.
//!
//! A `bfloat` is the high half of a `float`, and is imported as an `i16`. So `fadd bfloat %a, %b` widens both by a
//! shift, adds them as floats, and rounds the sum to its high half. A float has more than twice the digits, so rounding
//! twice gives what rounding once would.

use super::body::BodyImporter;
use crate::ir::{BinOp::*, *};
use crate::llvm::{Instruction, LLVMTypeKind, Ty};

const HALF_BITS: i64 = 16;
const QUIET_BIT: i64 = 0x40;

fn is_bfloat(ty: Ty) -> bool {
    let lane = if ty.kind() == LLVMTypeKind::LLVMVectorTypeKind { ty.element() } else { ty };
    lane.kind() == LLVMTypeKind::LLVMBFloatTypeKind
}

impl<'c> BodyImporter<'_, 'c> {
    /// Emits `op` for `inst`, if it takes or gives `bfloat` and floats can do it exactly.
    pub(super) fn through_float(&mut self, inst: Instruction<'c>, op: Op, ty: TypeId, args: &[Value]) -> Option<Value> {
        let (takes, gives) = (is_bfloat(inst.operand(0).ty()), is_bfloat(inst.ty()));
        let b = &mut self.b;
        // Fast-math flags are about the bfloats, and would be wrong on the tests and the sums that round them.
        b.flags = Flags::NONE;
        let float_type = b.types.with_lane(ty, TypeId::F32);
        Some(match (op, args) {
            (Op::FNeg, &[value]) if takes => b.binary_imm(Xor, value, 1 << 15),
            (Op::Binary(op), &[left, right]) if takes => {
                let (left, right) = (widen(b, left), widen(b, right));
                let result = b.binary(op, left, right);
                narrow(b, result)
            }
            (Op::FCmp(predicate), &[left, right]) if takes => {
                let (left, right) = (widen(b, left), widen(b, right));
                b.fcmp(predicate, left, right)
            }
            (Op::Cast(op), &[value]) if takes && (op != CastOp::FpExt || b.types.is_float(ty)) => {
                let wide = widen(b, value);
                b.cast(op, wide, ty)
            }
            (Op::Cast(CastOp::FpTrunc), &[value]) if gives && b.ty(value) == float_type => narrow(b, value),
            // A float holds each integer of up to 24 bits exactly.
            (Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)), &[value])
                if gives && b.types.lane_bits(b.ty(value)) <= f32::MANTISSA_DIGITS =>
            {
                let exact = b.cast(op, value, float_type);
                narrow(b, exact)
            }
            _ => return None,
        })
    }
}

fn widen(b: &mut Builder, value: Value) -> Value {
    let [words, floats] = [TypeId::I32, TypeId::F32].map(|lane| b.module.types.with_lane(b.ty(value), lane));
    let low = b.resize(value, words, false);
    let high = b.binary_imm(Shl, low, HALF_BITS);
    b.bitcast(high, floats)
}

/// Rounds to nearest, with ties to even.
pub fn narrow(b: &mut Builder, value: Value) -> Value {
    let [words, halves] = [TypeId::I32, TypeId::I16].map(|lane| b.module.types.with_lane(b.ty(value), lane));
    let bits = b.bitcast(value, words);
    let truncated = b.binary_imm(LShr, bits, HALF_BITS);
    // Adding just under a half, or a whole half to an odd number, carries exactly when the result rounds up.
    let is_odd = b.binary_imm(And, truncated, 1);
    let bias = b.binary_imm(Add, is_odd, 0x7fff);
    let sum = b.binary(Add, bits, bias);
    let rounded = b.binary_imm(LShr, sum, HALF_BITS);
    // That could carry a NaN into the sign, or cut it to an infinity.
    let magnitude = b.binary_imm(And, bits, i32::MAX.into());
    let is_nan = b.icmp_imm(IntPredicate::Ugt, magnitude, f32::INFINITY.to_bits().into());
    let quiet = b.binary_imm(Or, truncated, QUIET_BIT);
    let result = b.select(is_nan, quiet, rounded);
    b.resize(result, halves, false)
}

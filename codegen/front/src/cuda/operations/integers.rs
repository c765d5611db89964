//! Arithmetic and logic on integers.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_runtime::call_declared;

use super::types::PtxType;
use crate::idioms::or_zero;
use crate::opencl::maths::extended;

#[derive(Clone, Copy, PartialEq)]
pub enum Integer {
    /// The same bits.
    Move,
    Not,
    IsZero,
    Neg,
    Abs,
    CountOnes,
    LeadingZeros,
    Reverse,
    /// The high half of the bits.
    High,
    /// The low half and the high half, as an integer of twice the width.
    Join,
    /// `and`, `or` or `xor`.
    Logic(BinOp),
    Min,
    Max,
    MulHigh,
    Div,
    Rem,
    ShiftLeft,
    ShiftRight,
    /// `|a - b| + c`
    AddDifference,
}

use Integer::*;

impl Integer {
    pub(super) fn signature(self, ty: PtxType) -> Option<(Vec<PtxType>, PtxType)> {
        let operands = match self {
            Move | Not | IsZero | Neg | Abs | CountOnes | LeadingZeros | Reverse | High => vec![ty],
            Join | Logic(_) | Min | Max | MulHigh | Div | Rem => vec![ty; 2],
            ShiftLeft | ShiftRight => vec![ty, PtxType::U32],
            AddDifference => vec![ty; 3],
        };
        let result = if self == Join { PtxType { bits: 2 * ty.bits, ..ty } } else { ty };
        (ty.is_integer() || ty == PtxType::PREDICATE && matches!(self, Not | Logic(_))).then_some((operands, result))
    }

    pub(super) fn emit(self, b: &mut Builder, ty: PtxType, args: &[Value]) -> Value {
        let first = args[0];
        let own = b.ty(first);
        let zero = b.zero(own);
        let mut by_sign = |signed, unsigned| extended(b, if ty.is_signed() { signed } else { unsigned }, &args[..2]);
        match self {
            Move => first,
            Not => b.not(first),
            IsZero => {
                let is_zero = b.icmp(Eq, first, zero);
                b.resize(is_zero, own, false)
            }
            Neg => b.binary(BinOp::Sub, zero, first),
            Abs => extended(b, Std::s_abs, args),
            CountOnes => extended(b, Std::popcount, args),
            LeadingZeros => extended(b, Std::clz, args),
            Reverse => call_declared(b, &format!("llvm.bitreverse.i{}.ptx", ty.bits), args, own),
            High => b.binary_imm(BinOp::LShr, first, (ty.bits / 2).into()),
            Join => super::formats::concatenate(b, args),
            Logic(op) => b.binary(op, first, args[1]),
            Min => by_sign(Std::s_min, Std::u_min),
            Max => by_sign(Std::s_max, Std::u_max),
            MulHigh => by_sign(Std::s_mul_hi, Std::u_mul_hi),
            Div => divide(b, if ty.is_signed() { BinOp::SDiv } else { BinOp::UDiv }, first, args[1]),
            Rem => divide(b, if ty.is_signed() { BinOp::SRem } else { BinOp::URem }, first, args[1]),
            ShiftLeft => shift(b, BinOp::Shl, first, args[1]),
            ShiftRight => shift(b, if ty.is_signed() { BinOp::AShr } else { BinOp::LShr }, first, args[1]),
            AddDifference => {
                let difference = by_sign(Std::s_abs_diff, Std::u_abs_diff);
                b.binary(BinOp::Add, difference, args[2])
            }
        }
    }
}

/// A GPU gives some number for a division by zero, where SPIR-V's behaviour is undefined.
fn divide(b: &mut Builder, op: BinOp, dividend: Value, divisor: Value) -> Value {
    let is_zero = b.icmp_imm(Eq, divisor, 0);
    let one = b.module.int(b.ty(divisor), 1);
    let divisor = b.select(is_zero, one, divisor);
    b.binary(op, dividend, divisor)
}

/// A shift by more than the width is a shift by the width.
fn shift(b: &mut Builder, op: BinOp, value: Value, count: Value) -> Value {
    let bits = b.types.lane_bits(b.ty(value));
    let fits = b.icmp_imm(Ult, count, bits.into());
    let most = b.u32(bits - 1);
    let count = b.select(fits, count, most);
    let count = b.resize(count, b.ty(value), false);
    let shifted = b.binary(op, value, count);
    if op == BinOp::AShr { shifted } else { or_zero(b, fits, shifted) }
}

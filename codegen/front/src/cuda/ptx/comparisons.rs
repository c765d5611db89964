//! Comparing and choosing.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::step::PtxStep;
use super::types::{PtxKind, PtxType};
use crate::cuda::operations::formats::{flush, unpack};
use crate::idioms::or_zero;
use crate::llvm;

#[rustfmt::skip]
pub const INTEGER_PREDICATES: [(&str, IntPredicate); 10] = {
    use IntPredicate::*;
    [
        ("eq", Eq), ("ne", Ne), ("lt", Ult), ("le", Ule), ("gt", Ugt), ("ge", Uge),
        ("lo", Ult), ("ls", Ule), ("hi", Ugt), ("hs", Uge),
    ]
};

#[rustfmt::skip]
const FLOAT_PREDICATES: [(&str, FloatPredicate); 14] = {
    use FloatPredicate::*;
    [
        ("eq", Oeq), ("ne", One), ("lt", Olt), ("le", Ole), ("gt", Ogt), ("ge", Oge), ("num", Ord),
        ("equ", Ueq), ("neu", Une), ("ltu", Ult), ("leu", Ule), ("gtu", Ugt), ("geu", Uge), ("nan", Uno),
    ]
};

/// `setp` gives predicates. `set` gives 1.0 in a float and all ones in an integer, for each lane that is true.
pub fn compare(s: &mut PtxStep) -> Option<()> {
    let result_type = if s.name == "set" { s.ty()? } else { PtxType::PREDICATE };
    let mut truths = compare_lanes(s)?;
    if s.name == "setp" && truths.len() == 1 {
        truths.push(s.b.not(truths[0]));
    }
    let joining = s.choose(&[("and", And), ("or", Or), ("xor", Xor)]);
    s.expect_operands(3 + usize::from(joining.is_some()))?;
    if let Some(op) = joining {
        let other = s.read(3, PtxType::PREDICATE)?;
        truths = truths.into_iter().map(|truth| s.b.binary(op, truth, other)).collect();
    }
    if s.name == "setp" {
        s.write_second(truths[1])?;
        return s.write(truths[0], PtxType::PREDICATE);
    }
    let lane_bits = result_type.size_in_bits() / truths.len() as u32;
    let if_true: i64 = match (result_type.kind, lane_bits) {
        (PtxKind::Float | PtxKind::HalfBits, 16) => 0x3c00,
        (PtxKind::BFloat, 16) => 0x3f80,
        (PtxKind::Float, 32) => 0x3f80_0000,
        (_, 16 | 32) if result_type.is_integer() => (1 << lane_bits) - 1,
        _ => return None,
    };
    let ty = result_type.as_bits().in_ir(&mut s.b.types);
    let mut result = s.b.zero(ty);
    for (truth, lane) in truths.into_iter().zip(0..) {
        let bits = s.b.int(ty, if_true << (lane * lane_bits));
        let bits = or_zero(s.b, truth, bits);
        result = s.b.binary(Or, result, bits);
    }
    s.write(result, result_type)
}

fn compare_lanes(s: &mut PtxStep) -> Option<Vec<Value>> {
    let ty = s.ty().filter(|&ty| ty != PtxType::PREDICATE)?;
    let left = s.read(1, ty)?;
    let right = s.read(2, ty)?;
    if !ty.is_float() {
        let predicate = s.expect_one(&INTEGER_PREDICATES)?.with_sign(ty.is_signed());
        return Some(vec![s.b.icmp(predicate, left, right)]);
    }
    let predicate = s.expect_one(&FLOAT_PREDICATES)?;
    let flushes = s.take("ftz");
    let [lefts, rights] = [left, right].map(|value| {
        let value = if flushes { flush(s.b, value, ty) } else { value };
        unpack(s.b, value, ty)
    });
    Some(lefts.into_iter().zip(rights).map(|(left, right)| s.b.fcmp(predicate, left, right)).collect())
}

/// As masks of `llvm.is.fpclass`. PTX counts the zeros as normal.
#[rustfmt::skip]
const CLASSES: [(&str, u64); 6] = [
    ("notanumber", 0x003), ("number", 0x3fc), ("infinite", 0x204), ("finite", 0x1f8), ("normal", 0x168),
    ("subnormal", 0x090),
];

/// `testp`
pub fn test_class(s: &mut PtxStep) -> Option<()> {
    let classes = s.expect_one(&CLASSES)?;
    let ty = s.ty().filter(|&ty| ty == PtxType::F32 || ty == PtxType::F64)?;
    let [value] = s.sources([ty])?;
    let is_in_class = llvm::is_class(s.b, value, classes);
    s.write(is_in_class, PtxType::PREDICATE)
}

/// `selp` chooses by a predicate, and `slct` by whether a number is at least 0.
pub fn select(s: &mut PtxStep) -> Option<()> {
    let ty = s.ty().filter(|ty| ty.lanes == 1)?;
    let tested = if s.name == "selp" { PtxType::PREDICATE } else { s.ty()? };
    let [if_true, if_false, mut test] = s.sources([ty, ty, tested])?;
    if tested == PtxType::F32 && s.take("ftz") {
        test = flush(s.b, test, tested);
    }
    let b = &mut *s.b;
    let zero = b.module.zero(b.ty(test));
    let condition = match tested {
        PtxType::PREDICATE => test,
        PtxType::S32 => b.icmp(IntPredicate::Sge, test, zero),
        PtxType::F32 => b.fcmp(FloatPredicate::Oge, test, zero),
        _ => return None,
    };
    let result = b.select(condition, if_true, if_false);
    s.write(result, ty)
}

//! LLVM's integer operations done the slow and plain way, for tests to hold the evaluator and the analyses against.

use crate::*;

pub const INTEGER_OPS: [BinOp; 13] = {
    use BinOp::*;
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]
};

/// The signed number that `bits` bits stand for in two's complement.
pub fn signed(number: u64, bits: u32) -> i64 {
    let is_negative = number >> (bits - 1) == 1;
    (i128::from(number) - if is_negative { 1 << bits } else { 0 }) as i64
}

/// `None` if the result is poison, or the behaviour undefined.
pub fn evaluate(op: BinOp, left: u64, right: u64, bits: u32) -> Option<u64> {
    let a = i128::from(left);
    let b = i128::from(right);
    let signed_a = i128::from(signed(left, bits));
    let signed_b = i128::from(signed(right, bits));
    let result = match op {
        BinOp::Shl | BinOp::LShr | BinOp::AShr if right >= bits.into() => return None,
        BinOp::UDiv | BinOp::URem | BinOp::SDiv | BinOp::SRem if right == 0 => return None,
        BinOp::SDiv | BinOp::SRem if signed_a / signed_b == 1 << (bits - 1) => return None,
        BinOp::Add => a + b,
        BinOp::Sub => a - b,
        BinOp::Mul => signed_a * signed_b,
        BinOp::UDiv => a / b,
        BinOp::URem => a % b,
        BinOp::SDiv => signed_a / signed_b,
        BinOp::SRem => signed_a % signed_b,
        BinOp::Shl => signed_a * (1 << b),
        BinOp::LShr => a / (1 << b),
        BinOp::AShr => signed_a.div_euclid(1 << b),
        BinOp::And => a & b,
        BinOp::Or => a | b,
        BinOp::Xor => a ^ b,
        _ => unreachable!("{op:?} is not an operation on integers"),
    };
    Some(result.rem_euclid(1 << bits) as u64)
}

pub fn compare(predicate: IntPredicate, left: u64, right: u64, bits: u32) -> bool {
    let signed_left = signed(left, bits);
    let signed_right = signed(right, bits);
    match predicate {
        IntPredicate::Eq => left == right,
        IntPredicate::Ne => left != right,
        IntPredicate::Ugt => left > right,
        IntPredicate::Uge => left >= right,
        IntPredicate::Ult => left < right,
        IntPredicate::Ule => left <= right,
        IntPredicate::Sgt => signed_left > signed_right,
        IntPredicate::Sge => signed_left >= signed_right,
        IntPredicate::Slt => signed_left < signed_right,
        IntPredicate::Sle => signed_left <= signed_right,
    }
}

pub fn new_function(params: &[TypeId]) -> (Module, FuncId) {
    let mut module = testing::empty_module(64);
    let function = testing::new_function(&mut module, params, TypeId::VOID);
    (module, function)
}

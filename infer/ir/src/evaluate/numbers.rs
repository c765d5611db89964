//! LLVM's arithmetic, comparisons and casts on one scalar.
//!
//! Floats are computed as `f64` and then rounded. For the basic operations that gives the correctly rounded result,
//! since a double has more than twice the digits of a float.

use std::cmp::Ordering;

use super::memory::{Datum, Evaluated, stuck, truncated};
use crate::{BinOp, CastOp, FloatPredicate, IntPredicate, Op, TypeId, Types};

pub fn sign_extended(number: u128, bits: u64) -> i128 {
    (number << (128 - bits)).cast_signed() >> (128 - bits)
}

pub fn to_float(bits: u128, ty: TypeId) -> f64 {
    match ty {
        TypeId::F16 => half::f16::from_bits(bits as u16).to_f64(),
        TypeId::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

pub fn from_float(number: f64, ty: TypeId) -> Datum {
    // Processors differ in the NaN that they make, and the output must not.
    let number = if number.is_nan() { f64::from_bits(0x7ff8 << 48) } else { number };
    Datum::Bits(match ty {
        TypeId::F16 => half::f16::from_f64(number).to_bits().into(),
        TypeId::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits().into(),
    })
}

pub fn binary(types: &Types, op: BinOp, ty: TypeId, left: &Datum, right: &Datum) -> Evaluated<Datum> {
    let bits = types.bits(ty);
    let signed = |number| sign_extended(number, bits);
    match (op, left, right) {
        (BinOp::Add, Datum::Address(address), &Datum::Bits(step))
        | (BinOp::Add, &Datum::Bits(step), Datum::Address(address)) => {
            return Ok(Datum::Address(address.moved(signed(step) as i64)));
        }
        (BinOp::Sub, Datum::Address(address), &Datum::Bits(step)) => {
            return Ok(Datum::Address(address.moved((signed(step) as i64).wrapping_neg())));
        }
        (BinOp::Sub, Datum::Address(end), Datum::Address(start)) if end.allocation == start.allocation => {
            return Ok(Datum::Bits(truncated(end.offset.wrapping_sub(start.offset) as u128, bits)));
        }
        _ => {}
    }
    let a = left.bits()?;
    let b = right.bits()?;
    let float = |compute: fn(f64, f64) -> f64| Ok(from_float(compute(to_float(a, ty), to_float(b, ty)), ty));
    match op {
        BinOp::FAdd => float(|a, b| a + b),
        BinOp::FSub => float(|a, b| a - b),
        BinOp::FMul => float(|a, b| a * b),
        BinOp::FDiv => float(|a, b| a / b),
        BinOp::FRem => float(|a, b| a % b),
        _ => integer(op, bits, a, b).map_or_else(|| stuck("divides by zero"), |result| Ok(Datum::Bits(result))),
    }
}

/// An operation on integers of this width. A division by zero has no result, and poison is 0.
pub fn integer(op: BinOp, bits: u64, a: u128, b: u128) -> Option<u128> {
    let signed = |number| sign_extended(number, bits);
    let result = match op {
        BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem if b == 0 => return None,
        BinOp::Shl | BinOp::LShr | BinOp::AShr if b >= bits.into() => 0,
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::UDiv => a / b,
        BinOp::URem => a % b,
        BinOp::SDiv => signed(a).wrapping_div(signed(b)).cast_unsigned(),
        BinOp::SRem => signed(a).wrapping_rem(signed(b)).cast_unsigned(),
        BinOp::Shl => a << b,
        BinOp::LShr => a >> b,
        BinOp::AShr => (signed(a) >> b).cast_unsigned(),
        BinOp::And => a & b,
        BinOp::Or => a | b,
        BinOp::Xor => a ^ b,
        BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem => return None,
    };
    Some(truncated(result, bits))
}

/// Whether a lane's result is poison, which an optimiser may compute and then not use. `ty` is that of the result.
pub fn is_poison(types: &Types, op: &Op, from: TypeId, ty: TypeId, args: &[&Datum]) -> bool {
    let range = || 2f64.powi(types.bits(ty) as i32);
    match (op, args) {
        (Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr), [_, Datum::Bits(by)]) => *by >= types.bits(ty).into(),
        (Op::Cast(CastOp::FpToUi), [Datum::Bits(x)]) => !(0.0..range()).contains(&to_float(*x, from).trunc()),
        (Op::Cast(CastOp::FpToSi), [Datum::Bits(x)]) => {
            !(-range() / 2.0..range() / 2.0).contains(&to_float(*x, from).trunc())
        }
        _ => false,
    }
}

pub fn compare_integers(predicate: IntPredicate, bits: u64, left: &Datum, right: &Datum) -> Evaluated<bool> {
    use IntPredicate::*;
    let order = match (left, right) {
        (&Datum::Bits(a), &Datum::Bits(b)) if predicate.is_signed() => {
            sign_extended(a, bits).cmp(&sign_extended(b, bits))
        }
        (Datum::Bits(a), Datum::Bits(b)) => a.cmp(b),
        (Datum::Address(a), Datum::Address(b)) if a.allocation == b.allocation => a.offset.cmp(&b.offset),
        // Where allocations lie is not known, but they are apart, and none is at 0.
        (Datum::Address(_), Datum::Address(_) | Datum::Bits(0)) | (Datum::Bits(0), Datum::Address(_))
            if matches!(predicate, Eq | Ne) =>
        {
            return Ok(predicate == Ne);
        }
        _ => return stuck("depends on where variables lie in memory"),
    };
    Ok(predicate.holds_for(order))
}

pub fn compare_floats(predicate: FloatPredicate, left: f64, right: f64) -> bool {
    use FloatPredicate::*;
    let Some(order) = left.partial_cmp(&right) else {
        return matches!(predicate, Uno | Ueq | Ugt | Uge | Ult | Ule | Une);
    };
    match predicate {
        Ord => true,
        Uno => false,
        Oeq | Ueq => order == Ordering::Equal,
        One | Une => order != Ordering::Equal,
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
    }
}

pub fn cast(types: &Types, op: CastOp, from: TypeId, to: TypeId, datum: &Datum) -> Evaluated<Datum> {
    use CastOp::*;
    let keeps_address = matches!(op, Space | Bitcast | PtrToInt | IntToPtr) && !types.is_float(to);
    if matches!(datum, Datum::Address(_)) && keeps_address && types.bits(from) == types.bits(to) {
        return Ok(datum.clone());
    }
    let number = datum.bits()?;
    let signed = sign_extended(number, types.bits(from));
    let result = match op {
        Trunc | ZExt | Space | Bitcast | PtrToInt | IntToPtr => number,
        SExt => signed.cast_unsigned(),
        FpTrunc | FpExt => return Ok(from_float(to_float(number, from), to)),
        FpToUi => to_float(number, from) as u128,
        FpToSi => (to_float(number, from) as i128).cast_unsigned(),
        // A long integer would be rounded twice on its way through a double.
        UiToFp if to == TypeId::F32 => (number as f32).to_bits().into(),
        SiToFp if to == TypeId::F32 => (signed as f32).to_bits().into(),
        UiToFp => return Ok(from_float(number as f64, to)),
        SiToFp => return Ok(from_float(signed as f64, to)),
        CheckedSpace => return stuck("asks which address space a pointer is in"),
    };
    Ok(Datum::Bits(truncated(result, types.bits(to))))
}

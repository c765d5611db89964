//! Sums and products of integers, which may take and set the carry flag.

use spirv::OpenclStd100Op as Std;
use spv_infer_core::ir::{BinOp::*, IntPredicate::*, *};

use super::super::operations::{Integer, Operation};
use super::registers::CARRY;
use super::step::Step;
use super::types::Type;
use crate::stage1_builtins::opencl::maths::extended;

fn integer_type(s: &mut Step) -> Option<Type> {
    s.ty().filter(|ty| ty.is_integer())
}

/// `add`, `sub`, `addc` and `subc`.
pub fn add(s: &mut Step) -> Option<()> {
    let (ty, is_sum) = (integer_type(s)?, s.name.starts_with("add"));
    let [left, right] = s.sources([ty; 2])?;
    let result = if ty == Type::S32 && s.take("sat") {
        extended(s.b, if is_sum { Std::s_add_sat } else { Std::s_sub_sat }, &[left, right])
    } else {
        with_carries(s, if is_sum { Add } else { Sub }, left, right)?
    };
    s.write(result, ty)
}

/// Adds or subtracts. A name that ends in `c` takes the carry flag, and `.cc` sets it.
fn with_carries(s: &mut Step, op: BinOp, left: Value, right: Value) -> Option<Value> {
    let mut terms = vec![right];
    if s.name.ends_with('c') {
        // No value stands for a flag that an earlier statement set, so that is refused.
        terms.push(s.b.resize(s.registers.get(CARRY)?, s.b.ty(left), false));
    }
    let (sets_carry, mut result, mut carry) = (s.take("cc"), left, s.b.bool(false));
    for term in terms {
        let before = result;
        result = s.b.binary(op, before, term);
        if sets_carry {
            let has_wrapped = s.b.icmp(Ult, if op == Add { result } else { before }, term);
            carry = s.b.binary(Or, carry, has_wrapped);
        }
    }
    s.results.extend(sets_carry.then_some((CARRY, carry)));
    Some(result)
}

/// `mul`, `mad` and `madc`.
pub fn multiply(s: &mut Step) -> Option<()> {
    let ty = integer_type(s)?;
    let (left, right, mut result_type) = (s.read(1, ty)?, s.read(2, ty)?, ty);
    let mut result = if s.take("hi") {
        Operation::Integer(Integer::MulHigh, ty).apply(s.b, &[left, right])?
    } else if ty.bits < 64 && s.take("wide") {
        result_type.bits *= 2;
        let wide = result_type.in_ir(&mut s.b.types);
        let [left, right] = [left, right].map(|factor| s.b.resize(factor, wide, ty.is_signed()));
        s.b.binary(Mul, left, right)
    } else {
        s.take("lo").then(|| s.b.binary(Mul, left, right))?
    };
    s.expect_operands(if s.name == "mul" { 3 } else { 4 })?;
    if s.name != "mul" {
        let addend = s.read(3, result_type)?;
        result = with_carries(s, Add, result, addend)?;
    }
    s.write(result, result_type)
}

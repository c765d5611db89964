//! Arithmetic and logic on integers.

use spirv::OpenclStd100Op as Std;
use spv_infer_core::ir::{BinOp::*, IntPredicate::*, *};

use super::super::library::call_declared;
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
        extended(s.b, if ty.is_signed() { Std::s_mul_hi } else { Std::u_mul_hi }, &[left, right])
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

pub fn binary(s: &mut Step) -> Option<()> {
    let is_logic = matches!(s.name, "and" | "or" | "xor");
    let ty = s.ty().filter(|ty| ty.is_integer() || is_logic && !ty.is_float())?;
    let ([left, right], b) = (s.sources([ty; 2])?, &mut *s.b);
    let result = match s.name {
        "and" => b.binary(And, left, right),
        "or" => b.binary(Or, left, right),
        "xor" => b.binary(Xor, left, right),
        "min" => extended(b, if ty.is_signed() { Std::s_min } else { Std::u_min }, &[left, right]),
        "max" => extended(b, if ty.is_signed() { Std::s_max } else { Std::u_max }, &[left, right]),
        name => {
            // PTX gives some number for a division by zero, where SPIR-V's behaviour is undefined.
            let (is_zero, one) = (b.icmp_imm(Eq, right, 0), b.module.int(b.ty(right), 1));
            let divisor = b.select(is_zero, one, right);
            let ops = if name == "div" { [UDiv, SDiv] } else { [URem, SRem] };
            b.binary(ops[usize::from(ty.is_signed())], left, divisor)
        }
    };
    s.write(result, ty)
}

pub fn unary(s: &mut Step) -> Option<()> {
    let ty = if s.name == "not" { s.ty().filter(|ty| !ty.is_float())? } else { integer_type(s)? };
    let ([value], b) = (s.sources([ty])?, &mut *s.b);
    let zero = b.module.zero(b.ty(value));
    let result = match s.name {
        "not" => b.not(value),
        "cnot" => b.icmp(Eq, value, zero),
        "neg" => b.binary(Sub, zero, value),
        "abs" => extended(b, Std::s_abs, &[value]),
        "popc" => extended(b, Std::popcount, &[value]),
        "clz" => extended(b, Std::clz, &[value]),
        _ => call_declared(b, &format!("llvm.bitreverse.i{}.ptx", ty.bits), &[value], b.ty(value)),
    };
    s.write(result, if s.name == "cnot" { Type::U32 } else { ty })
}

/// A shift by more than the width is a shift by the width.
pub fn shift(s: &mut Step) -> Option<()> {
    let ty = integer_type(s)?;
    let ([value, count], b) = (s.sources([ty, Type::U32])?, &mut *s.b);
    let (fits, most) = (b.icmp_imm(Ult, count, ty.bits.into()), b.u32(ty.bits - 1));
    let count = b.select(fits, count, most);
    let count = b.resize(count, b.ty(value), false);
    let result = if s.name == "shr" && ty.is_signed() {
        b.binary(AShr, value, count)
    } else {
        let (shifted, zero) =
            (b.binary(if s.name == "shl" { Shl } else { LShr }, value, count), b.module.zero(b.ty(value)));
        b.select(fits, shifted, zero)
    };
    s.write(result, ty)
}

/// `sad`
pub fn add_difference(s: &mut Step) -> Option<()> {
    let ty = integer_type(s)?;
    let [left, right, addend] = s.sources([ty; 3])?;
    let difference = extended(s.b, if ty.is_signed() { Std::s_abs_diff } else { Std::u_abs_diff }, &[left, right]);
    let result = s.b.binary(Add, difference, addend);
    s.write(result, ty)
}

//! Sums and products of integers, which may take and set the carry flag.
//!
//! Within a statement the flag is a register. Arithmetic on long numbers often has one statement for each word. So if
//! any statement takes a carry that it did not set, the flag is also kept in a variable of each thread.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;

use super::registers::CARRY;
use super::step::PtxStep;
use super::syntax::{PtxInstruction, Statement};
use super::types::PtxType;
use crate::cuda::operations::{Integer, Operation};
use crate::opencl::maths::extended;

const VARIABLE: &str = "ptx.carry";

fn variable(module: &Module) -> Option<GlobalId> {
    module.live_globals().rfind(|(_, global)| &*global.name == VARIABLE).map(|(id, _)| id)
}

fn takes_carry(instruction: &PtxInstruction) -> bool {
    ["addc.", "subc.", "madc."].iter().any(|start| instruction.opcode.starts_with(start))
}

/// Under a false guard, an instruction leaves the flag as it was.
fn needs_earlier_carry(statements: &[Statement]) -> bool {
    let uses_carry = |it: &PtxInstruction| takes_carry(it) || it.opcode.split('.').any(|modifier| modifier == "cc");
    let first = statements.iter().find(|it| matches!(it, Statement::Instruction(it) if uses_carry(it)));
    matches!(first, Some(Statement::Instruction(first)) if takes_carry(first) || first.guard.is_some())
}

/// Adds the variable if this statement needs it. Every statement is shown here before any is lowered.
pub fn prepare(module: &mut Module, statements: &[Statement]) {
    if needs_earlier_carry(statements) && variable(module).is_none() {
        let initializer = Some(module.u32(0));
        module.globals.push(Global { initializer, ..Global::new(VARIABLE, Space::PRIVATE, TypeId::I32) });
    }
}

/// The flag that earlier statements left, if this one needs it.
pub fn restore(b: &mut Builder, statements: &[Statement]) -> Option<Value> {
    let variable = needs_earlier_carry(statements).then(|| variable(b))??;
    let address = b.address_of(variable);
    let word = b.load(TypeId::I32, address, 4);
    Some(b.icmp_imm(Ne, word, 0))
}

pub fn save(b: &mut Builder, carry: Value) {
    if let Some(variable) = variable(b) {
        let address = b.address_of(variable);
        let word = b.resize(carry, TypeId::I32, false);
        b.store(address, word, 4);
    }
}

fn integer_type(s: &mut PtxStep) -> Option<PtxType> {
    s.ty().filter(|ty| ty.is_integer())
}

/// `add`, `sub`, `addc` and `subc`.
pub fn add(s: &mut PtxStep) -> Option<()> {
    let ty = integer_type(s)?;
    let is_sum = s.name.starts_with("add");
    let [left, right] = s.sources([ty; 2])?;
    let result = if ty == PtxType::S32 && s.take("sat") {
        extended(s.b, if is_sum { Std::s_add_sat } else { Std::s_sub_sat }, &[left, right])
    } else {
        with_carries(s, if is_sum { Add } else { Sub }, left, right)?
    };
    s.write(result, ty)
}

/// Adds or subtracts. A name that ends in `c` takes the carry flag, and `.cc` sets it.
fn with_carries(s: &mut PtxStep, op: BinOp, left: Value, right: Value) -> Option<Value> {
    let mut terms = vec![right];
    if s.name.ends_with('c') {
        terms.push(s.b.resize(s.registers.get(CARRY)?, s.b.ty(left), false));
    }
    let sets_carry = s.take("cc");
    let mut result = left;
    let mut carry = s.b.bool(false);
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
pub fn multiply(s: &mut PtxStep) -> Option<()> {
    let ty = integer_type(s)?;
    let left = s.read(1, ty)?;
    let right = s.read(2, ty)?;
    let mut result_type = ty;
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

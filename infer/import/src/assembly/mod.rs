//! Turns inline assembly into plain IR, if it only computes with registers.
//!
//! A statement with no instruction, which only holds back an optimiser, passes its operands through on any target. For
//! x86, each instruction is executed symbolically: a register holds a value of the IR.
//!
//! ```text
//! asm("sqrtss $1, $0", "=x,x")(%v)       =>       call @llvm.x86.asm.sqrtss(%v)
//! ```
//!
//! The processor has no optional features, so `cpuid` and `xgetbv` give zeros.

mod features;
mod ptx;
mod syntax;
mod table;

pub use features::MISSING_FEATURE;
pub use ptx::{PTX_CONSTRAINTS, PTX_STATEMENT, PTX_TEXT};
use rustc_hash::FxHashMap;
use spv_infer_ir::*;
use syntax::{Bindings, Line, RegisterName, X86Operand};

use crate::body::BodyImporter;
use crate::llvm::Assembly;
use crate::text;

type X86Registers = FxHashMap<RegisterName, Value>;

impl BodyImporter<'_, '_> {
    /// The statement's result, or `None` if it cannot be told. Any code that was emitted by then is refused with it.
    pub(super) fn assembly(&mut self, assembly: &Assembly, ty: TypeId, args: &[Value]) -> Option<Value> {
        if self.b.triple.starts_with("nvptx") && !assembly.text.trim_ascii().is_empty() {
            return Some(self.ptx(assembly, ty, args));
        }
        let source = text(assembly.text);
        let bindings = Bindings::parse(&text(assembly.constraints))?;
        let instructions = syntax::instructions(&source);
        if !instructions.is_empty() && !is_x86(&self.b.triple) {
            return None;
        }
        if asks_for_features(&instructions) {
            self.importer.asks_for_features = true;
            return Some(if ty == TypeId::VOID { self.b.undef(ty) } else { self.b.zero(ty) });
        }
        let mut registers: X86Registers = bindings.inputs.iter().cloned().zip(args.iter().copied()).collect();
        for line in bindings.lines(&source, assembly.is_intel)? {
            self.execute(&line, &mut registers)?;
        }
        let mut outputs = Args::new();
        for (register, index) in bindings.outputs.iter().zip(0..) {
            let wanted = if bindings.outputs.len() == 1 { ty } else { self.b.types.member(ty, index).ty };
            outputs.push(reinterpret(&mut self.b, *registers.get(register)?, wanted)?);
        }
        Some(match outputs[..] {
            [] => self.b.undef(ty),
            [only] => only,
            _ => self.b.construct(ty, &outputs),
        })
    }

    fn execute(&mut self, Line { mnemonic, operands }: &Line, registers: &mut X86Registers) -> Option<()> {
        let b = &mut self.b;
        let (destination, value) = match (&**mnemonic, &operands[..]) {
            ("nop" | "pause" | "rep", []) => return Some(()),
            (
                "movdqa" | "movaps" | "vmovdqa" | "vmovaps",
                [X86Operand::Register(to, _), X86Operand::Register(from, _)],
            ) => (to, *registers.get(from)?),
            ("bswap" | "bswapl" | "bswapq", [operand @ X86Operand::Register(register, _)]) => {
                let value = integer(b, registers, &mnemonic["bswap".len()..], operand)?;
                let name = format!("llvm.bswap.i{}", b.types.bits(b.ty(value)));
                let ty = b.ty(value);
                (register, self.call_by_name(name, &[value], ty))
            }
            ("mul" | "mull" | "mulq" | "div" | "divl" | "divq", [operand]) => {
                let operand = integer(b, registers, &mnemonic["mul".len()..], operand)?;
                return multiply_or_divide(b, registers, mnemonic.starts_with("div"), operand);
            }
            (_, [X86Operand::Register(to, _), ..]) => (to, self.look_up(mnemonic, operands, registers)?),
            _ => return None,
        };
        registers.insert(destination.clone(), value);
        Some(())
    }

    /// An instruction of the table.
    fn look_up(&mut self, mnemonic: &str, operands: &[X86Operand], registers: &X86Registers) -> Option<Value> {
        let row = table::row(mnemonic)?;
        let mut operands = operands.to_vec();
        if mnemonic == "sha256rnds2" && operands.len() == 2 {
            operands.push(X86Operand::Register("xmm0".into(), None));
        }
        let immediate = match row.has_immediate.then(|| operands.pop()).flatten() {
            Some(X86Operand::Immediate(value)) => Some(self.b.int(TypeId::I8, value)),
            // A constraint such as `i` passes the number as an argument.
            Some(X86Operand::Register(name, _)) => {
                Some(self.b.module.int(TypeId::I8, self.b.as_signed(*registers.get(&name)?)?))
            }
            None => None,
        };
        let ty = self.b.types.vector(row.lanes.0, row.lanes.1);
        let first = operands.len().checked_sub(row.sources.len())?;
        let mut args = Args::new();
        for &position in row.sources {
            let X86Operand::Register(name, _) = &operands[first + position] else { return None };
            args.push(reinterpret(&mut self.b, *registers.get(name)?, ty)?);
        }
        args.extend(immediate);
        Some(self.call_by_name(format!("llvm.x86.{}", row.function), &args, ty))
    }

    pub(super) fn call_by_name(&mut self, name: String, args: &[Value], result: TypeId) -> Value {
        let known = self.importer.assembly_functions.get(&name).copied();
        let callee = known.unwrap_or_else(|| self.declare(&name, args, result));
        self.importer.assembly_functions.insert(name, callee);
        self.b.call(callee, args)
    }
}

/// Whether a statement is a `cpuid` or an `xgetbv`, with nothing else but what keeps a register from it.
fn asks_for_features(instructions: &[String]) -> bool {
    let is_question = |instruction: &String| matches!(&**instruction, "cpuid" | "xgetbv" | ".byte 0x0f, 0x01, 0xd0");
    let only_moves = |it: &String| ["mov", "xchg", "push", "pop"].iter().any(|start| it.starts_with(start));
    instructions.iter().any(is_question) && instructions.iter().all(|it| is_question(it) || only_moves(it))
}

/// A register's value as another type of its size. What the rest of a wider register holds is not followed.
fn reinterpret(b: &mut Builder, value: Value, ty: TypeId) -> Option<Value> {
    let is_plain = |ty| b.types.is_int(ty) || b.types.is_float(ty);
    let own = b.ty(value);
    let fits = own == ty || is_plain(own) && is_plain(ty) && b.types.bits(own) == b.types.bits(ty);
    fits.then(|| b.bitcast(value, ty))
}

/// An operand of 32 or 64 bits, unless the mnemonic's suffix or the operand asks for another width than it has.
fn integer(b: &Builder, registers: &X86Registers, suffix: &str, operand: &X86Operand) -> Option<Value> {
    let X86Operand::Register(name, part) = operand else { return None };
    let value = *registers.get(name)?;
    let (own_part, own_suffix) = match b.ty(value) {
        TypeId::I32 => ('k', "l"),
        TypeId::I64 => ('q', "q"),
        _ => return None,
    };
    (part.is_none_or(|part| part == own_part) && ["", own_suffix].contains(&suffix)).then_some(value)
}

/// These take and give a number of twice the width, in `dx` and `ax`.
fn multiply_or_divide(b: &mut Builder, registers: &mut X86Registers, is_division: bool, operand: Value) -> Option<()> {
    let ty = b.ty(operand);
    let bits = b.types.lane_bits(b.ty(operand));
    let double = b.types.int(2 * bits);
    let widened = |b: &mut Builder, value| reinterpret(b, value, ty).map(|value| b.resize(value, double, false));
    let low = widened(b, *registers.get("ax")?)?;
    let operand = widened(b, operand)?;
    let results = if is_division {
        let high = widened(b, *registers.get("dx")?)?;
        let raised = b.binary_imm(BinOp::Shl, high, bits.into());
        let dividend = b.binary(BinOp::Or, raised, low);
        let quotient = b.binary(BinOp::UDiv, dividend, operand);
        let covered = b.binary(BinOp::Mul, quotient, operand);
        [quotient, b.binary(BinOp::Sub, dividend, covered)]
    } else {
        let product = b.binary(BinOp::Mul, low, operand);
        [product, b.binary_imm(BinOp::LShr, product, bits.into())]
    };
    for (register, result) in ["ax", "dx"].into_iter().zip(results) {
        registers.insert(register.into(), b.resize(result, ty, false));
    }
    Some(())
}

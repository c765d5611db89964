//! Serves the allocas whose size or number is known only at run time, by bump allocation.
//!
//! A function that has any gets one array of its own, and a count of how much of that is taken:
//!
//! ```text
//! float row[n];      =>      if (n * 4 > sizeof stack - top) panic();
//!                            row = stack + top; top += n * 4;
//! ```
//!
//! `llvm.stacksave` gives that count, in the shape of a pointer, and `llvm.stackrestore` sets it.

use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use crate::panics::traps::{declare_trap, panic_if};

const SAVE: &str = "llvm.stacksave";
const RESTORE: &str = "llvm.stackrestore";

/// Whether it is an intrinsic that saves or restores the top of the stack.
pub(crate) fn is_on_stack(function: &Function) -> bool {
    function.name.starts_with(SAVE) || function.name.starts_with(RESTORE)
}

fn is_dynamic(inst: &Inst) -> bool {
    matches!(inst.op, Op::Alloca { .. }) && !inst.args.is_empty()
}

/// Makes a function free its allocas as it returns, so that all its calls can share one array.
pub(super) fn free_on_return(b: &mut Builder) {
    if !b.body.code().any(|(_, inst)| is_dynamic(inst)) {
        return;
    }
    let pointer = b.types.ptr(Space::FUNCTION);
    let save = b.functions.push(Function::new(SAVE, &[], pointer));
    let restore = b.functions.push(Function::new(RESTORE, &[pointer], TypeId::VOID));
    let mark = b.at_entry(|b| b.call(save, &[]));
    for block in b.body.order.clone() {
        if b.body[b.body.terminator(block)].op == Op::Return {
            b.before_terminator(block, |b| b.call(restore, &[mark]));
        }
    }
}

/// `bytes` is the size of each function's array.
pub fn lower(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let functions = if module.has(InstKind::Alloca) { module.definitions() } else { Vec::new() };
    for function in functions {
        let allocas = module.body(function).code().filter(|(_, inst)| is_dynamic(inst));
        let aligns =
            allocas.filter_map(|(_, inst)| if let Op::Alloca { align, .. } = inst.op { Some(align) } else { None });
        if let Some(align) = aligns.max() {
            let trap = declare_trap(module, "its allocas need more than --alloca-size allows");
            lower_in(&mut Builder::new(module, function), config.reserves.alloca_bytes, align.max(4), trap)?;
        }
    }
    if module.live_functions().all(|(_, function)| !is_on_stack(function)) {
        return Ok(());
    }
    // The other functions have nothing to free.
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Call(callee) if is_on_stack(&module.functions[callee])),
        |b, id| Ok(Rewrite::Replace(b.module.undef(b.body[id].ty))),
    )
}

/// Memory is counted in units of `unit` bytes, which is aligned enough for every alloca.
fn lower_in(b: &mut Builder, bytes: u32, unit: u32, trap: FuncId) -> Result<()> {
    let capacity = bytes.div_ceil(unit).max(1);
    let ty = b.types.array(TypeId::I8, u64::from(capacity) * u64::from(unit));
    let stack = b.alloca_aligned(ty, unit);
    let top = b.alloca(TypeId::I32);
    let zero = b.u32(0);
    let capacity = b.u32(capacity);
    let unit = i64::from(unit);
    b.at_entry(|b| b.store(top, zero, 4));
    b.rewrite(|b, id| {
        let Inst { op, ty, args, .. } = b.body[id].clone();
        Ok(match (op, &args[..]) {
            (Op::Alloca { ty: element, .. }, &[count]) => {
                let size = b.types.size(element).max(1) as i64;
                let taken = b.load(TypeId::I32, top, 4);
                // The count is compared before it is multiplied, which might overflow.
                let units_left = b.binary(BinOp::Sub, capacity, taken);
                let bytes_left = b.binary_imm(BinOp::Mul, units_left, unit);
                let fitting = b.binary_imm(BinOp::UDiv, bytes_left, size);
                let wide = if b.types.bits(b.ty(count)) > 32 { b.ty(count) } else { TypeId::I32 };
                let [asked, fitting] = [count, fitting].map(|number| b.resize(number, wide, false));
                let overflows = b.icmp(IntPredicate::Ugt, asked, fitting);
                panic_if(b, overflows, trap);

                let count = b.resize(count, TypeId::I32, false);
                let length = b.binary_imm(BinOp::Mul, count, size);
                let padded = b.binary_imm(BinOp::Add, length, unit - 1);
                let units = b.binary_imm(BinOp::UDiv, padded, unit);
                let new_top = b.binary(BinOp::Add, taken, units);
                b.store(top, new_top, 4);
                Rewrite::Replace(b.offset(stack, 0, &[(taken, unit)]))
            }
            (Op::Call(callee), []) if b.functions[callee].name.starts_with(SAVE) => {
                let taken = b.load(TypeId::I32, top, 4);
                Rewrite::Replace(b.cast(CastOp::IntToPtr, taken, ty))
            }
            (Op::Call(callee), &[mark]) if b.functions[callee].name.starts_with(RESTORE) => {
                let taken = b.cast(CastOp::PtrToInt, mark, TypeId::I32);
                b.store(top, taken, 4);
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        })
    })
}

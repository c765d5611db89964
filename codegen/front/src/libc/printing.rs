//! `puts` and `putchar`, which LLVM simplifies `printf` to.

use spv_infer_ir::*;

use crate::call::{Declaration, Lowering, lowering, require};
use crate::opencl::printing::{or_failure, print, string_constant};

pub(super) fn puts(module: &Module, d: &Declaration) -> Option<Lowering> {
    require(d.result == TypeId::I32 && module.has_flat_pointers)?;
    d.fits("i:p").and(lowering(|b, call| {
        let format = string_constant(b, "%s\n");
        print(b, &[format, call.args[0]])
    }))
}

pub(super) fn putchar(module: &Module, d: &Declaration) -> Option<Lowering> {
    require(d.result == TypeId::I32 && module.has_flat_pointers)?;
    d.fits("i:=").and(lowering(|b, call| put_character(b, call.args[0])))
}

/// Gives the byte that it wrote, or `EOF`.
pub(super) fn put_character(b: &mut Builder, character: Value) -> Value {
    let format = string_constant(b, "%c");
    let status = print(b, &[format, character]);
    let byte = b.binary_imm(BinOp::And, character, 0xff);
    or_failure(b, status, byte)
}

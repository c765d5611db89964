//! `puts` and `putchar`, which LLVM simplifies `printf` to.

use spv_infer_ir::*;

use crate::call::{CallLowering, Declaration, lowering, require};
use crate::opencl::printing::{or_failure, print, string_constant};

pub(super) fn resolve(module: &Module, d: &Declaration) -> Option<CallLowering> {
    require(d.result == TypeId::I32 && module.has_flat_pointers)?;
    match d.name {
        "puts" => d.fits("i:p").and(lowering(|b, call| print_with(b, "%s\n", &call.args))),
        _ => d.fits("i:=").and(lowering(|b, call| put_character(b, call.args[0]))),
    }
}

/// `printf`, with a format that the program does not hold.
pub(super) fn print_with(b: &mut Builder, format: &str, args: &[Value]) -> Value {
    let format = string_constant(b, format);
    print(b, &[&[format], args].concat())
}

/// Gives the byte that it wrote, or `EOF`.
pub(super) fn put_character(b: &mut Builder, character: Value) -> Value {
    let status = print_with(b, "%c", &[character]);
    let byte = b.binary_imm(BinOp::And, character, 0xff);
    or_failure(b, status, byte)
}

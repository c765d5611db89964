//! Output to `stdout` and `stderr`, which both go where `printf`'s text does. Any other stream is left undefined.
//!
//! Programs reach these without naming them: glibc's header makes `putchar(c)` a `putc(c, stdout)`, and LLVM makes
//! `fprintf` of plain text an `fwrite`.

use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::evaluate::constant_string;
use spv_infer_ir::*;
use spv_infer_runtime::STANDARD_STREAMS;

use super::printing::{print_with, put_character};
use crate::opencl::printing::print;

pub fn lower(module: &mut Module) -> Result<()> {
    if !module.has_flat_pointers || !module.live_globals().any(|(_, global)| is_standard(global)) {
        return Ok(());
    }
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Call(callee) if module.functions[callee].body.is_none()),
        |b, id| Ok(write(b, id).map_or(Rewrite::Keep, Rewrite::Replace)),
    )?;
    // Nothing defines the streams, so their loads must go.
    module.remove_dead_code();
    module.remove_unreachable();
    Ok(())
}

fn is_standard(global: &Global) -> bool {
    global.initializer.is_none() && STANDARD_STREAMS.contains(&&*global.name)
}

fn is_stream(b: &Builder, value: Value) -> bool {
    let Some(load @ Inst { op: Op::Load { .. }, .. }) = b.body.definition(value) else { return false };
    b.as_global(base_and_offset(b, &b.body, load.pointer()).0).is_some_and(|id| is_standard(&b.globals[id]))
}

/// Gives the call's result, if it writes to a standard stream.
fn write(b: &mut Builder, call: InstId) -> Option<Value> {
    let Inst { op: Op::Call(callee), ty, args, .. } = b.body[call].clone() else { return None };
    let name = b.functions[callee].name.clone();
    let is_text = |value| b.types.is_pointer(b.ty(value));
    match (name.trim_end_matches("_unlocked"), &args[..], ty) {
        ("putc" | "fputc" | "_IO_putc", &[character, stream], TypeId::I32)
            if is_stream(b, stream) && b.ty(character) == ty =>
        {
            Some(put_character(b, character))
        }
        ("fputs", &[text, stream], TypeId::I32) if is_stream(b, stream) && is_text(text) => {
            Some(print_with(b, "%s", &[text]))
        }
        ("fprintf", &[stream, format, ..], TypeId::I32) if is_stream(b, stream) && is_text(format) => {
            Some(print(b, &args[1..]))
        }
        ("fwrite", &[text, size, count, stream], _) if is_stream(b, stream) && b.ty(count) == ty => {
            let length = b.as_bits(size)?.checked_mul(b.as_bits(count)?).filter(|&length| length != 0)?;
            // A string ends at its first zero, and has no bytes that are not UTF-8. `fwrite` would write those too.
            let text = constant_string(b, text).filter(|text| !text.contains(char::REPLACEMENT_CHARACTER))?;
            let format = text.get(..usize::try_from(length).ok()?)?.replace('%', "%%");
            let status = print_with(b, &format, &[]);
            let has_failed = b.icmp_imm(IntPredicate::Slt, status, 0);
            let none = b.int(ty, 0);
            Some(b.select(has_failed, none, count))
        }
        ("fflush", &[stream], TypeId::I32) if is_stream(b, stream) => Some(b.u32(0)),
        _ => None,
    }
}

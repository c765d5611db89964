//! `puts` and `putchar`, which LLVM simplifies `printf` to.

use spv_infer_core::ir::*;

use crate::stage1_builtins::call::{Declaration, Lowering, lowering};
use crate::stage1_builtins::opencl::printing::print;

/// Lowers a function of one argument to a `printf` of it.
pub(super) fn with_format(module: &mut Module, d: &Declaration, pattern: &str, format: &str) -> Option<Lowering> {
    if d.result != TypeId::I32 || !module.has_flat_pointers {
        return None;
    }
    d.fits(pattern)?;
    let format = string_constant(module, format);
    lowering(move |b, call| print(b, &[format, call.args[0]]))
}

fn string_constant(module: &mut Module, text: &str) -> Value {
    let bytes: Box<[Value]> = text.bytes().chain([0]).map(|byte| module.int(TypeId::I8, byte.into())).collect();
    let ty = module.types.array(TypeId::I8, bytes.len() as u64);
    let initializer = Some(module.constant(ty, Const::Composite(bytes)));
    let global =
        module.globals.push(Global { initializer, is_constant: true, ..Global::new("format", Space::CONSTANT, ty) });
    module.address_of(global)
}

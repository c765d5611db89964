//! `puts` and `putchar`, which LLVM simplifies `printf` to.

use spv_infer_core::ir::*;

use crate::stage1_builtins::call::{Declaration, Lowering, lowering};
use crate::stage1_builtins::opencl::printing::{print, string_constant};

/// Lowers a function of one argument to a `printf` of it.
pub(super) fn with_format(module: &mut Module, d: &Declaration, pattern: &str, format: &str) -> Option<Lowering> {
    if d.result != TypeId::I32 || !module.has_flat_pointers {
        return None;
    }
    d.fits(pattern)?;
    let format = string_constant(module, format);
    lowering(move |b, call| print(b, &[format, call.args[0]]))
}

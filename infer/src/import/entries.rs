//! Makes functions into kernels.

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::{Diagnostic, Result};

/// Makes `function` a kernel called `name`, unless it is that entry point already. Gives the kernel.
pub(super) fn make_kernel(module: &mut Module, function: FuncId, name: &str, is_used: bool) -> Result<FuncId> {
    let source = &module.functions[function];
    let retyped: Vec<Option<Space>> = source.params.iter().map(|param| kernel_space(module, param)).collect();
    let is_ready = *source.name == *name && retyped.iter().all(Option::is_none);
    if source.entry.as_ref().is_some_and(|entry| is_ready || entry.stage != Stage::Kernel) {
        return Ok(function);
    }
    if source.result != TypeId::VOID {
        let refusal = Diagnostic::new("a kernel cannot return a value").in_function(module, function);
        return Err(refusal.help("write the result through a pointer parameter"));
    }
    let kernel = if is_used && !is_ready || *source.name != *name { wrap(module, function, name) } else { function };
    module.functions[kernel].entry = Some(Entry { stage: Stage::Kernel, modes: Vec::new() });
    module.functions[kernel].linkage = Linkage::External;
    let mut b = Builder::new(module, kernel);
    let (first_cast, mut replacements) = (b.body.insts.next_key(), FxHashMap::default());
    for (position, space) in retyped.into_iter().enumerate().filter_map(|(position, space)| Some((position, space?))) {
        let (id, ty) = (b.body.params[position], b.types.ptr(space));
        b.functions[kernel].params[position].ty = ty;
        let old = std::mem::replace(&mut b.body[id].ty, ty);
        replacements.insert(id.into(), b.at_entry(|b| b.cast(CastOp::Space, id.into(), old)));
    }
    b.replace_uses(&replacements, first_cast);
    Ok(kernel)
}

/// The space that a kernel's parameter must move to, if any.
fn kernel_space(module: &Module, param: &Param) -> Option<Space> {
    let space = module.types.space(param.ty)?;
    let wanted = if param.by_value.is_some() { Space::FUNCTION } else { Space::GLOBAL };
    (space != wanted && (space == Space::GENERIC || param.by_value.is_some())).then_some(wanted)
}

/// A new function that only calls `function`, which keeps its signature for its other callers.
fn wrap(module: &mut Module, function: FuncId, name: &str) -> FuncId {
    let inner = &mut module.functions[function];
    let outer = Function {
        params: inner.params.clone(),
        metadata: inner.metadata.clone(),
        ..Function::new(name, &[], TypeId::VOID)
    };
    if *inner.name == *name {
        (inner.name, inner.entry, inner.linkage) = (format!("{name}.body").into(), None, Linkage::Internal);
    }
    let wrapper = module.functions.push(outer);
    let mut b = Builder::new(module, wrapper);
    b.call(function, &b.params());
    b.ret(None);
    wrapper
}

//! Finds kernels, and frees their signatures to change.

use rustc_hash::FxHashSet;
use spv_infer_core::ir::*;

pub fn kernels(module: &Module) -> Vec<FuncId> {
    module.entries().into_iter().filter(|&id| module.functions[id].is_kernel()).collect()
}

pub fn called_functions(graph: &CallGraph) -> FxHashSet<FuncId> {
    graph.callees.values().flatten().copied().collect()
}

/// A kernel that is also called keeps its parameters, and a new function becomes the entry point.
pub fn wrap(module: &mut Module, id: FuncId) -> FuncId {
    let inner = &mut module.functions[id];
    let (params, metadata, linkage) = (inner.params.clone(), inner.metadata.clone(), inner.linkage);
    let plain = Function::new(&inner.name, &[], TypeId::VOID);
    let outer = Function { params, metadata, linkage, entry: inner.entry.take(), ..plain };
    (inner.name, inner.linkage) = (format!("{}.body", inner.name).into(), Linkage::Internal);
    let wrapper = module.functions.push(outer);
    let mut b = Builder::new(module, wrapper);
    b.call(id, &b.params());
    b.ret(None);
    wrapper
}

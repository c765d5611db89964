//! Passes `local` variables down from the kernel to the functions that name them.
//!
//! OpenCL C declares them in kernels only, but optimisers and CUDA move them elsewhere. SPIR-V allows that, and PoCL
//! then gives the kernel and its callee different memory.

use std::collections::BTreeSet;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

/// A function keeps its variables if taking them would give it more parameters than this.
const MAX_PARAMS: usize = 200;

pub fn pass_local_variables(module: &mut Module) {
    if module.live_globals().all(|(_, global)| global.space != Space::WORKGROUP) {
        return;
    }
    let (mut named, mut has_address) = (SecondaryMap::<FuncId, BTreeSet<Value>>::new(), EntitySet::new());
    for (function, body) in module.bodies() {
        for &arg in body.code().flat_map(|(_, inst)| &inst.args) {
            match module.as_const(arg) {
                Some(&Const::Global(id)) if module.globals[id].space == Space::WORKGROUP => {
                    _ = named[function].insert(arg)
                }
                Some(&Const::Function(id)) => _ = has_address.insert(id),
                _ => {}
            }
        }
    }
    if module.bodies().all(|(id, _)| named[id].is_empty() || module.functions[id].is_root()) {
        return;
    }
    let (graph, mut taken) = (CallGraph::new(module), SecondaryMap::<FuncId, Vec<Value>>::new());
    for id in graph.bottom_up() {
        let mut needed = std::mem::take(&mut named[id]);
        needed.extend(graph.callees[id].iter().flat_map(|&callee| &taken[callee]));
        if needed.is_empty() {
            continue;
        }
        let function = &module.functions[id];
        let is_fixed = function.is_root() || has_address.contains(id) || graph.is_recursive(id);
        if !is_fixed && function.params.len() + needed.len() <= MAX_PARAMS {
            taken[id] = needed.into_iter().collect();
        }
        let mut b = Builder::new(module, id);
        let params: FxHashMap<Value, Value> =
            taken[id].iter().map(|&variable| (variable, b.add_param(Param::new(b.ty(variable), Name::NONE)))).collect();
        b.body.edit_values(|_, inst| {
            if let Op::Call(callee) = inst.op {
                inst.args.extend_from_slice(&taken[callee]);
            }
            for arg in &mut inst.args {
                *arg = params.get(arg).copied().unwrap_or(*arg);
            }
        });
    }
}

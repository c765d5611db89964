//! Passes variables down from the kernel to the functions that name them, as lambda lifting does.
//!
//! ```text
//! thread_local int n;                     void count(int *n) { ++*n; }
//! void count() { ++n; }           =>      kernel void k() { int n = 0; count(&n); }
//! kernel void k() { count(); }
//! ```
//!
//! OpenCL has no variable at program scope for each work item, so a thread-local one becomes the kernel's own.
//!
//! OpenCL C declares `local` variables in kernels only, but optimisers and CUDA move them elsewhere. SPIR-V allows
//! that, and PoCL then gives the kernel and its callee different memory.

use std::collections::BTreeSet;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::evaluate;
use spv_infer_ir::*;

/// A function keeps its variables if taking them would give it more parameters than this.
const MAX_PARAMS: usize = 200;

pub fn pass_local_variables(module: &mut Module) {
    pass_down(module, Space::WORKGROUP, Space::WORKGROUP);
}

pub fn allocate_thread_locals(module: &mut Module) -> Result<()> {
    if module.live_globals().all(|(_, global)| global.space != Space::PRIVATE) {
        return Ok(());
    }
    // Each use must be one that takes a pointer to any space.
    for (function, body) in module.bodies() {
        for (id, inst) in body.code() {
            let takes_any_space = matches!(inst.op, Op::Cast(CastOp::Space) | Op::Load { .. } | Op::Store { .. });
            if inst.args[usize::from(takes_any_space)..].iter().any(|&arg| is_in(module, arg, Space::PRIVATE)) {
                let message = "OpenCL has no thread-local variables, so one can only be loaded, stored or cast";
                return Err(Diagnostic::new(message).at(module, function, body, id));
            }
        }
    }
    let keepers = pass_down(module, Space::PRIVATE, Space::FUNCTION);
    let called = module.call_graph().called();
    for (function, variables) in keepers {
        if module.functions[function].entry.is_none() || called.contains(function) {
            let name = symbol(&module.functions[function].name);
            let message = format!("{name} uses a thread-local variable, and its callers cannot be made to pass it");
            return Err(
                Diagnostic::new(message).help("use the variable only in kernels and in functions that are `static`")
            );
        }
        let mut b = Builder::new(module, function);
        let first_new = b.body.insts.next_key();
        let allocas = b.at_entry(|b| variables.into_iter().map(|variable| (variable, allocate(b, variable))).collect());
        b.replace_uses(&allocas, first_new);
    }
    for global in module.globals.values_mut() {
        global.removed |= global.space == Space::PRIVATE && global.initializer.is_some();
    }
    Ok(())
}

fn allocate(b: &mut Builder, variable: Value) -> Value {
    let global = b.as_global(variable).expect("only globals are passed down");
    let Global { ty, align, initializer, .. } = b.globals[global];
    let align = align.max(b.types.align(ty) as u32);
    let alloca = b.alloca_aligned(ty, align);
    if let Some(initializer) = initializer {
        let value = evaluate(b, initializer);
        b.store(alloca, value, align);
    }
    alloca
}

fn is_in(module: &Module, value: Value, space: Space) -> bool {
    let is_wanted =
        |global: &Global| global.space == space && (space != Space::PRIVATE || global.initializer.is_some());
    module.as_global(value).is_some_and(|id| is_wanted(&module.globals[id]))
}

/// Makes each variable of `space` a parameter in `param_space`, wherever a signature can change. The answer lists the
/// other functions that need variables, with the variables that they still name.
fn pass_down(module: &mut Module, space: Space, param_space: Space) -> Vec<(FuncId, BTreeSet<Value>)> {
    let mut keepers = Vec::new();
    if module.live_globals().all(|(_, global)| global.space != space) {
        return keepers;
    }
    let mut named = SecondaryMap::<FuncId, BTreeSet<Value>>::new();
    let mut has_address = EntitySet::new();
    for (function, body) in module.bodies() {
        for &arg in body.code().flat_map(|(_, inst)| &inst.args) {
            if is_in(module, arg, space) {
                named[function].insert(arg);
            } else if let Some(&Const::Function(id)) = module.as_const(arg) {
                has_address.insert(id);
            }
        }
    }
    let graph = module.call_graph();
    let mut taken = SecondaryMap::<FuncId, Vec<Value>>::new();
    for id in graph.bottom_up() {
        let mut needed = std::mem::take(&mut named[id]);
        needed.extend(graph.callees[id].iter().flat_map(|&callee| &taken[callee]));
        if needed.is_empty() {
            continue;
        }
        let function = &module.functions[id];
        let is_fixed = function.is_root() || has_address.contains(id) || graph.is_recursive(id);
        if is_fixed || function.params.len() + needed.len() > MAX_PARAMS {
            keepers.push((id, needed));
        } else {
            taken[id] = needed.into_iter().collect();
        }
        let mut b = Builder::new(module, id);
        let pointer = b.types.ptr(param_space);
        let params: FxHashMap<Value, Value> =
            taken[id].iter().map(|&variable| (variable, b.add_param(Param::new(pointer, Name::NONE)))).collect();
        b.body.edit_values(|_, inst| {
            if let Op::Call(callee) = inst.op {
                inst.args.extend_from_slice(&taken[callee]);
            }
            for arg in &mut inst.args {
                *arg = params.get(arg).copied().unwrap_or(*arg);
            }
        });
    }
    keepers
}

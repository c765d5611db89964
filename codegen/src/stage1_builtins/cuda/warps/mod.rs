//! Warps, in one of two forms that give the same results.
//!
//! | The device has | A warp is | Lanes exchange values by | They are kept together by |
//! |---|---|---|---|
//! | subgroups of a warp's size | a subgroup | its shuffles and ballots | `subgroups` |
//! | anything else | a run of the block's threads | workgroup memory, between barriers | `lockstep` |
//!
//! `exchange` has the few primitives in both forms, and every operation of CUDA and HIP is written in those.

mod exchange;
mod lockstep;
mod schedule;
mod subgroups;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, Result};

use crate::support::kernels::{called_functions, wrap};
use crate::support::warps::is_warp_operation;
use crate::target::Profile;
pub use exchange::Warp;

/// The kernels that may come to an operation of a warp.
pub fn find_kernels(module: &mut Module) -> Result<Vec<FuncId>> {
    if !module.live_functions().any(|(_, function)| is_warp_operation(function)) {
        return Ok(Vec::new());
    }
    let graph = CallGraph::new(module);
    let is_operation = |inst: &Inst| matches!(inst.op, Op::Call(it) if is_warp_operation(&module.functions[it]));
    let (users, called) = (reaching(module, &graph, is_operation), called_functions(&graph));
    let mut kernels = Vec::new();
    for id in users.iter() {
        if module.functions[id].is_kernel() {
            kernels.push(if called.contains(&id) { wrap(module, id) } else { id });
        } else if module.functions[id].is_root() {
            let refusal =
                Diagnostic::new("an exported function cannot use its warp, since that changes the kernel too");
            return Err(refusal.in_function(module, id).help("pass the kernel's file as one more input"));
        }
    }
    Ok(kernels)
}

/// Follows the lowering of the operations, in the kernels that `find_kernels` gave.
pub fn keep_together(module: &mut Module, profile: &Profile, kernels: &[FuncId]) -> Result<()> {
    if kernels.is_empty() {
        Ok(())
    } else if Warp::of(module, profile).is_subgroup() {
        subgroups::make_warps(module, profile, kernels)
    } else {
        lockstep::run_in_lockstep(module, kernels)
    }
}

/// The functions that have a `wanted` instruction, or call one that does.
fn reaching(module: &Module, graph: &CallGraph, wanted: impl Fn(&Inst) -> bool) -> EntitySet<FuncId> {
    let mut found = EntitySet::new();
    for component in graph.components.iter() {
        let mut code = component.iter().flat_map(|&id| &module.functions[id].body).flat_map(Body::code);
        if code.any(|(_, inst)| wanted(inst) || matches!(inst.op, Op::Call(callee) if found.contains(callee))) {
            found.extend(component.iter().copied());
        }
    }
    found
}

/// Gives `kernels` their own copies of the helpers that lead to a `wanted` instruction, and returns the copies. The
/// other kernels keep the originals, which stay as they are.
fn separate_helpers(module: &mut Module, kernels: &[FuncId], wanted: impl Fn(&Module, &Inst) -> bool) -> Vec<FuncId> {
    let graph = CallGraph::new(module);
    let leads_there = reaching(module, &graph, |inst| wanted(module, inst));
    let (mut copies, mut copy_of) = (Vec::new(), FxHashMap::default());
    for helper in graph.reached_from(kernels).into_iter().skip(kernels.len()) {
        if leads_there.contains(helper) {
            let copy = module.copy_function(helper);
            // The solver may merge the instances of one function, and this one will differ from its original.
            module.functions[copy].instance_of = None;
            copies.push(copy);
            copy_of.insert(helper, copy);
        }
    }
    for &function in kernels.iter().chain(&copies) {
        module.body_mut(function).edit_values(|_, inst| {
            if let Op::Call(callee) = &mut inst.op {
                *callee = copy_of.get(callee).copied().unwrap_or(*callee);
            }
        });
    }
    copies
}

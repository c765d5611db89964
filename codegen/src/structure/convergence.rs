//! Keeps a subgroup together for its operations.
//!
//! Vulkan brings invocations together at a merge block only if their whole workgroup reached its header together. So in
//! `if (a) { if (b) x = f(); reduce(x); }` the reduction may see only some of its subgroup, even if they all agree on
//! `a`. The mode `MaximallyReconvergesKHR` rules that out. Such a kernel asks for it, or is refused if
//! the device lacks it.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::*;
use spv_infer_targets::meetings::native_scope;
use spv_infer_targets::{Subgroups, native};

use super::verify::merge_block;

/// What a call to a function may do.
#[derive(Clone, Copy, Default)]
struct MergeSummary {
    has_merge: bool,
    has_operation: bool,
    /// Whether an operation follows a merge, which is a hazard if the call is inside a construct.
    has_operation_after_merge: bool,
    /// The first operation, or call of one, that follows a merge inside a construct.
    hazard: Option<(FuncId, InstId)>,
}

pub fn keep_subgroups_together(module: &mut Module, device: Subgroups) -> Result<()> {
    if !module.code().any(|inst| is_operation(module, inst)) {
        return Ok(());
    }
    let mut summaries = SecondaryMap::<FuncId, MergeSummary>::new();
    for function in module.call_graph().bottom_up() {
        if let Some(body) = &module.functions[function].body {
            summaries[function] = find_hazards(module, function, body, &summaries);
        }
    }
    for id in module.entries().into_iter().filter(|&id| summaries[id].has_operation) {
        // A shader's own language promises no more than Vulkan does.
        let hazard = summaries[id].hazard.filter(|_| module.functions[id].is_kernel());
        if let Some((function, inst)) = hazard
            && !device.may_need_maximal_reconvergence
        {
            let message =
                "this subgroup operation follows a nested branch, after which the device need not rejoin its lanes";
            let refusal = Diagnostic::new(message).at(module, function, module.body(function), inst);
            return Err(refusal.help("if your device can, add --feature maximal-reconvergence"));
        }
        if device.has_maximal_reconvergence || hazard.is_some() {
            let entry = module.functions[id].entry.as_mut().expect("an entry point has an entry");
            entry.modes.push(native::mode(spirv::ExecutionMode::MaximallyReconvergesKHR, &[]));
        }
    }
    Ok(())
}

fn is_operation(module: &Module, inst: &Inst) -> bool {
    native_scope(module, inst) == Some(Scope::Subgroup)
}

fn find_hazards(
    module: &Module,
    function: FuncId,
    body: &Body,
    callees: &SecondaryMap<FuncId, MergeSummary>,
) -> MergeSummary {
    let mut summary = MergeSummary::default();
    // The blocks come in the order of their constructs, so those inside one are between its header and its merge.
    let mut outer_merge = None;
    let mut merges = EntitySet::new();
    let mut follows_inner_merge = false;
    for &block in &body.order {
        if outer_merge == Some(block) {
            outer_merge = None;
            follows_inner_merge = false;
            summary.has_merge = true;
        } else if merges.contains(block) {
            follows_inner_merge = true;
            summary.has_merge = true;
        }
        for &id in &body.blocks[block].insts {
            let step = match body[id].op {
                Op::Call(callee) => callees[callee],
                _ => MergeSummary { has_operation: is_operation(module, &body[id]), ..MergeSummary::default() },
            };
            let is_inside = outer_merge.is_some();
            if is_inside && (step.has_operation && follows_inner_merge || step.has_operation_after_merge) {
                summary.hazard.get_or_insert((function, id));
            }
            summary.hazard = summary.hazard.or(step.hazard);
            summary.has_operation |= step.has_operation;
            summary.has_operation_after_merge |=
                step.has_operation && summary.has_merge || step.has_operation_after_merge;
            summary.has_merge |= step.has_merge;
            follows_inner_merge |= is_inside && step.has_merge;
        }
        if let Some(merge) = merge_block(body, block) {
            merges.insert(merge);
            outer_merge = outer_merge.or(Some(merge));
        }
    }
    summary
}

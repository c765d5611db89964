//! Avoids what is valid, and yet stops a driver that reads the module back into LLVM IR.

use smallvec::SmallVec;
use spv_infer_ir::edit::edges::gather;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

/// Intel's vectoriser writes the name of each function that a kernel calls into a list, of which these are the syntax.
const SEPARATORS: [char; 3] = [',', '(', ')'];

pub fn suit_readers(module: &mut Typed, _: &mut Context) -> Result<()> {
    rename_callees(module);
    join_repeated_edges(module);
    inline_paths_to_variables(module);
    Ok(())
}

/// PoCL can reach a program-scope variable only from a kernel's own body. It inlines each function that names one, and
/// fails to link if that leaves the variable in a caller which it does not inline.
fn inline_paths_to_variables(module: &mut Module) {
    if module.live_globals().all(|(_, global)| global.space != Space::GLOBAL) {
        return;
    }
    let is_variable = |&arg: &Value| module.as_global(arg).is_some_and(|id| module.globals[id].space == Space::GLOBAL);
    let names_variable = |inst: &Inst| inst.args.iter().any(is_variable);
    let reaching = module.call_graph().reaching(module, names_variable);
    let is_between = |&id: &FuncId| {
        module.functions[id].entry.is_none() && !module.body(id).code().any(|(_, inst)| names_variable(inst))
    };
    let between: Vec<FuncId> = reaching.iter().filter(is_between).collect();
    for id in between {
        module.functions[id].inlining = Inlining::Always;
    }
}

/// Zig names the instance of a generic function `scale(u32,3)`. An exported one keeps that name for other modules.
fn rename_callees(module: &mut Module) {
    let mut awkward = module.definitions();
    awkward.retain(|&id| module.functions[id].entry.is_none() && module.functions[id].name.contains(SEPARATORS));
    if awkward.is_empty() {
        return;
    }
    let called = module.call_graph().called();
    for id in awkward.into_iter().filter(|id| called.contains(*id)) {
        if module.functions[id].is_root() {
            module.wrap(id);
        }
        module.functions[id].name = module.functions[id].name.replace(SEPARATORS, "_").into();
    }
}

/// A phi has one value for all the cases of a switch that lead to it, and LLVM wants one for each. Older readers do not
/// add the others, so the cases get a block of their own to lead to.
fn join_repeated_edges(module: &mut Module) {
    for function in module.definitions() {
        let body = module.body(function);
        let mut repeated = Vec::new();
        for &block in &body.order {
            let has_phis = |target: &BlockId| body.phis(*target).next().is_some();
            let mut targets: SmallVec<[BlockId; 2]> = body.successors(block).iter().copied().filter(has_phis).collect();
            targets.sort_unstable();
            repeated.extend(targets.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| (block, same[0])));
        }
        if !repeated.is_empty() {
            let mut b = Builder::new(module, function);
            for (from, target) in repeated {
                gather(&mut b, &[from], target);
            }
        }
    }
}

//! Control-flow structuring. It gives any graph the nested selections and loops that a shader must have.
//!
//! No block is ever copied, because a barrier or a subgroup operation must stay one instruction. Where the graph does
//! not nest, the edge's target is passed on as a number instead, and *guards* skip the blocks on the way:
//!
//! ```text
//! while (a) {                      while (a) {
//!     while (b)                        while (b) { if (c) { goal = done; break; } }    // or else goal = step
//!         if (c) goto done;    =>      if (goal == step) step();
//!     step();                          if (goal == done) break;
//! }                                }
//! done: ...                        ...
//! ```
//!
//! 1. `irreducible` gives each cycle one entry.
//! 2. `loops` finds the loop nesting forest.
//! 3. `outline` says where each block belongs, from the dominator tree: in an arm of its dominator, after that
//!    dominator's construct, or after a loop.
//! 4. `nest` writes the blocks out in that shape, and `flows` connects them.
//! 5. The IR's SSA repair mends the uses that their definitions no longer dominate.
//!
//! An ordinary `if` or loop needs no goal and no guard, and keeps its phis. `verify` lists what holds afterwards.

mod convergence;
mod editor;
mod flows;
mod hinted_loops;
mod irreducible;
mod loops;
mod nest;
mod outline;
mod switches;
#[cfg(test)]
mod tests;
mod verify;

use editor::Editor;
use loops::{Loops, MAX_LOOP_DEPTH, TooDeep};
use nest::Style;
use outline::Outline;
use spv_infer_ir::edit::edges::join_returns;
use spv_infer_ir::edit::inline::large_kernels;
use spv_infer_ir::edit::ssa::restore_dominance;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Profile, Typed};
pub use switches::remove_switches;
pub use verify::verify;

/// A module whose control flow is as its dialect of SPIR-V demands. No pass may edit it, since a merge block may be
/// unreachable, and any edit would drop that.
pub struct Structured(Module);

impl Structured {
    /// For a shader, in which every branch must belong to a nested selection or loop.
    pub fn nested(typed: Typed, profile: &Profile) -> Result<Self> {
        let mut module = typed.into_module();
        structure(&mut module, profile.environment.deep_nesting)?;
        convergence::keep_subgroups_together(&mut module, profile.subgroups)?;
        Ok(Self(module))
    }

    /// For a kernel, which may have any graph.
    pub fn as_it_is(typed: Typed) -> Self {
        let mut module = typed.into_module();
        module.functions.values_mut().filter_map(|function| function.body.as_mut()).for_each(hinted_loops::mark);
        Self(module)
    }

    pub fn into_module(self) -> Module {
        self.0
    }
}

impl std::ops::Deref for Structured {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0
    }
}

fn structure(module: &mut Module, deep: u32) -> Result<()> {
    let mut branching = module.definitions();
    branching.retain(|&function| module.body(function).order.len() > 1);
    if branching.is_empty() {
        return Ok(());
    }
    let graph = module.call_graph();
    let in_large_kernels = entity_set(graph.reached_from(&large_kernels(module, &graph, limits::LARGE_KERNEL)));
    for function in branching {
        structure_function(module, function, Style { deep, is_in_large_kernel: in_large_kernels.contains(function) })
            .map_err(|TooDeep| too_deep(module, function))?;
    }
    Ok(())
}

/// Only gives each cycle one entry. OpenCL asks for no more, and leaves any other graph to each implementation.
pub fn make_reducible(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in module.definitions() {
        if module.body(function).order.len() > 1 {
            give_one_entry(module, function).map_err(|TooDeep| too_deep(module, function))?;
        }
    }
    Ok(())
}

/// Gives the graph as it then is.
fn give_one_entry(module: &mut Module, function: FuncId) -> Result<(Cfg, Dominators), TooDeep> {
    let body = module.body_mut(function);
    body.reorder();
    let mut cfg = Cfg::new(body);
    let mut dominators = Dominators::new(body, &cfg);
    if dominators.is_irreducible(body) {
        let b = &mut Builder::new(module, function);
        irreducible::add_headers(b, &cfg)?;
        cfg = Cfg::new(&b.body);
        dominators = Dominators::new(&b.body, &cfg);
        debug_assert!(!dominators.is_irreducible(&b.body));
    }
    Ok((cfg, dominators))
}

fn too_deep(module: &Module, function: FuncId) -> Diagnostic {
    let message = format!("the nesting of loops is past the limit of {MAX_LOOP_DEPTH}");
    Diagnostic::of(ErrorKind::Limit, message).in_function(module, function)
}

fn structure_function(module: &mut Module, function: FuncId, style: Style) -> Result<(), TooDeep> {
    if style.is_in_large_kernel {
        join_returns(&mut Builder::new(module, function));
    }
    let (cfg, dominators) = give_one_entry(module, function)?;
    let body = module.body(function);
    let outline = Outline::new(body, &cfg, &dominators, Loops::find(body, &cfg, &dominators)?);
    let mut editor = Editor::new(module, function);
    nest::rebuild(&mut editor, &outline, style);
    // Only a guard adds paths to the graph, and so can part a use from its definition.
    if editor.has_guards {
        restore_dominance(editor.module, &mut editor.body, None);
        // A slot is passed on until the last goal is reached, though only an earlier one may read it.
        editor.body.remove_dead_code();
    }
    editor.finish();
    Ok(())
}

//! Control-flow structuring. It gives any graph the nested selections and loops that a shader must have.
//!
//! No block is ever copied, because a barrier or a subgroup operation must stay one instruction. Where the graph does
//! not nest, the edge's target is stored in a variable instead, and *guards* skip the blocks on the way:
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
//! 5. `repair` mends the uses that their definitions no longer dominate.
//!
//! An ordinary `if` or loop needs no variable and no guard, and keeps its phis. `verify` lists what holds afterwards.

mod convergence;
mod editor;
mod flows;
mod irreducible;
mod loops;
mod nest;
mod outline;
mod repair;
mod switches;
#[cfg(test)]
mod tests;
mod verify;

use editor::Editor;
use loops::{Loops, MAX_LOOP_DEPTH, TooDeep};
use outline::Outline;
use spv_infer_ir::edit::ssa::Repair;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Subgroups, Typed};
pub use switches::remove_switches;
pub use verify::verify;

/// A module whose control flow is as its dialect of SPIR-V demands. No pass may edit it, since a merge block may be
/// unreachable, and any edit would drop that.
pub struct Structured(Module);

impl Structured {
    /// For a shader, in which every branch must belong to a nested selection or loop.
    pub fn nested(typed: Typed, device: Subgroups) -> Result<Self> {
        let mut module = typed.into_module();
        structure(&mut module)?;
        convergence::keep_subgroups_together(&mut module, device)?;
        Ok(Self(module))
    }

    /// For a kernel, which may have any graph.
    pub fn as_it_is(typed: Typed) -> Self {
        Self(typed.into_module())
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

fn structure(module: &mut Module) -> Result<()> {
    for function in module.definitions() {
        if module.body(function).order.len() == 1 {
            continue;
        }
        let mut editor = Editor::new(module, function);
        let outcome = structure_body(&mut editor);
        editor.finish();
        outcome.map_err(|TooDeep| too_deep(module, function))?;
    }
    Ok(())
}

/// Only gives each cycle one entry. OpenCL asks for no more, and leaves any other graph to each implementation.
pub fn make_reducible(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in module.definitions() {
        let body = module.body_mut(function);
        if body.order.len() == 1 {
            continue;
        }
        body.reorder();
        let cfg = Cfg::new(body);
        if Dominators::new(body, &cfg).is_irreducible(body) {
            let mut editor = Editor::new(module, function);
            let outcome = give_one_entry(&mut editor, &cfg);
            editor.clear_variables();
            editor.finish();
            outcome.map_err(|TooDeep| too_deep(module, function))?;
        }
    }
    Ok(())
}

fn give_one_entry(editor: &mut Editor, cfg: &Cfg) -> Result<(), TooDeep> {
    irreducible::add_headers(editor, cfg)?;
    repair::restore_dominance(editor, Repair::default());
    Ok(())
}

fn too_deep(module: &Module, function: FuncId) -> Diagnostic {
    let message = format!("the nesting of loops is past the limit of {MAX_LOOP_DEPTH}");
    Diagnostic::of(ErrorKind::Limit, message).in_function(module, function)
}

fn structure_body(editor: &mut Editor) -> Result<(), TooDeep> {
    editor.body.reorder();
    let mut cfg = Cfg::new(&editor.body);
    let mut dominators = Dominators::new(&editor.body, &cfg);
    if dominators.is_irreducible(&editor.body) {
        give_one_entry(editor, &cfg)?;
        cfg = Cfg::new(&editor.body);
        dominators = Dominators::new(&editor.body, &cfg);
        debug_assert!(!dominators.is_irreducible(&editor.body));
    }
    let loops = Loops::find(&editor.body, &cfg, &dominators)?;
    let outline = Outline::new(&editor.body, &cfg, &dominators, loops);
    nest::rebuild(editor, &outline);
    // Only a branch on a variable adds paths to the graph, and so can part a use from its definition.
    if editor.has_added_variables() {
        repair::restore_dominance(editor, Repair::forward());
    }
    Ok(())
}

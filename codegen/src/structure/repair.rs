//! Mends the uses that a guard has parted from their definitions.
//!
//! A guard adds a path that skips a definition. No run takes that path and then reaches a use, but the definition no
//! longer dominates the use. The IR's SSA repair adds phis for most values. No phi may hold a logical pointer or a
//! handle, so those are first computed again where they are used.

use spv_infer_ir::edit::ssa::{Repair, recompute};
use spv_infer_ir::*;

use super::editor::Editor;

pub fn restore_dominance(editor: &mut Editor, repair: Repair) {
    let cfg = Cfg::new(&editor.body);
    let dominators = Dominators::new(&editor.body, &cfg);
    let types = &editor.module.types;
    recompute(&mut editor.body, &dominators, usize::MAX, |inst| match inst.op {
        Op::Load { .. } | Op::Native(_) => types.as_opaque(inst.ty).is_some(),
        _ => matches!(inst.op, Op::Chain { .. }),
    });
    repair.add_phis_with(editor.module, &mut editor.body, &cfg, &dominators);
}

//! Moves each buffer argument to the offset that its host gave.
//!
//! The offset may be any number of bytes. That would hide the buffer's element type from the solver, so it is added
//! after the pointees are known, and before the storage types are chosen.

use spv_infer_core::Solved;
use spv_infer_ir::*;
use spv_infer_targets::Context;

/// A variable for the two words of a view. In a kernel that does not set it, it is no buffer's.
pub(super) fn declare(module: &mut Module, name: &str) -> GlobalId {
    let ty = module.types.vector(TypeId::I32, 2);
    let words = [module.u32(0), module.u32(u32::MAX)];
    let initializer = Some(module.constant(ty, Const::Composite(words.into())));
    module.globals.push(Global { initializer, ..Global::new(&format!("{name}.view"), Space::PRIVATE, ty) })
}

pub fn apply_offsets(solved: &mut Solved, _: &mut Context) -> Result<()> {
    let (module, _) = solved.edit();
    // A kernel names each of its buffers once, in a cast to the parameter's space.
    let view_of = |module: &Module, inst: &Inst| match inst.op {
        Op::Cast(CastOp::Space) => module.globals[module.as_global(inst.pointer())?].view,
        _ => None,
    };
    module.rewrite_where(
        |module, inst| view_of(module, inst).is_some(),
        |b, id| {
            let Some(view) = view_of(b, &b.body[id]) else { return Ok(Rewrite::Keep) };
            let words = b.load_global(view);
            let offset = b.extract(words, 0);
            b.body[id].args[0] = b.offset(b.body[id].pointer(), 0, &[(offset, 1)]);
            Ok(Rewrite::Keep)
        },
    )
}

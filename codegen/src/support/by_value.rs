//! Makes a function copy its `byval` arguments itself, where nothing else does that for it.

use spv_infer_core::ir::*;

/// The parameters at `positions` become plain pointers, and the function works on copies of what they point to.
pub fn copy_in_callee(b: &mut Builder, positions: &[usize]) {
    let (function, first_new) = (b.function, b.body.insts.next_key());
    let copies = positions.iter().map(|&index| {
        let param = &mut b.functions[function].params[index];
        let (ty, pointer) = (param.by_value.take().expect("the parameter is `byval`"), param.ty);
        param.declared = Some(ty);
        let (original, private) = (b.body.params[index].into(), b.types.ptr(Space::FUNCTION));
        // The attribute's own alignment is not kept, so allow for any that an access may claim.
        let align = b.types.align(ty).max(16) as u32;
        let variable = b.alloca_as(private, ty, align);
        let length = b.module.int(b.module.types.size_t(), b.module.types.size(ty) as i64);
        b.at_entry(|b| {
            b.emit(Op::MemCopy { align, source_align: 1 }, TypeId::VOID, &[variable, original, length]);
            (original, b.cast(CastOp::Space, variable, pointer))
        })
    });
    let copies = copies.collect();
    b.replace_uses(&copies, first_new);
}

//! Copies `byval` arguments, where no call does that.

use crate::*;

/// The parameters at `positions` become plain pointers, and the function works on copies of what they point to.
pub fn copy_in_callee(b: &mut Builder, positions: &[usize]) {
    let function = b.function;
    let first_new = b.body.insts.next_key();
    let copies = positions.iter().map(|&index| {
        let param = &mut b.functions[function].params[index];
        let pointee = param.by_value.take().expect("the parameter is `byval`");
        param.declared = Some(pointee);
        let align = param.copy_align;
        let original = b.body.params[index].into();
        (original, b.at_entry(|b| copy_argument(b, original, pointee, align)))
    });
    let copies = copies.collect();
    b.replace_uses(&copies, first_new);
}

/// A pointer like `original`, to a new variable that holds the same bytes.
pub fn copy_argument(b: &mut Builder, original: Value, pointee: TypeId, align: u32) -> Value {
    // A parameter that a pass made has no alignment of its own, so allow for any that an access may claim.
    let align = align.max(b.types.align(pointee).max(16) as u32);
    let variable = b.alloca_aligned(pointee, align);
    b.copy_bytes((variable, align), (original, 1), b.types.size(pointee));
    b.cast(CastOp::Space, variable, b.ty(original))
}

//! Lays out a struct whose members have alignments other than their types' own.

use spv_infer_ir::*;

/// Each part is a type with its alignment. The struct is aligned to the largest of those, and to `least_align`.
pub fn lay_out(types: &Types, parts: impl Iterator<Item = (TypeId, u64)>, least_align: u64) -> StructType {
    let mut members = Vec::new();
    let mut end = 0u64;
    let mut widest = least_align;
    for (ty, align) in parts {
        let offset = end.next_multiple_of(align);
        members.push(Member { ty, offset });
        end = offset + types.size(ty);
        widest = widest.max(align);
    }
    let layout = Layout { size: end.next_multiple_of(widest), align: widest };
    StructType { name: None, members, layout, block: false }
}

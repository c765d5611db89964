//! The arrays that stand for a stack. Each has an element for each depth.

use spv_infer_ir::*;

/// An array with an element of type `ty` for each depth. Until `size_frames`, it has only one.
pub fn new_array(b: &mut Builder, mut ty: TypeId, align: u32) -> Value {
    let size = b.types.size(ty).next_multiple_of(align.into());
    if let Type::Array(TypeId::I8, _) = b.types[ty] {
        ty = b.types.array(TypeId::I8, size);
    } else if size != b.types.size(ty) {
        let layout = Layout { size, ..b.types.layout(ty) };
        let members = vec![Member { ty, offset: 0 }];
        ty = b.types.structure(StructType { name: None, members, layout, block: false });
    }
    b.alloca_aligned(ty, align)
}

pub fn element_type(b: &Builder, array: Value) -> TypeId {
    let Some(&Inst { op: Op::Alloca { ty, .. }, .. }) = b.body.definition(array) else {
        unreachable!("an array is a variable")
    };
    ty
}

pub fn element(b: &mut Builder, array: Value, depth: Value) -> Value {
    let stride = b.types.size(element_type(b, array)) as i64;
    b.with_flags(Flags::IN_BOUNDS, |b| b.offset(array, 0, &[(depth, stride)]))
}

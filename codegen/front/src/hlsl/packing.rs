//! Works out the offsets of a `cbuffer`'s members.
//!
//! clang spells out the padding. Release 22 counts 12 bytes for a `float3`, and 16 for one inside a struct or an array,
//! so what follows such an aggregate is out of place.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

/// For the contents of each buffer, the same type with HLSL's offsets.
pub(super) fn packed_contents(types: &mut Types) -> FxHashMap<TypeId, TypeId> {
    let buffers = types.iter().filter_map(|(id, _)| types.as_opaque(id)).filter(|it| &*it.name == "spirv.VulkanBuffer");
    let contents: Vec<TypeId> = buffers.filter_map(|it| it.types.first().copied()).collect();
    contents.into_iter().map(|ty| (ty, packed(types, ty).0)).collect()
}

/// An aggregate starts a row, and no vector straddles two.
const ROW: u64 = 16;

pub(super) fn is_padding(types: &Types, ty: TypeId) -> bool {
    types.as_opaque(ty).is_some_and(|opaque| &*opaque.name == "spirv.Padding")
}

/// The elements of an array that needs padding. That is a struct with no name: `{ [count - 1 x { element, padding }], element }`.
pub(super) fn padded_elements(types: &Types, ty: TypeId) -> Option<impl Iterator<Item = Member>> {
    let fields = types.as_struct(ty).filter(|fields| fields.name.is_none())?;
    let [leading, last] = fields.members[..] else { return None };
    let Type::Array(padded, _) = types[leading.ty] else { return None };
    types.as_struct(padded).filter(|it| it.members.first().is_some_and(|first| first.ty == last.ty))?;
    Some(types.members(leading.ty).map(move |element| Member { ty: last.ty, ..element }).chain([last]))
}

/// Where a member goes that has no `packoffset`, if the one before it ends at `end`.
fn natural_offset(types: &Types, ty: TypeId, end: u64) -> u64 {
    let starts_row = types.is_aggregate(ty) || end % ROW + types.store_size(ty) > ROW;
    end.next_multiple_of(if starts_row { ROW.max(types.align(ty)) } else { types.align(ty) })
}

/// The type, and how many bytes it takes.
fn packed(types: &mut Types, ty: TypeId) -> (TypeId, u64) {
    match types[ty].clone() {
        Type::Vector(..) => (ty, types.store_size(ty)),
        Type::Array(written, count) => {
            let (mut element, last_size) = packed(types, written);
            if let Some(mut fields) = types.as_struct(element).filter(|_| element != written).cloned() {
                fields.layout.size = fields.layout.size.next_multiple_of(ROW);
                element = types.structure(fields);
            }
            let size = count.checked_sub(1).map_or(0, |others| types.size(element).saturating_mul(others) + last_size);
            (types.array(element, count), size)
        }
        Type::Struct(fields) if fields.layout.align == 1 => packed_struct(types, *fields),
        _ => (ty, types.size(ty)),
    }
}

/// Padding that only aligns a member is worked out again. Any other is a `packoffset`, and its member stays where it is.
fn packed_struct(types: &mut Types, mut fields: StructType) -> (TypeId, u64) {
    let mut end = 0;
    let mut clang_end = 0;
    let mut padding = 0;
    for member in &mut fields.members {
        if is_padding(types, member.ty) {
            padding += types.size(member.ty);
            member.offset = end;
            continue;
        }
        let clang_offset = clang_end + padding;
        let is_natural = padding == 0 || clang_offset == natural_offset(types, member.ty, clang_end);
        let offset = if is_natural && end != clang_end { natural_offset(types, member.ty, end) } else { clang_offset };
        clang_end = clang_offset + types.store_size(member.ty);
        padding = 0;
        let (ty, size) = packed(types, member.ty);
        *member = Member { ty, offset };
        end = offset + size;
    }
    // Padding at the end makes an array's stride.
    let clang_size = clang_end + padding;
    let fills_row = padding != 0 && clang_size == clang_end.next_multiple_of(ROW);
    let size = if fills_row { end.next_multiple_of(ROW) } else { end + padding };
    fields.layout.size = size;
    (types.structure(fields), size)
}

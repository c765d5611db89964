//! Reads a matrix in a constant buffer a column at a time.
//!
//! clang 23 pads each column to 16 bytes. But it loads a matrix that is a struct's member as one vector, with no gaps:
//!
//! ```text
//! load <9 x float>, @m      =>      load <3 x float> at @m, at @m + 16 and at @m + 32
//! ```

use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;

use super::packing::padded_elements;

pub(super) fn load_columns(module: &mut Module) -> Result<()> {
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Load { .. }) && module.types.lanes(inst.ty) >= 4,
        |b, id| {
            let whole = b.body[id].ty;
            let pointer = b.body[id].pointer();
            let found = place_of(b, pointer).and_then(|(ty, offset)| columns_at(&b.types, ty, offset, whole));
            let Some(columns) = found else { return Ok(Rewrite::Keep) };
            let align = b.types.size(b.types.lane(whole)) as u32;
            let mut lanes = Vec::new();
            for Member { ty, offset } in columns {
                let address = b.offset(pointer, offset as i64, &[]);
                let column = b.load(ty, address, align);
                lanes.extend(b.split_lanes(column));
            }
            Ok(Rewrite::Replace(b.join_lanes(whole, &lanes)))
        },
    )
}

/// The type of a constant buffer or of its variable, and an offset in that. Each index that is no constant counts as 0.
fn place_of(b: &Builder, pointer: Value) -> Option<(TypeId, u64)> {
    b.types.space(b.ty(pointer)).filter(|&space| space == Space::UNIFORM)?;
    let (mut base, mut offset) = base_and_offset(b, &b.body, pointer);
    while let Some(Inst { op: Op::Offset(step), args, .. }) = b.body.definition(base) {
        let (earlier, more) = base_and_offset(b, &b.body, args[0]);
        base = earlier;
        offset = offset.wrapping_add(step.constant).wrapping_add(more);
    }
    let ty = match b.as_global(base) {
        Some(variable) => b.globals[variable].ty,
        None => *b.types.as_opaque(b.ty(*b.body.definition(base)?.args.first()?))?.types.first()?,
    };
    Some((ty, offset.try_into().ok()?))
}

/// The columns of the padded matrix that starts at this offset, if it has as many lanes as `whole`.
fn columns_at(types: &Types, ty: TypeId, offset: u64, whole: TypeId) -> Option<Vec<Member>> {
    if offset == 0
        && let Some(columns) = padded_elements(types, ty).map(|elements| elements.take(5).collect::<Vec<_>>())
        && types.lane(columns[0].ty) == types.lane(whole)
        && types.lanes(columns[0].ty) * columns.len() as u32 == types.lanes(whole)
        && columns.len() <= 4
    {
        return Some(columns);
    }
    match &types[ty] {
        &Type::Array(element, _) => columns_at(types, element, offset.checked_rem(types.size(element))?, whole),
        Type::Struct(fields) => {
            let member = fields.members.iter().rfind(|member| member.offset <= offset)?;
            columns_at(types, member.ty, offset - member.offset, whole)
        }
        _ => None,
    }
}

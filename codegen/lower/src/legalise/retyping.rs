//! Gives values new types throughout a function, for the passes that resize integers and split vectors.

use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use super::growth::check_growth;

/// An instruction whose types have been replaced, with the types that it had.
pub(super) struct Retyped<'a> {
    pub(super) id: InstId,
    pub(super) inst: Inst,
    pub(super) old: TypeId,
    pub(super) old_args: &'a [TypeId],
}

/// The map for values: a struct whose members change is laid out afresh, as it is never in memory.
pub(super) fn value_map(types: &mut Types, mut replace: impl FnMut(&mut Types, TypeId) -> Option<TypeId>) -> TypeMap {
    TypeMap::new(types, |types, map, ty| {
        replace(types, ty).or_else(|| {
            let members = &types.as_struct(ty)?.members;
            let changes = members.iter().any(|member| map.changes(member.ty));
            let members: Vec<TypeId> = members.iter().map(|member| map.get(member.ty)).collect();
            changes.then(|| types.tuple(&members))
        })
    })
}

/// Replaces the types of values, and shows `lower` each instruction that takes or gives one that changed.
pub(super) fn retype_values(
    module: &mut Module,
    map: &TypeMap,
    convert: impl FnMut(&mut Module, ConstId, TypeId) -> Option<Value>,
    mut lower: impl FnMut(&mut Builder, &Retyped) -> Result<Rewrite>,
) -> Result<()> {
    let mut affected = Vec::new();
    for (function, body) in module.bodies() {
        let mut changed = rustc_hash::FxHashMap::default();
        for (id, inst) in body.code() {
            let args = inst.args.iter().map(|&arg| module.type_of(body, arg));
            if map.changes(inst.ty) || args.clone().any(|ty| map.changes(ty)) {
                changed.insert(id, (inst.ty, args.collect::<smallvec::SmallVec<[TypeId; 4]>>()));
            }
        }
        affected.extend((!changed.is_empty()).then_some((function, changed)));
    }
    module.retype_values(map, convert);
    for (function, changed) in affected {
        let mut b = Builder::new(module, function);
        b.rewrite(|b, id| match changed.get(&id) {
            Some((old, old_args)) => {
                check_growth(b)?;
                lower(b, &Retyped { id, inst: b.body[id].clone(), old: *old, old_args })
            }
            None => Ok(Rewrite::Keep),
        })?;
        b.body.remove_dead_code();
    }
    Ok(())
}

/// Removes what the lowerings have left unused, so that it is never refused.
pub fn remove_dead_code(module: &mut Imported, _: &mut Context) -> Result<()> {
    module.remove_dead_code();
    module.remove_unreachable();
    Ok(())
}

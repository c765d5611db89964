//! Casts a pointer once for each type that its uses need, right after its definition.
//!
//! Coercion insertion casts at each use. A float that is updated by a loop of integer atomics would get a cast for
//! each of them.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

pub fn share(b: &mut Builder) -> Result<()> {
    let mut first_casts = FxHashMap::<(Value, TypeId), InstId>::default();
    // Each repeated cast, the first one too, with that first one.
    let mut shared = FxHashMap::<InstId, InstId>::default();
    // The shared casts of each instruction. Those of parameters and globals can go at the start.
    let mut casts_of = FxHashMap::<InstId, Vec<InstId>>::default();
    let mut ready = Vec::new();
    for (id, inst) in b.body.code() {
        let (Op::Cast(CastOp::Bitcast), &[pointer]) = (&inst.op, &inst.args[..]) else { continue };
        if !b.types.is_pointer(inst.ty) {
            continue;
        }
        let first = *first_casts.entry((pointer, inst.ty)).or_insert(id);
        if first == id {
            continue;
        }
        shared.insert(id, first);
        if shared.insert(first, first).is_none() {
            match pointer.as_inst() {
                Some(definition) if b.body[definition].op != Op::Param => {
                    casts_of.entry(definition).or_default().push(first)
                }
                _ => ready.push(first),
            }
        }
    }
    if shared.is_empty() {
        return Ok(());
    }
    b.rewrite(|b, id| {
        // Phis and variables must stay at the start of their block.
        if !matches!(b.body[id].op, Op::Phi(_) | Op::Alloca { .. }) {
            b.body.blocks[b.block].insts.append(&mut ready);
        }
        ready.extend(casts_of.remove(&id).unwrap_or_default());
        Ok(match shared.get(&id) {
            None => Rewrite::Keep,
            Some(&first) if first == id => Rewrite::Remove,
            Some(&first) => Rewrite::Replace(first.into()),
        })
    })
}

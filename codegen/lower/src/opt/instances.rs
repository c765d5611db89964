//! Merges the copies of a helper that were lowered alike.
//!
//! This is identical code folding, by hashing each body. Callees go first, so two callers that differ only in which
//! of two merged copies they call are merged too.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

/// A body's blocks and instructions, numbered in order, without those that lowering left unused.
fn canonical(body: &Body) -> (Vec<BlockId>, Vec<Inst>) {
    let mut numbers = SecondaryMap::<InstId, usize>::with_capacity(body.insts.len());
    for (number, (id, _)) in body.values().enumerate() {
        numbers[id] = number;
    }
    let renumbered = |arg: &Value| arg.as_inst().map_or(*arg, |id| InstId::new(numbers[id]).into());
    let insts =
        body.values().map(|(_, inst)| Inst { args: inst.args.iter().map(renumbered).collect(), ..inst.clone() });
    (body.order.clone(), insts.collect())
}

pub fn merge_instances(module: &mut Typed, _: &mut Context) -> Result<()> {
    let has_copies = entity_set(module.live_functions().filter_map(|(_, function)| function.instance_of));
    if has_copies.is_empty() {
        return Ok(());
    }
    let is_named = entity_set(module.addressed_functions());
    let mut merged_into = SecondaryMap::<FuncId, Option<FuncId>>::new();
    let mut kept = FxHashMap::default();
    for id in module.call_graph().bottom_up() {
        let original = module.original(id);
        let function = &mut module.functions[id];
        // A function that is exported, or whose address is taken, must keep its identity.
        let is_pinned = function.is_root() || is_named.contains(id);
        let Some(body) = &mut function.body else { continue };
        body.edit_values(|_, inst| {
            if let Op::Call(callee) = &mut inst.op {
                *callee = merged_into[*callee].unwrap_or(*callee);
            }
        });
        if has_copies.contains(original) && function.entry.is_none() {
            let twin = *kept.entry((original, function.result, canonical(body))).or_insert(id);
            if twin != id && !is_pinned {
                merged_into[id] = Some(twin);
                function.removed = true;
                function.body = None;
            }
        }
    }
    Ok(())
}

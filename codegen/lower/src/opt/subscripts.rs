//! Gives a private array only constant indices, if each of its others is a choice among constants.
//!
//! ```text
//! %i = phi [2, %left], [5, %right]              window[2] = %i == 2 ? %x : window[2]
//! window[%i] = %x                         =>    window[5] = %i == 5 ? %x : window[5]
//! ```
//!
//! LLVM makes such an index when it sinks the stores of an unrolled loop. A driver then keeps the array in memory, and not
//! in registers. Where it can, this pass moves such a store back to each edge instead.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::edit::edges::split_incoming;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

/// A larger array would take too many of a GPU's registers.
const MOST_BYTES: u64 = 256;
/// How many phis and selections an index is followed through.
const MOST_MERGES: usize = 8;

/// The one index of a chain that is not a constant.
struct Subscript {
    position: usize,
    choices: BTreeSet<Value>,
}

pub fn make_constant(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in module.definitions() {
        let subscripts = subscripts(module, module.body(function));
        if subscripts.is_empty() {
            continue;
        }
        let b = &mut Builder::new(module, function);
        move_stores_to_edges(b, &subscripts);
        b.rewrite(|b, id| {
            let is_plain = matches!(b.body[id].op, Op::Load { .. } | Op::Store { .. });
            let chain = b.body[id].args.first().and_then(|pointer| pointer.as_inst()).filter(|_| is_plain);
            Ok(chain.and_then(|it| Some(expand(b, id, it, subscripts.get(&it)?))).unwrap_or(Rewrite::Keep))
        })?;
        b.body.remove_dead_code();
    }
    Ok(())
}

fn subscripts(module: &Module, body: &Body) -> FxHashMap<InstId, Subscript> {
    let is_small = |&&id: &&InstId| matches!(body[id].op, Op::Alloca { ty, .. } if module.types.size(ty) <= MOST_BYTES);
    let entry = &body.blocks[body.order[0]].insts;
    let mut variables: FxHashSet<Value> = entry.iter().filter(is_small).map(|&id| id.into()).collect();
    let mut found = FxHashMap::default();
    for (id, inst) in body.code() {
        if variables.is_empty() {
            break;
        }
        let is_plain = matches!(inst.op, Op::Load { .. } | Op::Store { .. }) && !inst.flags.has(Flags::VOLATILE);
        for chain in inst.args.iter().filter_map(|arg| arg.as_inst()).filter(|it| !is_plain && found.contains_key(it)) {
            variables.remove(&body[chain].pointer());
        }
        let is_indexed = matches!(inst.op, Op::Chain { .. }) && inst.args[1..].iter().any(|it| it.as_inst().is_some());
        if is_indexed && variables.contains(&inst.pointer()) {
            match Subscript::of(module, body, inst) {
                Some(subscript) => _ = found.insert(id, subscript),
                None => _ = variables.remove(&inst.pointer()),
            }
        }
    }
    found.retain(|&chain, _| variables.contains(&body[chain].pointer()));
    found
}

impl Subscript {
    fn of(module: &Module, body: &Body, chain: &Inst) -> Option<Self> {
        let mut varying = (1..chain.args.len()).filter(|&position| chain.args[position].as_inst().is_some());
        let position = varying.next().filter(|_| varying.next().is_none())?;
        let merged = |value: Value| match body.definition(value) {
            Some(Inst { op: Op::Phi(_), args, .. }) => &args[..],
            Some(Inst { op: Op::Select, args, .. }) => &args[1..],
            _ => &[],
        };
        let mut merges = 0;
        let may_enter = |value: Value| {
            merges += usize::from(value.as_inst().is_some());
            merges <= MOST_MERGES
        };
        let sources = reachable([chain.args[position]], may_enter, |value| merged(value).iter().copied());
        let choices: BTreeSet<Value> = sources.into_iter().filter(|&value| merged(value).is_empty()).collect();

        // A choice that is never made may be past the array's end.
        let variable = module.types.pointee(module.type_of(body, chain.pointer()))?;
        let member = |ty, &index| module.types.member(ty, module.as_bits(index).unwrap_or(0)).ty;
        let Type::Array(_, length) = module.types[chain.args[1..position].iter().fold(variable, member)] else {
            return None;
        };
        let are_inside = choices.iter().all(|&choice| module.as_bits(choice).is_some_and(|index| index < length));
        let is_number = !module.types.is_aggregate(module.types.pointee(chain.ty)?);
        (merges <= MOST_MERGES && !choices.is_empty() && are_inside && is_number).then_some(Self { position, choices })
    }
}

/// Undoes the sinking itself, where a block starts with stores whose index is its own phi. Each edge then needs no choice.
fn move_stores_to_edges(b: &mut Builder, subscripts: &FxHashMap<InstId, Subscript>) {
    for block in b.body.order.clone() {
        let insts = &b.body.blocks[block].insts;
        let is_own = |value: Value| value.as_inst().is_some_and(|id| insts.contains(&id));
        let phi_for = |store: InstId| {
            let chain = b.body[store].pointer().as_inst()?;
            let position = subscripts.get(&chain)?.position;
            let phi = b.body.phis(block).find(|&phi| b.body[chain].args[position] == phi.into())?;
            (!is_own(b.body[store].stored_value()?)).then_some((store, chain, position, phi))
        };
        let touching = insts.iter().copied().filter(|&id| b.body[id].op.is_access() || b.body[id].has_effect());
        let stores = touching.map_while(|id| matches!(b.body[id].op, Op::Store { .. }).then(|| phi_for(id))?);
        let stores: Vec<_> = stores.collect();
        let Some(&(.., first_phi)) = stores.first() else { continue };
        let Op::Phi(sources) = b.body[first_phi].op.clone() else { unreachable!("it is a phi") };
        if !stores.iter().all(|&(.., phi)| b.body[phi].args.iter().all(|&index| index.as_const().is_some())) {
            continue;
        }
        for edge in split_incoming(b, &sources, block) {
            b.before_terminator(edge, |b| {
                for &(store, chain, position, phi) in &stores {
                    let mut path = b.body[chain].args.clone();
                    path[position] = b.body.incoming(phi, edge);
                    let pointer = b.emit_like(chain, b.body[chain].ty, &path);
                    b.emit_like(store, TypeId::VOID, &[pointer, b.body[store].args[1]]);
                }
            });
        }
        b.body.blocks[block].insts.retain(|id| stores.iter().all(|(store, ..)| store != id));
    }
    b.settle();
}

fn expand(b: &mut Builder, access: InstId, chain: InstId, subscript: &Subscript) -> Rewrite {
    let Inst { ty: pointer_type, args: mut path, .. } = b.body[chain].clone();
    let index = path[subscript.position];
    let ty = accessed_type(b, &b.body, &b.body[access]);
    let mut loaded = None;
    for &choice in &subscript.choices {
        path[subscript.position] = choice;
        let pointer = b.emit_like(chain, pointer_type, &path);
        let old = b.load_aligned(ty, pointer);
        let is_meant = b.icmp(IntPredicate::Eq, index, choice);
        match b.body[access].stored_value() {
            Some(value) => {
                let new = b.select(is_meant, value, old);
                b.store_aligned(pointer, new);
            }
            None => loaded = Some(loaded.map_or(old, |other| b.select(is_meant, old, other))),
        }
    }
    loaded.map_or(Rewrite::Remove, Rewrite::Replace)
}

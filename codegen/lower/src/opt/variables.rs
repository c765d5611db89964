//! Splits a private array into the parts that no one access spans.
//!
//! ```text
//! struct { int registers[8]; int next; }, as [9 x i32]        =>        [8 x i32] and [1 x i32]
//! ```
//!
//! A driver keeps all of an array in memory, or chooses among all its elements, if any index is not a constant.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::regions::{Interval, range_of};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

/// A chain into an array, with the elements that it may name.
type Subscript = (InstId, Interval);

pub fn split_arrays(module: &mut Typed, _: &mut Context) -> Result<()> {
    for function in module.definitions() {
        let arrays = subscripts(module, module.body(function));
        if arrays.is_empty() {
            continue;
        }
        let b = &mut Builder::new(module, function);
        let mut moves = FxHashMap::default();
        for (array, subscripts) in arrays {
            let Op::Alloca { ty, align } = b.body[array].op else { unreachable!("an array is a variable") };
            let element = b.types.member(ty, 0).ty;
            for (elements, chains) in parts(subscripts) {
                let part = b.types.array(element, (elements.high - elements.low + 1) as u64);
                let pointer = b.types.typed_ptr(Space::FUNCTION, part);
                b.origin = b.body[array].origin;
                let variable = b.alloca_as(pointer, part, align);
                moves.extend(chains.into_iter().map(|chain| (chain, (variable, elements.low))));
            }
        }
        b.rewrite(|b, id| {
            if let Some(&(variable, first)) = moves.get(&id) {
                b.body[id].args[0] = variable;
                b.body[id].args[1] = b.binary_imm(BinOp::Sub, b.body[id].args[1], first);
            }
            Ok(Rewrite::Keep)
        })?;
        b.body.remove_dead_code();
    }
    Ok(())
}

/// The arrays whose indices are all bounded, and in which those that vary leave some element out.
fn subscripts(module: &Module, body: &Body) -> Vec<(InstId, Vec<Subscript>)> {
    let elements_of = |id: InstId| match body[id].op {
        Op::Alloca { ty, .. } if let Type::Array(_, count @ 2..) = module.types[ty] => {
            Some(Interval::new(0, count as i64 - 1))
        }
        _ => None,
    };
    let entry = &body.blocks[body.order[0]].insts;
    let mut arrays: FxHashMap<InstId, Vec<Subscript>> =
        entry.iter().filter(|&&id| elements_of(id).is_some()).map(|&id| (id, Vec::new())).collect();
    let mut indexed = FxHashSet::default();
    for (id, inst) in body.code() {
        if arrays.is_empty() {
            break;
        }
        for array in inst.args.iter().filter_map(|arg| arg.as_inst()) {
            let Some(subscripts) = arrays.get_mut(&array) else { continue };
            let all = elements_of(array).expect("it is an array");
            let index = inst.args.get(1).filter(|_| inst.op == Op::Chain { step: false });
            match index.and_then(|&index| range_of(module, body, index)) {
                Some(range) if all.includes(range) && range != all => {
                    subscripts.push((id, range));
                    indexed.extend((range.low != range.high).then_some(array));
                }
                _ => _ = arrays.remove(&array),
            }
        }
    }
    entry.iter().filter(|id| indexed.contains(id)).filter_map(|id| arrays.remove_entry(id)).collect()
}

/// Gathers the subscripts that overlap, directly or by way of others.
fn parts(mut subscripts: Vec<Subscript>) -> Vec<(Interval, Vec<InstId>)> {
    subscripts.sort_by_key(|&(_, range)| range.low);
    let mut parts: Vec<(Interval, Vec<InstId>)> = Vec::new();
    for (chain, range) in subscripts {
        match parts.last_mut().filter(|(elements, _)| range.low <= elements.high) {
            Some((elements, chains)) => {
                *elements = elements.join(range);
                chains.push(chain);
            }
            None => parts.push((range, vec![chain])),
        }
    }
    parts
}

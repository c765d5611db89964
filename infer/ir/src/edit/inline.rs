//! Replaces calls by the bodies of their callees.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::by_value::copy_argument;
use crate::*;

/// Inlines each call of one of `callees`, and the calls of them in what was inlined. None of them may be recursive.
pub fn inline_calls(b: &mut Builder, callees: &EntitySet<FuncId>) -> Result<()> {
    let is_wanted = |inst: &Inst| inst.callee().is_some_and(|callee| callees.contains(callee));
    while b.body.code().any(|(_, inst)| is_wanted(inst)) {
        b.rewrite(|b, id| Ok(if is_wanted(&b.body[id]) { inline(b, id) } else { Rewrite::Keep }))?;
    }
    Ok(())
}

/// How many instructions each function would have after `inline_calls`.
pub fn inlined_sizes(module: &Module, graph: &CallGraph, callees: &EntitySet<FuncId>) -> SecondaryMap<FuncId, usize> {
    let mut sizes = SecondaryMap::<FuncId, usize>::new();
    for function in graph.bottom_up() {
        let code = module.functions[function].body.iter().flat_map(Body::code);
        let size_of = |inst: &Inst| match inst.op {
            Op::Call(callee) if callees.contains(callee) => sizes[callee],
            _ => 1,
        };
        sizes[function] = code.map(|(_, inst)| size_of(inst)).fold(0, usize::saturating_add);
    }
    sizes
}

/// The entry points that a driver, which inlines every call, would find to have more instructions than `budget`.
pub fn large_kernels(module: &Module, graph: &CallGraph, budget: usize) -> Vec<FuncId> {
    let sizes = inlined_sizes(module, graph, &entity_set(module.definitions()));
    module.entries().into_iter().filter(|&entry| sizes[entry] > budget).collect()
}

/// Whether the module was written for a host, or in CUDA, and a driver will find it large.
pub fn has_large_kernel(module: &Module) -> bool {
    module.has_flat_pointers && !large_kernels(module, &module.call_graph(), limits::LARGE_KERNEL).is_empty()
}

/// The builder stands ahead of `call`, and goes on after the copy of its callee.
fn inline(b: &mut Builder, call: InstId) -> Rewrite {
    let Inst { op: Op::Call(callee), ty, args, .. } = b.body[call].clone() else { unreachable!("it is a call") };
    let source = b.module.body(callee).clone();
    let mut values = SecondaryMap::<InstId, Option<Value>>::new();
    for (position, (&param, &arg)) in source.params.iter().zip(&args).enumerate() {
        let Param { by_value: pointee, copy_align, .. } = b.functions[callee].params[position];
        values[param] = Some(pointee.map_or(arg, |pointee| copy_argument(b, arg, pointee, copy_align)));
    }
    let mut blocks = SecondaryMap::<BlockId, Option<BlockId>>::new();
    for &block in &source.order {
        let copy = b.new_block();
        b.body.blocks[copy].unrolling = source.blocks[block].unrolling;
        blocks[block] = Some(copy);
    }
    let new_block = |block: BlockId| blocks[block].expect("the block is in use");
    b.jump(new_block(source.order[0]));

    let after = b.new_block();
    let mut copies = Vec::new();
    let mut results = Vec::new();
    for (block, id) in source.placed_code() {
        let inst = &source[id];
        b.block = new_block(block);
        match inst.op {
            Op::Alloca { .. } => values[id] = Some(b.beside_allocas(inst.op.clone(), inst.ty, &[])),
            Op::Return => {
                results.extend(inst.args.first().map(|&result| (b.block, result)));
                b.jump(after);
            }
            _ => {
                let copy = b.body.insts.push(inst.clone());
                b.body.blocks[new_block(block)].insts.push(copy);
                values[id] = Some(copy.into());
                copies.push(copy);
            }
        }
    }
    // A phi may name a later instruction, so the operands wait until all have been copied.
    let new_value = |value: Value| value.as_inst().map_or(value, |id| values[id].expect("the value is defined"));
    for copy in copies {
        let inst = &mut b.body[copy];
        inst.args.iter_mut().for_each(|arg| *arg = new_value(*arg));
        let named_blocks = if let Op::Phi(sources) = &mut inst.op { sources } else { inst.op.targets_mut() };
        named_blocks.iter_mut().for_each(|block| *block = new_block(*block));
    }
    b.block = after;
    let results: Vec<(BlockId, Value)> = results.into_iter().map(|(from, result)| (from, new_value(result))).collect();
    match results[..] {
        _ if ty == TypeId::VOID => Rewrite::Remove,
        [] => Rewrite::Replace(b.undef(ty)),
        [(_, only)] => Rewrite::Replace(only),
        _ => Rewrite::Replace(b.phi(ty, &results)),
    }
}

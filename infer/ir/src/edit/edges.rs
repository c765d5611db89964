//! Moves the edges of a control-flow graph, and keeps its phis right.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{entity_set, *};

/// Sends the edges from `from` to `old` to `new` instead. It leaves the phis of both as they are.
pub fn retarget(body: &mut Body, from: BlockId, old: BlockId, new: BlockId) {
    let terminator = body.terminator(from);
    for target in body[terminator].op.targets_mut().iter_mut().filter(|target| **target == old) {
        *target = new;
    }
}

/// Removes a phi's entry for one predecessor, and gives its value.
pub fn take_incoming(body: &mut Body, phi: InstId, from: BlockId) -> Value {
    let inst = &mut body[phi];
    let Op::Phi(sources) = &mut inst.op else { unreachable!("only a phi has incoming values") };
    let position = sources.iter().position(|&source| source == from).expect("a phi lists each predecessor");
    sources.remove(position);
    inst.args.remove(position)
}

/// The one value that all of `incoming` have, or else a phi of them in the current block.
pub fn merge(b: &mut Builder, incoming: &[(BlockId, Value)]) -> Value {
    let (_, first) = incoming[0];
    if incoming.iter().all(|&(_, value)| value == first) { first } else { b.phi(b.ty(first), incoming) }
}

/// Leads the edges from `sources` to `target` through one new block, and gives that.
pub fn gather(b: &mut Builder, sources: &[BlockId], target: BlockId) -> BlockId {
    let middle = b.new_block();
    b.block = middle;
    for phi in b.body.phis(target).collect::<Vec<_>>() {
        let incoming: Vec<_> = sources.iter().map(|&from| (from, take_incoming(&mut b.body, phi, from))).collect();
        let merged = merge(b, &incoming);
        b.body.add_incoming(phi.into(), middle, merged);
    }
    b.jump(target);
    for &from in sources {
        retarget(&mut b.body, from, target, middle);
    }
    middle
}

/// Gives the edge from each of `sources` to `target` a new block of its own.
pub fn split_incoming(b: &mut Builder, sources: &[BlockId], target: BlockId) -> Vec<BlockId> {
    let mut middles = FxHashMap::default();
    for &from in sources {
        b.block = b.new_block();
        b.jump(target);
        retarget(&mut b.body, from, target, b.block);
        middles.insert(from, b.block);
    }
    for phi in b.body.phis(target).collect::<Vec<_>>() {
        let Op::Phi(named) = &mut b.body[phi].op else { unreachable!("it is a phi") };
        named.iter_mut().for_each(|from| *from = *middles.get(from).unwrap_or(from));
    }
    sources.iter().map(|from| middles[from]).collect()
}

/// Has a function return from only one block.
pub fn join_returns(b: &mut Builder) {
    let mut returning = b.body.order.clone();
    returning.retain(|&block| b.body[b.body.terminator(block)].op == Op::Return);
    if returning.len() < 2 {
        return;
    }
    b.block = b.new_block();
    let mut results = Vec::new();
    for block in returning {
        let last = b.body.terminator(block);
        results.extend(b.body[last].args.pop().map(|result| (block, result)));
        b.body[last].op = Op::Jump(b.block);
    }
    let result = (!results.is_empty()).then(|| merge(b, &results));
    b.ret(result);
}

/// An edge between two blocks of its own. `from` ends in a jump, and `to` has no phis.
#[derive(Clone, Copy)]
pub struct Cut {
    pub from: BlockId,
    pub to: BlockId,
}

/// Leads the edges from `sources` to `target` along one new edge.
pub fn cut(b: &mut Builder, sources: &[BlockId], target: BlockId) -> Cut {
    let from = gather(b, sources, target);
    Cut { from, to: gather(b, &[from], target) }
}

/// Ends the current block with a jump to a new one, and goes on there.
pub fn start_block(b: &mut Builder) {
    let next = b.new_block();
    b.jump(next);
    b.block = next;
}

/// Joins each block to the one before it, where that is the only way in and that one has no other way out. An empty block
/// with several predecessors stays, since it may be all that keeps two loops apart.
pub fn join_blocks(b: &mut Builder) {
    b.settle();
    let cfg = Cfg::new(&b.body);
    let named = entity_set(b.body.blocks.values().filter_map(|block| block.converges_in));
    let mut copies = FxHashMap::<Value, Value>::default();
    let mut joined_to = SecondaryMap::<BlockId, Option<BlockId>>::new();
    for block in b.body.order.clone() {
        for phi in b.body.phis(block).filter(|_| cfg.predecessors[block].len() == 1).collect::<Vec<_>>() {
            let original = b.body[phi].args[0];
            copies.insert(phi.into(), copies.get(&original).copied().unwrap_or(original));
            b.body.blocks[block].insts.remove(0);
        }
        let &[from] = &cfg.predecessors[block][..] else { continue };
        let host = joined_to[from].unwrap_or(from);
        let is_plain = b.body.blocks[block].converges_in.is_none() && !named.contains(block);
        if is_plain && matches!(b.body[b.body.terminator(host)].op, Op::Jump(_)) {
            let moved = std::mem::take(&mut b.body.blocks[block].insts);
            b.body.blocks[host].insts.pop();
            b.body.blocks[host].insts.extend(moved);
            joined_to[block] = Some(host);
        }
    }
    b.body.order.retain(|&block| joined_to[block].is_none());
    // A block that was dropped earlier must not lead to one that is now empty.
    let kept = entity_set(b.body.order.iter().copied());
    for (_, block) in b.body.blocks.iter_mut().filter(|&(id, _)| !kept.contains(id)) {
        block.insts.clear();
    }
    b.body.edit_values(|_, inst| {
        if let Op::Phi(sources) = &mut inst.op {
            sources.iter_mut().for_each(|source| *source = joined_to[*source].unwrap_or(*source));
        }
        inst.args.iter_mut().for_each(|arg| *arg = copies.get(arg).copied().unwrap_or(*arg));
    });
    b.body.reorder();
}

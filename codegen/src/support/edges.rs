//! Moves the edges of a control-flow graph, and keeps its phis right.

use spv_infer_core::ir::*;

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

/// Ends the current block with a jump to a new one, and goes on there.
pub fn start_block(b: &mut Builder) {
    let next = b.new_block();
    b.jump(next);
    b.block = next;
}

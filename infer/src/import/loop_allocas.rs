//! Decides whether an `alloca` in a loop can be one variable, by a simple escape analysis.
//!
//! Each round of the loop makes new memory, and the old stays. One variable does as well if no address of an old round
//! can be used in a later one:
//!
//! ```text
//! %pair = alloca [2 x i32]
//! store i32 %i, ptr %pair            the address is only accessed, and so is gone by the next round
//! store ptr %pair, ptr %list         it escapes, and a later round could read this one's memory
//! ```

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::*;

/// Makes an `Op::Unsupported` of each of `allocas`, given with its block, that a loop repeats and that escapes.
pub(super) fn refuse_escaping(body: &mut Body, allocas: &[(BlockId, InstId)]) {
    // A block that was never reached is empty.
    let successors = |block: BlockId| if body.blocks[block].insts.is_empty() { &[] } else { body.successors(block) };
    let cycles = Components::new(body.blocks.len(), |block| successors(block).iter().copied());
    let mut alloca_of = SecondaryMap::<InstId, Option<InstId>>::new();
    for &(block, alloca) in allocas {
        if successors(block).iter().any(|&next| cycles.number(next) == cycles.number(block)) {
            alloca_of[alloca] = Some(alloca);
        }
    }

    // An address that is computed without a phi is always of the latest round, because the alloca dominates it.
    for (id, inst) in body.code() {
        if matches!(inst.op, Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast)) {
            alloca_of[id] = inst.pointer().as_inst().and_then(|base| alloca_of[base]);
        }
    }
    let mut escaping = EntitySet::new();
    for (_, inst) in body.code() {
        // How many of the first arguments are addresses that the instruction does not keep.
        let harmless = match inst.op {
            Op::MemCopy { .. } | Op::ICmp(_) => 2,
            Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) | Op::MemSet { .. } => 1,
            ref op => usize::from(op.is_access()),
        };
        escaping.extend(inst.args[harmless..].iter().filter_map(|arg| alloca_of[arg.as_inst()?]));
    }
    for alloca in escaping.iter() {
        body[alloca].op = Op::unsupported("an alloca in a loop needs a stack that grows, which a device does not have");
    }
}

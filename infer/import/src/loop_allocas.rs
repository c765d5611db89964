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
use spv_infer_ir::*;

/// Moves `allocas`, given with their blocks, to the entry. One that a loop repeats, and that escapes, stays and gets a
/// count of one, which makes it an allocation at run time. A function that `restores_stack` frees each round's itself.
pub(super) fn place(b: &mut Builder, allocas: &[(BlockId, InstId)], restores_stack: bool) {
    let escaping = if restores_stack { EntitySet::new() } else { escaping(&b.body, allocas) };
    let mut hoisted = EntitySet::new();
    let mut blocks = EntitySet::new();
    for &(block, alloca) in allocas {
        if escaping.contains(alloca) {
            let one = b.u32(1);
            b.body[alloca].args.push(one);
        } else {
            hoisted.insert(alloca);
            blocks.insert(block);
        }
    }
    for block in blocks.iter() {
        b.body.blocks[block].insts.retain(|&id| !hoisted.contains(id));
    }
    let entry = b.body.order[0];
    b.body.blocks[entry].insts.splice(..0, hoisted.iter());
}

fn escaping(body: &Body, allocas: &[(BlockId, InstId)]) -> EntitySet<InstId> {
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
    escaping
}

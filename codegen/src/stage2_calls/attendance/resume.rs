//! Turns the return after a panic into a jump back to the path that the check takes when it passes.
//!
//! ```text
//! check:  br %bad, fail, ok           check:  br %bad, fail, join
//! fail:   ret                 =>      fail:   age = 1; br join
//! ok:     ...                         join:   br ok
//! ```
//!
//! A block is *doomed* if every path from it panics. Its *check* is the branch that enters the doomed blocks.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

use super::{Age, Waiting, reachable, rename_predecessor, replace_block};

/// Doomed blocks that several checks share are copied for each. The copies may have this many instructions for each
/// one in the function, which keeps the growth linear.
const GROWTH: usize = 64;

pub struct Resumed {
    pub age: Age,
    /// Where a ghost first joins the others.
    pub joins: Vec<BlockId>,
}

/// `returns` are those that follow a panic. The answer is `None` if no barrier can come after any of them.
pub fn resume(
    module: &mut Module,
    function: FuncId,
    returns: &FxHashSet<InstId>,
    waiting: &Waiting,
) -> Option<Resumed> {
    let mut b = Builder::new(module, function);
    let (body, cfg) = (&b.body, Cfg::new(&b.body));
    let blocks = || body.order.iter().copied();
    let predecessors = |block: BlockId| &cfg.predecessors[block][..];
    let (exits, ordinary): (Vec<BlockId>, Vec<BlockId>) = blocks()
        .filter(|&block| body[body.terminator(block)].op == Op::Return)
        .partition(|&block| returns.contains(&body.terminator(block)));
    let undoomed = reachable(ordinary, predecessors);
    let waits = |block: BlockId| body.blocks[block].insts.iter().any(|&id| waiting.is_called_by(&body[id]));
    let before_barrier = reachable(blocks().filter(|&block| undoomed.contains(block) && waits(block)), predecessors);

    let mut checks = Vec::new();
    for check in blocks().filter(|&block| undoomed.contains(block)) {
        if let Some(&onward) = body.successors(check).iter().find(|&&next| before_barrier.contains(next)) {
            checks.push((check, onward));
        }
    }
    let exits: FxHashSet<BlockId> = exits.into_iter().collect();
    let mut budget = GROWTH * body.insts.len();

    let (mut age, mut joins) = (None, Vec::new());
    for (check, onward) in checks {
        let doomed = doomed_after(&b.body, check, &undoomed);
        if !doomed.iter().any(|block| exits.contains(block)) {
            continue;
        }
        let size = doomed.iter().map(|&block| b.body.blocks[block].insts.len()).sum();
        let Some(left) = budget.checked_sub(size) else {
            let warning = b.refuse(b.body.terminator(check), "a panic here or after it may skip a barrier");
            b.module.warnings.push(warning.note("too many checks share one long path to the panic"));
            break;
        };
        budget = left;
        let members: FxHashSet<BlockId> = doomed.iter().copied().collect();
        let is_inside = |from: &BlockId| *from == check || members.contains(from);
        let is_shared = doomed.iter().any(|&block| !cfg.predecessors[block].iter().all(is_inside));
        let own = if is_shared { copy_blocks(&mut b, &doomed, check) } else { doomed.clone() };

        let join = split_edge(&mut b, check, onward);
        joins.push(join);
        let age = *age.get_or_insert_with(|| Age::declare(&mut b));
        for (original, block) in doomed.iter().zip(own) {
            if exits.contains(original) {
                b.block = block;
                b.body.blocks[block].insts.pop();
                let first_round = b.u32(1);
                age.set(&mut b, first_round);
                b.jump(join);
            }
        }
    }
    Some(Resumed { age: age?, joins })
}

/// The doomed blocks that a check leads to.
fn doomed_after(body: &Body, check: BlockId, undoomed: &EntitySet<BlockId>) -> Vec<BlockId> {
    let (mut doomed, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = body.successors(check).to_vec();
    while let Some(block) = pending.pop() {
        if !undoomed.contains(block) && seen.insert(block) {
            doomed.push(block);
            pending.extend(body.successors(block));
        }
    }
    doomed
}

fn split_edge(b: &mut Builder, from: BlockId, to: BlockId) -> BlockId {
    let middle = b.new_block();
    retarget(&mut b.body, from, to, middle);
    rename_predecessor(&mut b.body, to, from, middle);
    b.block = middle;
    b.jump(to);
    middle
}

/// Gives `check` its own copy of each of `blocks`, which lead only to one another.
fn copy_blocks(b: &mut Builder, blocks: &[BlockId], check: BlockId) -> Vec<BlockId> {
    let copies: Vec<BlockId> = blocks.iter().map(|_| b.new_block()).collect();
    let mut new_block: FxHashMap<BlockId, BlockId> = blocks.iter().copied().zip(copies.iter().copied()).collect();
    let mut new_value = FxHashMap::<Value, Value>::default();
    for (&block, &copy) in blocks.iter().zip(&copies) {
        retarget(&mut b.body, check, block, copy);
        for id in b.body.blocks[block].insts.clone() {
            let inst = b.body[id].clone();
            let new = b.body.insts.push(inst);
            b.body.blocks[copy].insts.push(new);
            new_value.insert(id.into(), new.into());
        }
    }
    new_block.insert(check, check);
    for &copy in &copies {
        for id in b.body.blocks[copy].insts.clone() {
            let inst = &mut b.body[id];
            if let Op::Phi(sources) = &mut inst.op {
                let incoming = sources.iter().zip(&inst.args);
                let kept: Vec<_> = incoming.filter_map(|(from, &arg)| Some((*new_block.get(from)?, arg))).collect();
                *sources = kept.iter().map(|&(from, _)| from).collect();
                inst.args = kept.iter().map(|&(_, arg)| arg).collect();
            }
            for target in inst.op.targets_mut() {
                *target = new_block[target];
            }
            for arg in &mut inst.args {
                *arg = new_value.get(arg).copied().unwrap_or(*arg);
            }
        }
    }
    copies
}

fn retarget(body: &mut Body, from: BlockId, old: BlockId, new: BlockId) {
    let branch = body.terminator(from);
    replace_block(body[branch].op.targets_mut(), old, new);
}

//! Turns the return after a panic into a jump back to the path that the check takes when it passes.
//!
//! ```text
//! check:  br %bad, fail, ok           check:  br %bad, fail, join
//! fail:   ret                 =>      fail:   age = 1; br join
//! ok:     ...                         join:   br ok
//! ```
//!
//! A block is *doomed* if every path from it panics. Its *check* is the branch that enters the doomed blocks.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

use super::{Age, Waiting, reachable, rename_predecessor, replace_block};

/// The most instructions in a block that is copied for each check that shares it. This keeps the growth linear.
const MOST_COPIED: usize = 64;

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

    let checks = sole_checks(body, &cfg, &undoomed);
    let check_of = |block: BlockId| if undoomed.contains(block) { Some(block) } else { checks[block] };
    let mut edges = Vec::new();
    for exit in exits {
        let is_shared = checks[exit].is_none() && body.blocks[exit].insts.len() <= MOST_COPIED;
        if is_shared {
            edges.extend(predecessors(exit).iter().map(|&from| (check_of(from), exit, Some(from))));
        } else {
            edges.push((checks[exit], exit, None));
        }
    }

    let mut age = None;
    let mut joins = Vec::new();
    let mut join_of = FxHashMap::default();
    for (check, exit, copied_for) in edges {
        let Some(check) = check else { continue };
        let join = join_of.entry(check).or_insert_with(|| {
            let onward = b.body.successors(check).iter().copied().find(|&next| before_barrier.contains(next))?;
            let join = split_edge(&mut b, check, onward);
            joins.push(join);
            Some(join)
        });
        let Some(join) = *join else { continue };
        let age = *age.get_or_insert_with(|| Age::declare(&mut b));
        b.block = copied_for.map_or(exit, |from| copy_block(&mut b, exit, from));
        b.body.blocks[b.block].insts.pop();
        let first_round = b.u32(1);
        age.set(&mut b, first_round);
        b.jump(join);
    }
    Some(Resumed { age: age?, joins })
}

/// For each doomed block that only one check leads to, that check.
fn sole_checks(body: &Body, cfg: &Cfg, undoomed: &EntitySet<BlockId>) -> SecondaryMap<BlockId, Option<BlockId>> {
    let dominators = Dominators::new(body, cfg);
    let mut checks = SecondaryMap::<BlockId, Option<BlockId>>::new();
    for &block in body.order.iter().filter(|&&block| !undoomed.contains(block)) {
        checks[block] = match dominators.parent(block) {
            Some(parent) if !undoomed.contains(parent) => checks[parent],
            Some(parent) if cfg.predecessors[block][..] == [parent] => Some(parent),
            _ => None,
        };
    }
    checks
}

fn split_edge(b: &mut Builder, from: BlockId, to: BlockId) -> BlockId {
    let middle = b.new_block();
    retarget(&mut b.body, from, to, middle);
    rename_predecessor(&mut b.body, to, from, middle);
    b.block = middle;
    b.jump(to);
    middle
}

/// Gives the predecessor `from` its own copy of a block that has no successors.
fn copy_block(b: &mut Builder, block: BlockId, from: BlockId) -> BlockId {
    b.block = b.new_block();
    retarget(&mut b.body, from, block, b.block);
    let mut copies = FxHashMap::<Value, Value>::default();
    for id in b.body.blocks[block].insts.clone() {
        let mut inst = b.body[id].clone();
        let copy = if let Op::Phi(sources) = &inst.op {
            inst.args[sources.iter().position(|&source| source == from).expect("a phi names each predecessor")]
        } else {
            for arg in &mut inst.args {
                *arg = copies.get(arg).copied().unwrap_or(*arg);
            }
            let copy = b.body.insts.push(inst);
            b.body.blocks[b.block].insts.push(copy);
            copy.into()
        };
        copies.insert(id.into(), copy);
    }
    b.block
}

fn retarget(body: &mut Body, from: BlockId, old: BlockId, new: BlockId) {
    let branch = body.terminator(from);
    replace_block(body[branch].op.targets_mut(), old, new);
}

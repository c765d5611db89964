//! Turns a switch with few targets into a chain of branches.
//!
//! ```text
//! switch x [9: a, 32: a, 48: b], c       =>       x == 9 || x == 32 ? a : x == 48 ? b : c
//! ```
//!
//! Such a switch gains little from a table of jumps. Mesa makes a row of `if`s of any switch, and forgets that exactly one
//! is taken, so each value that leaves the switch keeps a register all round the loops that hold it.

use std::collections::{BTreeMap, BTreeSet};

use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

const MOST_TARGETS: usize = 12;
const MOST_CASES: usize = 16;
/// A block has about ten instructions.
const MOST_BLOCKS: usize = super::HOPELESS / 10;

pub fn chain_small_switches(module: &mut Typed, _: &mut Context) -> Result<()> {
    let is_small =
        |targets: &[BlockId]| targets.len() <= MOST_CASES && BTreeSet::from_iter(targets).len() <= MOST_TARGETS;
    module.rewrite_where_in_body(
        |_, body, inst| matches!(&inst.op, Op::Switch(targets) if is_small(targets) && body.order.len() <= MOST_BLOCKS),
        |b, id| {
            chain(b, id);
            Ok(Rewrite::Remove)
        },
    )
}

fn chain(b: &mut Builder, switch: InstId) {
    let Inst { op, args, .. } = b.body[switch].clone();
    let mut otherwise = op.targets()[0];
    let mut cases = BTreeMap::<BlockId, Vec<Value>>::new();
    for (&case, &target) in args.iter().zip(op.targets()).filter(|&(_, &target)| target != otherwise) {
        cases.entry(target).or_default().push(case);
    }
    if b.body.blocks[otherwise].insts.first().is_some_and(|&first| b.body[first].op == Op::Unreachable) {
        otherwise = cases.pop_last().map_or(otherwise, |(target, _)| target);
    }
    if cases.is_empty() {
        return b.jump(otherwise);
    }
    while let Some((target, values)) = cases.pop_first() {
        let mut is_meant = b.bool(false);
        for value in values {
            let is_equal = b.icmp(IntPredicate::Eq, args[0], value);
            is_meant = b.binary(BinOp::Or, is_meant, is_equal);
        }
        let next = if cases.is_empty() { otherwise } else { b.new_block() };
        b.branch(is_meant, target, next);
        b.block = next;
    }
}

//! Turns each switch into a binary search, for a reader that takes a `break` inside a switch to leave only that.
//!
//! ```text
//! switch x [1: a, 5: b, 9: c], d       =>       x < 5 ? (x == 1 ? a : d) : x < 9 ? (x == 5 ? b : d) : (x == 9 ? c : d)
//! ```

use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

pub fn remove_switches(module: &mut Typed, _: &mut Context) -> Result<()> {
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Switch(_)),
        |b, id| {
            let Inst { op, args, .. } = b.body[id].clone();
            let default = op.targets()[0];
            let mut cases: Vec<(Value, BlockId)> =
                args.iter().copied().zip(op.targets().iter().copied()).skip(1).collect();
            cases.retain(|&(_, target)| target != default);
            cases.sort_by_key(|&(case, _)| b.as_bits(case));
            search(b, args[0], &cases, default);
            Ok(Rewrite::Remove)
        },
    )
}

fn search(b: &mut Builder, selector: Value, cases: &[(Value, BlockId)], default: BlockId) {
    match *cases {
        [] => b.jump(default),
        [(case, target)] => {
            let is_equal = b.icmp(IntPredicate::Eq, selector, case);
            b.branch(is_equal, target, default);
        }
        _ => {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let is_lower = b.icmp(IntPredicate::Ult, selector, upper[0].0);
            let blocks = [b.new_block(), b.new_block()];
            b.branch(is_lower, blocks[0], blocks[1]);
            for (block, half) in blocks.into_iter().zip([lower, upper]) {
                b.block = block;
                search(b, selector, half, default);
            }
        }
    }
}

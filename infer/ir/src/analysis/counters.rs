//! Recognises a loop's counter: a basic induction variable that the loop's latch tests.
//!
//! ```text
//! %i = phi i64 [%start, %entry], [%next, %latch]
//! %next = add i64 %i, 4
//! br i1 (icmp ult %next, %bound), label %header, label %exit
//! ```

use crate::*;

pub struct Counter {
    pub start: Value,
    pub next: Value,
    pub step: i64,
    pub header: BlockId,
    pub latch: BlockId,
    /// The loop repeats while `tested` and `bound` compare so.
    pub predicate: IntPredicate,
    pub tested: Value,
    pub bound: Value,
}

impl Counter {
    pub fn of(module: &Module, body: &Body, phi: InstId) -> Option<Self> {
        let (Op::Phi(from), &[first, second]) = (&body[phi].op, &body[phi].args[..]) else { return None };
        [(first, second, from[1]), (second, first, from[0])].into_iter().find_map(|(start, next, latch)| {
            let [counted, step] = body.definition(next).filter(|it| it.op == Op::Binary(BinOp::Add))?.operands();
            let step = module.as_signed(step).filter(|_| counted == phi.into())?;
            let branch = &body[body.terminator(latch)];
            let Op::Branch(targets) = branch.op else { return None };
            let test = body.definition(branch.args[0])?;
            let (&Op::ICmp(predicate), &[tested, bound]) = (&test.op, &test.args[..]) else { return None };
            let (header, predicate) = match targets.map(|target| body.phis(target).any(|id| id == phi)) {
                [true, false] => (targets[0], predicate),
                [false, true] if predicate == IntPredicate::Eq => (targets[1], IntPredicate::Ne),
                _ => return None,
            };
            Some(Self { start, next, step, header, latch, predicate, tested, bound })
        })
    }
}

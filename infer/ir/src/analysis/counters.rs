//! Recognises a loop's counter: a basic induction variable that the loop's latch tests.
//!
//! ```text
//! %i = phi i64 [%start, %entry], [%next, %latch]
//! %next = add i64 %i, 4
//! br i1 (icmp ult %next, %bound), label %header, label %exit
//! ```

use crate::*;

/// A basic induction variable, whether or not anything tests it.
pub struct Induction {
    pub start: Value,
    pub next: Value,
    pub step: i64,
    /// The blocks that `start` and `next` come from.
    pub preheader: BlockId,
    pub latch: BlockId,
}

impl Induction {
    pub fn of(module: &Module, body: &Body, phi: InstId) -> Option<Self> {
        let (Op::Phi(from), values @ [_, _]) = (&body[phi].op, &body[phi].args[..]) else { return None };
        [(0, 1), (1, 0)].into_iter().find_map(|(entering, repeating)| {
            let next = values[repeating];
            let [counted, step] = body.definition(next).filter(|it| it.op == Op::Binary(BinOp::Add))?.operands();
            let step = module.as_signed(step).filter(|_| counted == phi.into())?;
            Some(Self { start: values[entering], next, step, preheader: from[entering], latch: from[repeating] })
        })
    }
}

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
        let Induction { start, next, step, latch, .. } = Induction::of(module, body, phi)?;
        let branch = &body[body.terminator(latch)];
        let Op::Branch(targets) = branch.op else { return None };
        let test = body.definition(branch.args[0])?;
        let (&Op::ICmp(predicate), &[tested, bound]) = (&test.op, &test.args[..]) else { return None };
        // Lowering may compute the next value a second time.
        let is_next =
            |it: &Inst| it.op == Op::Binary(BinOp::Add) && Some(&it.args) == body.definition(next).map(|it| &it.args);
        let tested = if body.definition(tested).is_some_and(is_next) { next } else { tested };
        let (header, predicate) = match targets.map(|target| body.phis(target).any(|id| id == phi)) {
            [true, false] => (targets[0], predicate),
            [false, true] => (targets[1], predicate.inverse()),
            _ => return None,
        };
        Some(Self { start, next, step, header, latch, predicate, tested, bound })
    }
}

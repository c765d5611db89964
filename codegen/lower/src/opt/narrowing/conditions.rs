//! Collects the comparisons that are known to hold in a block, because only one way of a branch leads there.
//!
//! ```text
//! br (icmp ult %i, %n), %body, %exit          %i < %n and %n > %i, in all that %body dominates
//! ```

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_infer_ir::*;

/// How many `and`s and `or`s deep a condition is taken apart.
const DEPTH: u32 = 3;
/// A value keeps only this many facts, so that each query takes constant time.
const MOST_FACTS: usize = 12;

/// Where a value is used.
#[derive(Clone, Copy)]
pub enum Place {
    Block(BlockId),
    /// As a phi's operand is.
    Edge {
        from: BlockId,
        to: BlockId,
    },
}

/// Some value compares so with `other` once control has gone from `from` to `to`.
#[derive(Clone, Copy)]
pub struct Fact {
    pub predicate: IntPredicate,
    pub other: Value,
    from: BlockId,
    to: BlockId,
}

pub struct Conditions {
    facts: FxHashMap<Value, SmallVec<[Fact; 2]>>,
    pub cfg: Cfg,
    pub dominators: Dominators,
}

impl Conditions {
    pub fn new(module: &Module, body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let mut conditions = Self { facts: FxHashMap::default(), dominators: Dominators::new(body, &cfg), cfg };
        for &from in &body.order {
            let branch = &body[body.terminator(from)];
            if let Op::Branch([if_true, if_false]) = branch.op
                && if_true != if_false
            {
                conditions.add(module, body, branch.args[0], true, [from, if_true], DEPTH);
                conditions.add(module, body, branch.args[0], false, [from, if_false], DEPTH);
            }
        }
        conditions
    }

    fn add(&mut self, module: &Module, body: &Body, condition: Value, outcome: bool, edge: [BlockId; 2], depth: u32) {
        let Some(inst) = body.definition(condition).filter(|_| depth > 0) else { return };
        let is = |value, truth: bool| module.as_bits(value) == Some(truth.into());
        let parts = match (&inst.op, &inst.args[..], outcome) {
            (&Op::ICmp(predicate), &[left, right], _) => {
                let [from, to] = edge;
                let predicate = if outcome { predicate } else { predicate.inverse() };
                for (value, predicate, other) in [(left, predicate, right), (right, predicate.swapped(), left)] {
                    let facts = self.facts.entry(value).or_default();
                    if value.as_inst().is_some() && facts.len() < MOST_FACTS {
                        facts.push(Fact { predicate, other, from, to });
                    }
                }
                return;
            }
            (Op::Binary(BinOp::And), &[left, right], true) | (Op::Binary(BinOp::Or), &[left, right], false) => {
                [left, right]
            }
            (Op::Select, &[left, right, otherwise], true) if is(otherwise, false) => [left, right],
            (Op::Select, &[left, if_true, right], false) if is(if_true, true) => [left, right],
            _ => return,
        };
        for part in parts {
            self.add(module, body, part, outcome, edge, depth - 1);
        }
    }

    /// All that any branch says of a value.
    pub fn all(&self, value: Value) -> &[Fact] {
        self.facts.get(&value).map_or(&[], |facts| facts)
    }

    pub fn holds_at(&self, fact: &Fact, place: Place) -> bool {
        let block = match place {
            Place::Edge { from, to } if from == fact.from && to == fact.to => return true,
            Place::Edge { from: block, .. } | Place::Block(block) => block,
        };
        // A loop's back edge comes round again only by way of the edge into that loop.
        let is_behind = |&from: &BlockId| from == fact.from || self.dominators.dominates(fact.to, from);
        self.dominators.dominates(fact.to, block)
            && !self.dominators.dominates(fact.to, fact.from)
            && self.cfg.predecessors[fact.to].iter().all(is_behind)
    }
}

//! Finds the 64-bit integers that are only ever the extension of their low words.
//!
//! It is an optimistic analysis: each value is taken to fit until its operands say otherwise. So a phi fits if all that
//! enters its loop does.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

/// A counter with a step below this needs over 2^48 rounds to wrap, which no launch lives to see.
const LARGEST_STEP: u64 = 1 << 16;

/// Which extensions of its low word a value is sure to be.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extensions {
    pub unsigned: bool,
    pub signed: bool,
}

impl Extensions {
    const BOTH: Self = Self { unsigned: true, signed: true };
    const UNSIGNED: Self = Self { unsigned: true, signed: false };
    const SIGNED: Self = Self { unsigned: false, signed: true };

    pub fn meet(self, other: Self) -> Self {
        Self { unsigned: self.unsigned && other.unsigned, signed: self.signed && other.signed }
    }
}

pub struct WordRanges<'m> {
    module: &'m Module,
    body: &'m Body,
    fits: SecondaryMap<InstId, Extensions>,
    /// For a loop's counter and its next value, the two values that it stays between.
    counters: FxHashMap<InstId, [Value; 2]>,
}

impl<'m> WordRanges<'m> {
    /// `long` holds the function's instructions that give an `i64`.
    pub fn new(module: &'m Module, body: &'m Body, long: &[InstId]) -> Self {
        let mut ranges = Self { module, body, fits: SecondaryMap::new(), counters: FxHashMap::default() };
        let mut cfg = None;
        for &id in long {
            ranges.fits[id] = Extensions::BOTH;
            ranges.add_counter(id, &mut cfg);
        }
        let mut users = SecondaryMap::<InstId, Vec<InstId>>::new();
        for &id in long {
            let sources = ranges.counters.get(&id).map_or(&body[id].args[..], |ends| ends);
            for source in sources.iter().filter_map(|source| source.as_inst()) {
                users[source].push(id);
            }
        }
        let mut pending: Vec<InstId> = long.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            let fit = ranges.fits[id].meet(ranges.of_inst(id));
            if std::mem::replace(&mut ranges.fits[id], fit) != fit {
                pending.extend(&users[id]);
            }
        }
        ranges
    }

    pub fn of(&self, value: Value) -> Extensions {
        match (value.as_inst(), self.module.as_signed(value)) {
            (Some(id), _) => self.fits[id],
            (_, Some(number)) => {
                Extensions { unsigned: u32::try_from(number).is_ok(), signed: i32::try_from(number).is_ok() }
            }
            _ if self.module.as_const(value) == Some(&Const::Undef) => Extensions::BOTH,
            _ => Extensions::default(),
        }
    }

    pub fn of_all(&self, values: &[Value]) -> Extensions {
        values.iter().fold(Extensions::BOTH, |fit, &value| fit.meet(self.of(value)))
    }

    fn of_inst(&self, id: InstId) -> Extensions {
        if let Some(ends) = self.counters.get(&id) {
            return self.of_all(ends);
        }
        let inst = &self.body[id];
        let shift = || self.module.as_bits(inst.args[1]).unwrap_or(0);
        match (&inst.op, &inst.args[..]) {
            (Op::Cast(CastOp::ZExt), &[narrow]) if self.module.type_of(self.body, narrow) == TypeId::I32 => {
                Extensions::UNSIGNED
            }
            (Op::Cast(CastOp::ZExt), _) => Extensions::BOTH,
            (Op::Cast(CastOp::SExt), _) => Extensions::SIGNED,
            (Op::Phi(_) | Op::Binary(Or | Xor), operands) | (Op::Select, [_, operands @ ..]) => self.of_all(operands),
            (Op::Binary(And), &[left, right]) => {
                let left = self.of(left);
                let right = self.of(right);
                let is_small = left == Extensions::BOTH || right == Extensions::BOTH;
                Extensions {
                    unsigned: left.unsigned || right.unsigned,
                    signed: is_small || left.signed && right.signed,
                }
            }
            (Op::Binary(LShr), _) if shift() >= 32 => Extensions::UNSIGNED,
            (Op::Binary(AShr), _) if shift() >= 32 => Extensions::SIGNED,
            (Op::Binary(LShr | UDiv), &[left, _]) if self.of(left).unsigned => self.of(left),
            (Op::Binary(AShr), &[left, _]) => self.of(left),
            (Op::Binary(URem), &[left, right]) if self.of(left).unsigned || self.of(right).unsigned => {
                Extensions::UNSIGNED
            }
            _ => Extensions::default(),
        }
    }

    /// Records `phi` if it is a basic induction variable whose loop ends when its next value reaches a bound.
    fn add_counter(&mut self, phi: InstId, cfg: &mut Option<Cfg>) {
        let body = self.body;
        let Some(counter) = Counter::of(self.module, body, phi) else { return };
        let Counter { start, next, step, bound, .. } = counter;
        let is_bounded = match counter.predicate {
            _ if counter.tested != next || step.unsigned_abs() >= LARGEST_STEP => false,
            // A counter that missed its bound would never stop, unless the loop had another way out.
            IntPredicate::Ne => {
                ends_only_at(body, cfg.get_or_insert_with(|| Cfg::new(body)), counter.header, counter.latch)
            }
            // The first round always runs, and must not take the counter out of either range.
            IntPredicate::Slt => step == 1 && self.module.as_bits(start).is_some_and(|start| start < i32::MAX as u64),
            _ => false,
        };
        if is_bounded {
            self.counters.extend([phi].into_iter().chain(next.as_inst()).map(|id| (id, [start, bound])));
        }
    }
}

/// Whether every edge that leaves the natural loop of `header` is from `latch`.
fn ends_only_at(body: &Body, cfg: &Cfg, header: BlockId, latch: BlockId) -> bool {
    let before_latch = reachable([latch], |block| block != header, |block| cfg.predecessors[block].iter().copied());
    let inside: FxHashSet<BlockId> = before_latch.into_iter().chain([header]).collect();
    // Reaching the entry shows a way to the latch that does not pass the header, so this is no natural loop.
    let stays = |&block: &BlockId| block == latch || body.successors(block).iter().all(|next| inside.contains(next));
    !inside.contains(&body.order[0]) && inside.iter().all(stays)
}

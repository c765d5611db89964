//! Bounds each 64-bit integer by interval analysis, with what the branches on the way to a use have shown.
//!
//! ```text
//! %i = phi [0, %entry], [%next, %body]       0..2³², and 0..2³² - 1 in %body
//! br (icmp ult %i, (zext %n)), %body, %exit
//! ```
//!
//! The analysis is optimistic, so a phi starts with no values at all. One that keeps growing is widened to the next of a
//! few thresholds, which makes it end.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashSet;
use spv_infer_core::regions::{Interval, range_of};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::ssa::defining_blocks;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

use super::conditions::{Conditions, Fact, Place};

pub const UNSIGNED_WORDS: Interval = Interval { low: 0, high: u32::MAX as i64 };
pub const SIGNED_WORDS: Interval = Interval { low: i32::MIN as i64, high: i32::MAX as i64 };
const ANY: Interval = Interval { low: i64::MIN, high: i64::MAX };

const LOWER_THRESHOLDS: [i64; 5] = [0, -1, -(1 << 24), SIGNED_WORDS.low, i64::MIN];
/// A counter stops one short of its bound.
const UPPER_THRESHOLDS: [i64; 6] =
    [1 << 24, SIGNED_WORDS.high - 1, SIGNED_WORDS.high, UNSIGNED_WORDS.high - 1, UNSIGNED_WORDS.high, i64::MAX];
/// How often a phi may grow before it is widened.
const FREE_GROWTHS: u8 = 3;
/// Any other value follows its phis, unless conditions have it depend on itself.
const MOST_GROWTHS: u8 = 64;
/// Lowering computes a loop's bound again where it is tested, in up to this many steps.
const FIXED_DEPTH: u32 = 4;
/// A counter among these, with a step below `LARGEST_STEP`, needs over 2^46 rounds to wrap, which no launch lives to see.
const FAR_FROM_WRAPPING: Interval = Interval { low: -(1 << 62), high: 1 << 62 };
const LARGEST_STEP: u64 = 1 << 16;

pub struct Ranges<'m> {
    module: &'m Module,
    body: &'m Body,
    conditions: Conditions,
    homes: SecondaryMap<InstId, PackedOption<BlockId>>,
    /// As signed numbers. `None` for a value that has none yet.
    ranges: SecondaryMap<InstId, Option<Interval>>,
    /// For a counter that moves by one, and for its next value, the counter's phi.
    counters: SecondaryMap<InstId, Option<InstId>>,
    /// For a counter whose loop ends only when it equals a bound, and for its next value: its start and that bound.
    ends: SecondaryMap<InstId, Option<[Value; 2]>>,
}

impl<'m> Ranges<'m> {
    /// `long` holds the function's instructions that give an `i64`, in order.
    pub fn new(module: &'m Module, body: &'m Body, long: &[InstId]) -> Self {
        let conditions = Conditions::new(module, body);
        let homes = defining_blocks(body);
        let (ranges, counters, ends) = Default::default();
        let mut ranges = Self { module, body, conditions, homes, ranges, counters, ends };
        for &param in &body.params {
            ranges.ranges[param] = Some(ANY);
        }
        for &phi in long {
            if let Some(Induction { next, step: 1 | -1, .. }) = Induction::of(module, body, phi) {
                for id in [phi].into_iter().chain(next.as_inst()) {
                    ranges.counters[id] = Some(phi);
                }
            }
            if let Some(counter) = Counter::of(module, body, phi).filter(|it| ranges.must_meet_bound(it)) {
                for id in [phi].into_iter().chain(counter.next.as_inst()) {
                    ranges.ends[id] = Some([counter.start, counter.bound]);
                }
            }
        }
        ranges.solve(long);
        ranges
    }

    fn solve(&mut self, long: &[InstId]) {
        let mut users = SecondaryMap::<InstId, Vec<usize>>::new();
        for (position, &id) in long.iter().enumerate() {
            for &operand in &self.body[id].args {
                let bounds = self.conditions.all(operand).iter().map(|fact| fact.other);
                for source in bounds.chain([operand]).filter_map(Value::as_inst) {
                    users[source].push(position);
                }
            }
        }
        let mut growths = SecondaryMap::new();
        // A counter also depends on values that are further away, so only a sweep that changes nothing is the last.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            let mut pending = BTreeSet::from_iter(0..long.len());
            while let Some(position) = pending.pop_first() {
                if self.grow(long[position], &mut growths) {
                    has_changed = true;
                    pending.extend(&users[long[position]]);
                }
            }
        }
    }

    /// Gives whether the instruction's range has changed.
    fn grow(&mut self, id: InstId, growths: &mut SecondaryMap<InstId, u8>) -> bool {
        let Some(mut range) = self.of_inst(id).and_then(|range| self.between_ends(id, range)) else { return false };
        if let Some(old) = self.ranges[id] {
            if old.includes(range) {
                return false;
            }
            growths[id] = growths[id].saturating_add(1);
            let free_growths = if matches!(self.body[id].op, Op::Phi(_)) { FREE_GROWTHS } else { MOST_GROWTHS };
            range = if growths[id] > free_growths { widened(old, range.join(old)) } else { range.join(old) };
        }
        self.ranges[id] = Some(range);
        true
    }

    /// The values that an `i64` may have where it is used.
    pub fn at(&self, value: Value, place: Place) -> Interval {
        self.refined(value, place).unwrap_or(Interval::exactly(0))
    }

    fn plain(&self, value: Value) -> Option<Interval> {
        match (value.as_inst(), self.module.as_signed(value)) {
            (Some(id), _) => self.ranges[id],
            (_, Some(number)) => Some(Interval::exactly(number)),
            _ if self.module.as_const(value) == Some(&Const::Undef) => Some(Interval::exactly(0)),
            _ => Some(ANY),
        }
    }

    /// `None` if it has no value there yet.
    fn refined(&self, value: Value, place: Place) -> Option<Interval> {
        let mut range = self.plain(value)?;
        for fact in self.conditions.all(value).iter().filter(|fact| self.conditions.holds_at(fact, place)) {
            range = constrained(range, self.as_order(value, fact).unwrap_or(fact.predicate), self.plain(fact.other)?)?;
        }
        // A test for zero is made before the value is extended.
        if let Some(Inst { op: Op::Cast(CastOp::ZExt), args, .. }) = self.body.definition(value) {
            let is_nonzero = |fact: &Fact| {
                matches!(fact.predicate, Ne | Ugt | Sgt)
                    && self.module.as_signed(fact.other).is_some_and(|it| it == 0 || it > 0 && fact.predicate != Ne)
                    && self.conditions.holds_at(fact, place)
            };
            if self.conditions.all(args[0]).iter().any(is_nonzero) {
                range = constrained(range, Sgt, Interval::exactly(0))?;
            }
        }
        Some(range)
    }

    fn counter_of(&self, value: Value) -> Option<Induction> {
        Induction::of(self.module, self.body, self.counters[value.as_inst()?]?)
    }

    /// A counter that starts short of a bound, and goes round again only while it differs from it, stays short of it.
    fn as_order(&self, value: Value, fact: &Fact) -> Option<IntPredicate> {
        let counter = self.counter_of(value).filter(|_| fact.predicate == Ne)?;
        let header = self.homes[self.counters[value.as_inst()?]?].expand()?;
        let entering = Place::Edge { from: counter.preheader, to: header };
        let dominators = &self.conditions.dominators;
        let is_fixed = self.is_fixed(fact.other, header, 0);
        let is_tested = self.conditions.holds_at(fact, Place::Edge { from: counter.latch, to: header });
        if !is_fixed || !is_tested || dominators.dominates(header, counter.preheader) {
            return None;
        }
        // Neither is a counter of this loop, and those of the loops around it are not followed.
        let before =
            |value| if self.counter_of(value).is_some() { self.plain(value) } else { self.refined(value, entering) };
        let first =
            before(counter.start)?.plus(Interval::exactly(if value == counter.next { counter.step } else { 0 }))?;
        let bound = before(fact.other)?;
        match counter.step {
            1 if first.high <= bound.low => Some(Slt),
            -1 if first.low >= bound.high => Some(Sgt),
            _ => None,
        }
    }

    /// A counter that missed its bound would never stop, unless its loop had another way out.
    fn must_meet_bound(&self, counter: &Counter) -> bool {
        (counter.predicate, counter.tested) == (Ne, counter.next)
            && counter.step.unsigned_abs() < LARGEST_STEP
            && self.is_fixed(counter.bound, counter.header, FIXED_DEPTH)
            && ends_only_at(self.body, &self.conditions.cfg, counter.header, counter.latch)
    }

    fn between_ends(&self, id: InstId, range: Interval) -> Option<Interval> {
        let Some([start, bound]) = self.ends[id] else { return Some(range) };
        let span = self.plain(start)?.join(self.plain(bound)?);
        if FAR_FROM_WRAPPING.includes(span) { constrained(range, Eq, span) } else { Some(range) }
    }

    /// A bound for a counter that nothing tests, as that of `enumerate`, if its loop ends when a word reaches a fixed value.
    fn most_rounds(&self, phi: InstId) -> Option<Interval> {
        let own = self.counter_of(phi.into()).filter(|it| it.step == 1)?;
        let header = self.homes[phi].expand()?;
        let ends_loop = |other: InstId| {
            Counter::of(self.module, self.body, other).is_some_and(|counter| {
                self.body[other].ty == TypeId::I32
                    && (counter.step, counter.predicate, counter.tested) == (1, Ne, counter.next)
                    && counter.latch == own.latch
                    && self.is_fixed(counter.bound, header, FIXED_DEPTH)
            })
        };
        self.body.phis(header).any(ends_loop).then(|| self.plain(own.start)?.plus(UNSIGNED_WORDS))?
    }

    /// Whether a value is the same in each round of the loop at `header`.
    fn is_fixed(&self, value: Value, header: BlockId, depth: u32) -> bool {
        let Some((id, home)) = value.as_inst().and_then(|id| Some((id, self.homes[id].expand()?))) else { return true };
        let is_computed = depth > 0 && matches!(self.body[id].op, Op::Binary(_) | Op::Cast(_));
        home != header && self.conditions.dominators.dominates(home, header)
            || is_computed && self.body[id].args.iter().all(|&arg| self.is_fixed(arg, header, depth - 1))
    }

    fn of_inst(&self, id: InstId) -> Option<Interval> {
        let inst = &self.body[id];
        let block = self.homes[id].expect("the instruction is in a block");
        let operand = |value| self.refined(value, Place::Block(block));
        Some(match (&inst.op, &inst.args[..]) {
            (&Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[narrow]) => {
                let half = 1 << (self.module.types.bits(self.module.type_of(self.body, narrow)) - 1);
                match (range_of(self.module, self.body, narrow), cast) {
                    (Some(range), _) if range.low >= 0 || cast == CastOp::SExt => range,
                    (_, CastOp::SExt) => Interval::new(-half, half - 1),
                    _ => Interval::new(0, 2 * half - 1),
                }
            }
            (Op::Phi(sources), values) => {
                let along = |(&from, &value)| self.refined(value, Place::Edge { from, to: block });
                let range = sources.iter().zip(values).filter_map(along).reduce(Interval::join)?;
                self.most_rounds(id).map_or(Some(range), |most| constrained(range, Sle, most))?
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                let arm = |(value, outcome)| self.chosen(value, operand(value)?, condition, outcome);
                [(if_true, true), (if_false, false)].into_iter().filter_map(arm).reduce(Interval::join)?
            }
            (&Op::Binary(op), &[left, right]) => binary(op, inst.flags, operand(left)?, operand(right)?).unwrap_or(ANY),
            _ => ANY,
        })
    }

    /// The range of one arm of a selection, which is narrower if the selection is a minimum or a maximum.
    fn chosen(&self, value: Value, range: Interval, condition: Value, outcome: bool) -> Option<Interval> {
        let Some(&Inst { op: Op::ICmp(predicate), ref args, .. }) = self.body.definition(condition) else {
            return Some(range);
        };
        let predicate = if outcome { predicate } else { predicate.inverse() };
        match args[..] {
            [left, right] if left == value => constrained(range, predicate, self.plain(right)?),
            [left, right] if right == value => constrained(range, predicate.swapped(), self.plain(left)?),
            _ => Some(range),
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

fn widened(old: Interval, new: Interval) -> Interval {
    let lower = LOWER_THRESHOLDS.into_iter().find(|&it| it <= new.low).filter(|_| new.low < old.low);
    let upper = UPPER_THRESHOLDS.into_iter().find(|&it| it >= new.high).filter(|_| new.high > old.high);
    Interval::new(lower.unwrap_or(new.low), upper.unwrap_or(new.high))
}

/// The part of `range` that may compare so with something in `other`, if any does.
fn constrained(range: Interval, predicate: IntPredicate, other: Interval) -> Option<Interval> {
    let Interval { mut low, mut high } = range;
    // A negative number is a very large unsigned one.
    let is_ordered = predicate.is_signed() || other.low >= 0 && (low >= 0 || matches!(predicate, Ult | Ule));
    match predicate {
        Eq => [low, high] = [low.max(other.low), high.min(other.high)],
        Ne if other == Interval::exactly(low) => low = low.checked_add(1)?,
        Ne if other == Interval::exactly(high) => high = high.checked_sub(1)?,
        Ugt if low >= 0 && other.low < 0 => low = low.max(1),
        Ne => {}
        _ if !is_ordered => {}
        Slt | Ult => high = high.min(other.high.checked_sub(1)?),
        Sle | Ule => high = high.min(other.high),
        Sgt | Ugt => low = low.max(other.low.checked_add(1)?),
        Sge | Uge => low = low.max(other.low),
    }
    if is_ordered && matches!(predicate, Ult | Ule) {
        low = low.max(0);
    }
    (low <= high).then(|| Interval::new(low, high))
}

/// `None` if nothing is known.
fn binary(op: BinOp, flags: Flags, left: Interval, right: Interval) -> Option<Interval> {
    let up_to = |high| Some(Interval::new(0, high));
    let shift = (right.low == right.high && (0..63).contains(&right.low)).then_some(right.low);
    let is_natural = left.low >= 0 && right.low >= 0;
    match op {
        Add => left.plus(right),
        // A difference that wrapped would be poison.
        Sub if flags.has(Flags::NO_UNSIGNED_WRAP) && is_natural => {
            Some(Interval::new((left.low - right.high).max(0), (left.high - right.low).max(0)))
        }
        Sub => left.plus(right.times(-1)?),
        Mul => Some(left.times(right.low)?.join(left.times(right.high)?)),
        Shl if right.low >= 0 && right.high < 63 => {
            Some(left.times(1 << right.low)?.join(left.times(1 << right.high)?))
        }
        LShr if left.low < 0 => up_to((u64::MAX >> shift.filter(|&it| it > 0)?) as i64),
        LShr | AShr if let Some(shift) = shift => Some(Interval::new(left.low >> shift, left.high >> shift)),
        LShr | AShr | UDiv if left.low >= 0 && (op != UDiv || right.low < 1) => up_to(left.high),
        UDiv | SDiv if right.low >= 1 && (left.low >= 0 || op == SDiv) => {
            Some(Interval::new(left.low.min(0) / right.low, left.high.max(0) / right.low))
        }
        URem if right.low >= 0 => up_to((right.high - 1).max(0).min(if left.low >= 0 { left.high } else { i64::MAX })),
        URem if left.low >= 0 => up_to(left.high),
        SRem if right.low >= 1 => {
            Some(Interval::new(left.low.clamp(1 - right.high, 0), left.high.clamp(0, right.high - 1)))
        }
        And if left.low >= 0 || right.low >= 0 => {
            up_to([left, right].into_iter().filter(|it| it.low >= 0).map(|it| it.high).min()?)
        }
        And | Or | Xor => {
            let bits = [left.low, left.high, right.low, right.high].map(|end| 64 - (end ^ end >> 63).leading_zeros());
            let high = (1u64 << bits.into_iter().max()?).wrapping_sub(1) as i64;
            Some(Interval::new(if is_natural { 0 } else { !high }, high))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use spv_infer_ir::evaluate::numbers;

    use super::*;

    const ENDS: [i64; 12] = [i64::MIN, -(1 << 32), -9, -1, 0, 1, 2, 7, 33, 1 << 31, 1 << 40, i64::MAX];

    /// Each pair of intervals between those ends, with each pair of numbers in them.
    fn for_each_case(mut check: impl FnMut([Interval; 2], [i64; 2])) {
        let intervals = ENDS
            .iter()
            .flat_map(|&low| ENDS.iter().filter(move |&&it| it >= low).map(move |&high| Interval::new(low, high)));
        let members = |range: Interval| ENDS.into_iter().filter(move |&number| range.contains(number));
        let cases: Vec<(Interval, i64)> =
            intervals.flat_map(|range| members(range).map(move |it| (range, it))).collect();
        for &(left, x) in &cases {
            for &(right, y) in &cases {
                check([left, right], [x, y]);
            }
        }
    }

    #[test]
    fn each_result_is_in_its_interval() {
        for_each_case(|[left, right], [x, y]| {
            for op in [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor] {
                let is_poison = matches!(op, Shl | LShr | AShr) && !(0..64).contains(&y);
                let result = numbers::integer(op, 64, (x as u64).into(), (y as u64).into()).filter(|_| !is_poison);
                if let (Some(result), Some(range)) = (result, binary(op, Flags::NONE, left, right)) {
                    assert!(range.contains(result as i64), "{op:?} of {x} in {left:?} and {y} in {right:?}");
                }
            }
        });
    }

    #[test]
    fn a_comparison_keeps_each_number_that_passes_it() {
        for_each_case(|[left, right], [x, y]| {
            for &predicate in IntPredicate::ALL {
                let order = if predicate.is_signed() { x.cmp(&y) } else { (x as u64).cmp(&(y as u64)) };
                let is_kept = constrained(left, predicate, right).is_some_and(|range| range.contains(x));
                assert!(is_kept || !predicate.holds_for(order), "{x} in {left:?} {predicate:?} {y} in {right:?}");
            }
        });
    }
}

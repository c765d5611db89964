//! Bounds an index by interval analysis of the few instructions that compute it.
//!
//! ```text
//! %lane = and i32 %id, 3            0..=3, whatever `%id` is
//! %slot = add i32 %lane, 8          8..=11
//! ```
//!
//! Each rule computes with unbounded integers. Its result is kept only if it fits the value's type as a signed
//! number, and then the instruction cannot have wrapped.

use spv_infer_ir::*;

use super::Interval;

/// How many instructions deep an index is followed. Each has at most two operands, so a query takes constant time.
const DEPTH: u32 = 4;
/// Larger bounds say nothing useful, and smaller ones cannot overflow when they are multiplied.
const LARGEST_BITS: u32 = 24;
const LARGEST: i64 = 1 << LARGEST_BITS;

/// The values that `index` may have, as a signed number.
pub fn range_of(module: &Module, body: &Body, index: Value) -> Option<Interval> {
    Ranges { module, body }.of_value(index, DEPTH)
}

struct Ranges<'m> {
    module: &'m Module,
    body: &'m Body,
}

impl Ranges<'_> {
    fn bits(&self, value: Value) -> u32 {
        self.module.types.lane_bits(self.module.type_of(self.body, value))
    }

    /// The least power of two that does not fit the value's type as a signed number, or 2³¹ if that is less.
    fn signed_limit(&self, value: Value) -> i64 {
        1 << (self.bits(value).min(32) - 1)
    }

    fn of_value(&self, value: Value, depth: u32) -> Option<Interval> {
        let range = match self.body.definition(value) {
            Some(inst) => self.of_inst(value, inst, depth.checked_sub(1)?)?,
            None => Interval::exactly(self.module.as_signed(value)?),
        };
        let limit = LARGEST.min(self.signed_limit(value));
        (-limit <= range.low && range.high < limit).then_some(range)
    }

    /// The range of a value that is never negative, and so is the same number signed or unsigned.
    fn non_negative(&self, value: Value, depth: u32) -> Option<Interval> {
        self.of_value(value, depth).filter(|range| range.low >= 0)
    }

    /// The greatest unsigned number of the value's type.
    fn all_ones(&self, value: Value) -> Option<u64> {
        Some(u64::MAX >> 64u32.checked_sub(self.bits(value))?)
    }

    fn of_inst(&self, value: Value, inst: &Inst, depth: u32) -> Option<Interval> {
        match &inst.op {
            Op::Cast(CastOp::ZExt) => {
                let [narrow] = inst.operands();
                self.non_negative(narrow, depth).or_else(|| up_to(self.all_ones(narrow)?))
            }
            Op::Cast(CastOp::SExt | CastOp::Trunc) => {
                let [source] = inst.operands();
                self.of_value(source, depth)
            }
            Op::Binary(op) => self.of_binary(*op, inst.operands(), depth),
            Op::Select => {
                let [_, if_true, if_false] = inst.operands();
                Some(self.of_value(if_true, depth)?.join(self.of_value(if_false, depth)?))
            }
            Op::Phi(from) if let &[first_block, second_block] = &from[..] => {
                let [first, second] = inst.operands();
                self.of_counter(value, second, first, first_block)
                    .or_else(|| self.of_counter(value, first, second, second_block))
            }
            _ => None,
        }
    }

    fn of_binary(&self, op: BinOp, [left, right]: [Value; 2], depth: u32) -> Option<Interval> {
        let signed = |value| self.of_value(value, depth);
        let non_negative = |value| self.non_negative(value, depth);
        // A shift by the width or more gives poison.
        let shift = || self.module.as_bits(right).filter(|&shift| shift < self.bits(left).into());
        match op {
            BinOp::Add => signed(left)?.plus(signed(right)?),
            BinOp::Sub => signed(left)?.plus(signed(right)?.times(-1)?),
            BinOp::Mul => {
                let left = non_negative(left)?;
                let right = non_negative(right)?;
                Some(Interval::new(left.low * right.low, left.high * right.high))
            }
            // The result has only bits that both operands have, so one bounded operand is enough.
            BinOp::And => {
                let bounded = [non_negative(left), non_negative(right)].into_iter().flatten();
                Some(Interval::new(0, bounded.map(|range| range.high).min()?))
            }
            // The result has all the bits of each operand, and is their sum less the bits that they share.
            BinOp::Or => {
                let left = non_negative(left)?;
                let right = non_negative(right)?;
                Some(Interval::new(left.low.max(right.low), left.high + right.high))
            }
            // A divisor of 0 is undefined behaviour.
            BinOp::URem => Some(Interval::new(0, (non_negative(right)?.high - 1).max(0))),
            BinOp::LShr => {
                let greatest = non_negative(left).map(|range| range.high as u64).or_else(|| self.all_ones(left))?;
                up_to(greatest >> shift()?)
            }
            BinOp::Shl => signed(left)?.times(1 << shift().filter(|&shift| shift < LARGEST_BITS.into())?),
            _ => None,
        }
    }

    /// The range of a basic induction variable: a `phi` that is the constant `first` on entry to its loop, and `next`
    /// from `latch`. `next` must be the phi plus a constant, and the latch must test either against a constant.
    fn of_counter(&self, phi: Value, first: Value, next: Value, latch: BlockId) -> Option<Interval> {
        let small = |value| self.module.as_signed(value).filter(|number| (0..LARGEST).contains(number));
        let start = small(first)?;
        let increment = self.body.definition(next).filter(|inst| inst.op == Op::Binary(BinOp::Add))?;
        let [incremented, step] = increment.operands();
        let step = small(step)?;
        if incremented != phi || step == 0 {
            return None;
        }

        let branch = &self.body[self.body.terminator(latch)];
        let Op::Branch(targets) = branch.op else { return None };
        let [condition] = branch.operands();
        let test = self.body.definition(condition)?;
        let Op::ICmp(predicate) = test.op else { return None };
        let [tested, bound] = test.operands();
        // The counter stays below `end`. A test of the phi itself lets it go one step further than one of `next`.
        let end = match small(bound)? {
            bound if tested == next => bound,
            bound if tested == phi => bound + step,
            _ => return None,
        };

        let repeats = targets.map(|target| self.body.phis(target).any(|id| phi == id.into()));
        let stops_at_end = match (predicate, repeats) {
            (IntPredicate::Ult | IntPredicate::Slt, [true, false]) => true,
            // A test for equality stops only a counter that lands on the bound.
            (IntPredicate::Ne, [true, false]) | (IntPredicate::Eq, [false, true]) => (end - start) % step == 0,
            _ => false,
        };
        let never_wraps = end + step < self.signed_limit(phi);
        if !stops_at_end || !never_wraps || start >= end {
            return None;
        }
        let steps_taken = (end - 1 - start) / step;
        Some(Interval::new(start, start + steps_taken * step))
    }
}

fn up_to(greatest: u64) -> Option<Interval> {
    Some(Interval::new(0, greatest.try_into().ok()?))
}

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
            Op::Phi(_) => self.of_counter(value),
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

    /// The range of a counter that starts at a constant, and is tested against one.
    fn of_counter(&self, phi: Value) -> Option<Interval> {
        let counter = Counter::of(self.module, self.body, phi.as_inst()?)?;
        let small = |value| self.module.as_signed(value).filter(|number| (0..LARGEST).contains(number));
        let start = small(counter.start)?;
        let step = Some(counter.step).filter(|step| (1..LARGEST).contains(step))?;
        // The counter stays below `end`. A test of the phi itself lets it go one step further than one of `next`.
        let end = match small(counter.bound)? {
            bound if counter.tested == counter.next => bound,
            bound if counter.tested == phi => bound + step,
            _ => return None,
        };
        let stops_at_end = match counter.predicate {
            IntPredicate::Ult | IntPredicate::Slt => true,
            // A test for equality stops only a counter that lands on the bound.
            IntPredicate::Ne => (end - start) % step == 0,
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

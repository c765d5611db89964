//! Bounds an index from the few instructions that compute it.

use crate::ir::*;

/// The least and the greatest value, as signed numbers.
pub type Range = (i64, i64);

const DEPTH: u32 = 4;
/// Larger bounds say nothing useful, and smaller ones cannot overflow when they are scaled.
const LARGEST: i64 = 1 << 24;

pub fn range_of(module: &Module, body: &Body, index: Value) -> Option<Range> {
    bounded(module, body, index, DEPTH)
}

fn bounded(module: &Module, body: &Body, value: Value, depth: u32) -> Option<Range> {
    let range = match body.definition(value) {
        Some(inst) => of_inst(module, body, value, inst, depth.checked_sub(1)?)?,
        None => module.as_signed(value).map(|number| (number, number))?,
    };
    let limit = LARGEST.min(1 << (module.types.lane_bits(module.type_of(body, value)).min(32) - 1));
    (-limit <= range.0 && range.1 < limit).then_some(range)
}

fn of_inst(module: &Module, body: &Body, value: Value, inst: &Inst, depth: u32) -> Option<Range> {
    let arg = |position: usize| bounded(module, body, inst.args[position], depth);
    let unsigned = |position| arg(position).filter(|range| range.0 >= 0);
    let bits = || module.types.lane_bits(module.type_of(body, inst.args[0]));
    let shift = || module.as_bits(inst.args[1]).filter(|&shift| shift < bits().into());
    let all_ones = || (bits() <= 64).then(|| u64::MAX >> (64 - bits()));
    Some(match inst.op {
        Op::Cast(CastOp::ZExt) => unsigned(0).or_else(|| Some((0, all_ones()?.try_into().ok()?)))?,
        Op::Cast(CastOp::SExt | CastOp::Trunc) => arg(0)?,
        Op::Binary(BinOp::And) => (0, [unsigned(0), unsigned(1)].into_iter().flatten().map(|range| range.1).min()?),
        Op::Binary(BinOp::URem) => (0, (unsigned(1)?.1 - 1).max(0)),
        Op::Binary(BinOp::LShr) => {
            (0, (unsigned(0).map(|range| range.1 as u64).or_else(all_ones)? >> shift()?).try_into().ok()?)
        }
        Op::Binary(BinOp::Shl) => {
            shift().filter(|&shift| shift < 24).zip(arg(0)).map(|(shift, (low, high))| (low << shift, high << shift))?
        }
        Op::Binary(BinOp::Add) => arg(0).zip(arg(1)).map(|(a, b)| (a.0 + b.0, a.1 + b.1))?,
        Op::Binary(BinOp::Sub) => arg(0).zip(arg(1)).map(|(a, b)| (a.0 - b.1, a.1 - b.0))?,
        Op::Binary(BinOp::Mul) => unsigned(0).zip(unsigned(1)).map(|(a, b)| (a.0 * b.0, a.1 * b.1))?,
        Op::Binary(BinOp::Or) => unsigned(0).zip(unsigned(1)).map(|(a, b)| (a.0.max(b.0), a.1 + b.1))?,
        Op::Select => arg(1).zip(arg(2)).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))?,
        Op::Phi(ref from) if from.len() == 2 => {
            (0..2).find_map(|latch| counter(module, body, value, inst, from[latch], latch))?
        }
        _ => return None,
    })
}

/// A loop counter that starts at a constant, goes up by a constant, and is tested against a constant at the latch.
fn counter(module: &Module, body: &Body, phi: Value, inst: &Inst, latch: BlockId, position: usize) -> Option<Range> {
    let small = |value| module.as_signed(value).filter(|number| (0..LARGEST).contains(number));
    let (start, next) = (small(inst.args[1 - position])?, inst.args[position]);
    let increment = body.definition(next).filter(|add| add.op == Op::Binary(BinOp::Add) && add.args[0] == phi)?;
    let step = small(increment.args[1]).filter(|&step| step > 0)?;
    let branch = &body[body.terminator(latch)];
    let (Op::Branch(targets), Some(test)) =
        (&branch.op, branch.args.first().and_then(|&condition| body.definition(condition)))
    else {
        return None;
    };
    let Op::ICmp(predicate) = test.op else { return None };
    let repeats = targets.map(|target| body.phis(target).any(|id| phi == id.into()));
    let ahead = [(next, 0), (phi, step)].iter().find(|(tested, _)| *tested == test.args[0])?.1;
    let end = small(test.args[1])? + ahead;
    let is_counted = match (predicate, repeats) {
        (IntPredicate::Ult | IntPredicate::Slt, [true, false]) => true,
        (IntPredicate::Ne, [true, false]) | (IntPredicate::Eq, [false, true]) => {
            end > start && (end - start) % step == 0
        }
        _ => false,
    };
    let fits = end + step < 1 << (module.types.lane_bits(inst.ty).min(32) - 1);
    (is_counted && fits && start < end).then(|| (start, start + (end - 1 - start) / step * step))
}

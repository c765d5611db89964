//! The atomic operations: how to emit them, and their arithmetic.

use crate::AtomicOp::*;
use crate::IntPredicate::*;
use crate::*;

/// Where, in what order and at what scope some atomic operations are done.
#[derive(Clone, Copy)]
pub struct AtomicPlace {
    pub pointer: Value,
    pub ordering: Ordering,
    pub scope: Scope,
}

impl AtomicPlace {
    pub fn relaxed(pointer: Value, scope: Scope) -> Self {
        Self { pointer, ordering: Ordering::Relaxed, scope }
    }

    pub fn emit(self, b: &mut Builder, op: AtomicOp, ty: TypeId, values: &[Value]) -> Value {
        let args: Args = [self.pointer].into_iter().chain(values.iter().copied()).collect();
        b.emit(Op::Atomic(op, self.ordering, self.scope), if op == Store { TypeId::VOID } else { ty }, &args)
    }

    /// A compare-and-exchange loop. It replaces the integer with the bits of what `update` makes of it, and gives the old one.
    pub fn retry(self, b: &mut Builder, ty: TypeId, update: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
        // The exchange gives the ordering, so the first guess needs none.
        let first = Self::relaxed(self.pointer, self.scope).emit(b, Load, ty, &[]);
        b.do_while(&[first], |b, state| {
            let new = update(b, state[0]);
            let new = b.bitcast(new, ty);
            let found = self.emit(b, CompareExchange, ty, &[state[0], new]);
            (b.icmp(Ne, found, state[0]), vec![found])
        })[0]
    }
}

/// What an operation leaves in memory.
pub fn apply(b: &mut Builder, op: AtomicOp, old: Value, values: &[Value]) -> Value {
    let Some(&value) = values.first() else { return old };
    let ty = b.ty(old);
    let choose = |b: &mut Builder, predicate, if_true, if_false| {
        let holds = b.icmp(predicate, old, value);
        b.select(holds, if_true, if_false)
    };
    match op {
        Load | Store | Exchange => value,
        CompareExchange => choose(b, Eq, values[1], old),
        Add => b.binary(BinOp::Add, old, value),
        Sub => b.binary(BinOp::Sub, old, value),
        And => b.binary(BinOp::And, old, value),
        Or => b.binary(BinOp::Or, old, value),
        Xor => b.binary(BinOp::Xor, old, value),
        FAdd => b.binary(BinOp::FAdd, old, value),
        FSub => b.binary(BinOp::FSub, old, value),
        Nand => {
            let both = b.binary(BinOp::And, old, value);
            b.not(both)
        }
        SMax => choose(b, Sgt, old, value),
        SMin => choose(b, Slt, old, value),
        UMax => choose(b, Ugt, old, value),
        UMin => choose(b, Ult, old, value),
        FMax | FMin | FMaximum | FMinimum => float_extreme(b, op, old, value),
        UIncWrap => {
            let zero = b.int(ty, 0);
            let next = b.binary_imm(BinOp::Add, old, 1);
            choose(b, Uge, zero, next)
        }
        UDecWrap => {
            let previous = b.binary_imm(BinOp::Sub, old, 1);
            let wraps = b.icmp(Uge, previous, value);
            b.select(wraps, value, previous)
        }
        USubCond | USubSat => {
            let difference = b.binary(BinOp::Sub, old, value);
            let otherwise = if op == USubSat { b.int(ty, 0) } else { old };
            choose(b, Uge, difference, otherwise)
        }
    }
}

fn float_extreme(b: &mut Builder, op: AtomicOp, old: Value, value: Value) -> Value {
    let is_max = matches!(op, FMax | FMaximum);
    let old_bits = b.float_bits(old);
    let wins = b.fcmp(if is_max { FloatPredicate::Ogt } else { FloatPredicate::Olt }, value, old);
    // Between zeros, -0 is the lesser.
    let is_tie = b.fcmp(FloatPredicate::Oeq, value, old);
    let is_wrong_sign = b.icmp_imm(if is_max { Slt } else { Sge }, old_bits, 0);
    let decided_by_nan = if matches!(op, FMax | FMin) { old } else { value };
    let wins_tie = b.binary(BinOp::And, is_tie, is_wrong_sign);
    let wins_nan = b.fcmp(FloatPredicate::Uno, decided_by_nan, decided_by_nan);
    let replaces = [wins_tie, wins_nan].into_iter().fold(wins, |any, more| b.binary(BinOp::Or, any, more));
    b.select(replaces, value, old)
}

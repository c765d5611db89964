//! Computes offsets in 32 bits, so that lowering adds no need for 64-bit integers and often removes it.

use spv_infer_core::ir::{BinOp::*, *};
use spv_infer_core::solve::Index;
use spv_infer_core::solve::regions::Form;

use super::bodies::Lowerer;
use crate::stage5_pointers::physical::chain;

/// How many instructions deep a 64-bit index is computed again in 32 bits.
const NARROWING_DEPTH: u32 = 4;

impl Lowerer<'_> {
    /// An index of the input, as an `i32`.
    pub fn narrow(&mut self, b: &mut Builder, index: Value) -> Value {
        self.low_word(b, self.current(index), NARROWING_DEPTH)
    }

    fn low_word(&mut self, b: &mut Builder, value: Value, depth: u32) -> Value {
        if b.ty(value) == TypeId::I32 {
            return value;
        }
        if let Some(&known) = self.low_words.get(&(b.block, value)) {
            return known;
        }
        let wide = b
            .body
            .definition(value)
            .filter(|inst| inst.ty == TypeId::I64 && depth > 0)
            .map(|inst| (inst.op.clone(), inst.args.clone()));
        let shifted_up = |b: &Builder, value| {
            b.body
                .definition(value)
                .filter(|inst| inst.op == Op::Binary(Shl) && b.as_bits(inst.args[1]) == Some(32))
                .map(|inst| inst.args[0])
        };
        let word = match wide {
            Some((Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), args)) => b.cast(op, args[0], TypeId::I32),
            Some((Op::Binary(AShr), args))
                if b.as_bits(args[1]) == Some(32)
                    && let Some(inner) = shifted_up(b, args[0]) =>
            {
                self.low_word(b, inner, depth - 1)
            }
            Some((Op::Binary(op), args))
                if matches!(op, Add | Sub | Mul | And | Or | Xor)
                    || op == Shl && matches!(b.as_bits(args[1]), Some(..32)) =>
            {
                let [left, right] = [0, 1].map(|position| self.low_word(b, args[position], depth - 1));
                b.binary(op, left, right)
            }
            _ => b.resize(value, TypeId::I32, true),
        };
        self.low_words.insert((b.block, value), word);
        word
    }

    /// `count`, and then the form's indices: the terms that the solver's places count in.
    pub fn terms(&mut self, b: &mut Builder, form: &Form, count: Value) -> Args {
        [count].into_iter().chain(form.terms.iter().map(|term| self.narrow(b, term.index))).collect()
    }

    /// `(start + stride × count + the form's own offset) / unit`, where every part is a multiple of `unit`.
    pub fn scaled_offset(
        &mut self,
        b: &mut Builder,
        form: &Form,
        (start, stride, count): (i64, u64, Value),
        unit: i64,
    ) -> Value {
        let strides = [stride as i64].into_iter().chain(form.terms.iter().map(|term| term.stride));
        let terms = strides.map(|stride| stride / unit).enumerate().filter(|term| term.1 != 0).collect();
        let values = self.terms(b, form, count);
        sum(b, &Index { constant: start.wrapping_add(form.constant) / unit, terms }, &values)
    }
}

pub fn sum(b: &mut Builder, index: &Index, terms: &[Value]) -> Value {
    chain::index_value(b, index, terms, TypeId::I32)
}

/// A signed division that is known to leave no remainder.
pub fn divide_exactly(b: &mut Builder, value: Value, by: u64) -> Value {
    if by.is_power_of_two() {
        b.binary_imm(AShr, value, by.ilog2().into())
    } else {
        b.binary_imm(SDiv, value, by as i64)
    }
}

//! Index arithmetic, in 32 bits. Lowering then adds no need for 64-bit integers, and often removes it.
//!
//! The low word of a sum, a product or a left shift depends only on the low words of its operands. So a 64-bit index is
//! *narrowed* by computing it again: for `add i64 (zext %i), 4` the index is `add i32 %i, 4`, and the original is dead.

use spv_infer_core::Index;
use spv_infer_core::regions::Form;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::packing::PointerFormat;
use super::state::{LowWords, Lowerer};
use crate::pointers::physical::chain;

/// How many instructions deep a 64-bit index is computed again. Below that it is truncated.
const NARROWING_DEPTH: u32 = 4;

/// The offset of a root in bytes: `constant + stride × count`.
pub struct RootOffset {
    pub constant: i64,
    pub stride: u64,
    pub count: Value,
}

impl Lowerer<'_> {
    /// An index of the input, as an `i32`.
    pub fn narrow(&mut self, b: &mut Builder, index: Value) -> Value {
        low_word(b, self.current(index), NARROWING_DEPTH, &mut self.low_words)
    }

    /// The values that the solver's offsets and plans count in: `count`, and then the form's indices.
    pub fn terms(&mut self, b: &mut Builder, form: &Form, count: Value) -> Args {
        [count].into_iter().chain(form.terms.iter().map(|term| self.narrow(b, term.index))).collect()
    }

    /// `(root + the form's own offset) / unit`. Every part is a multiple of `unit`, so no instruction divides.
    pub fn scaled_offset(&mut self, b: &mut Builder, form: &Form, root: RootOffset, unit: i64) -> Value {
        let strides = [root.stride as i64].into_iter().chain(form.terms.iter().map(|term| term.stride));
        let terms = strides.map(|stride| stride / unit).enumerate().filter(|&(_, factor)| factor != 0).collect();
        let index = Index { constant: root.constant.wrapping_add(form.constant) / unit, terms };
        let values = self.terms(b, form, root.count);
        sum(b, &index, &values)
    }

    /// The form's own offset in bytes, as an `i64`.
    pub fn long_offset(&self, b: &mut Builder, form: &Form) -> Value {
        let mut bytes = b.int(TypeId::I64, form.constant);
        for term in &form.terms {
            let index = b.resize(self.current(term.index), TypeId::I64, true);
            let scaled = b.binary_imm(Mul, index, term.stride);
            bytes = b.binary(Add, bytes, scaled);
        }
        bytes
    }
}

/// A signed integer of any width, cut or extended to 32 bits.
pub fn low_word(b: &mut Builder, value: Value, depth: u32, known: &mut LowWords) -> Value {
    if b.ty(value) == TypeId::I32 {
        return value;
    }
    if let Some(&word) = known.get(&(b.block, value)) {
        return word;
    }
    let recomputed = if b.ty(value) == TypeId::I64 && depth > 0 { recompute(b, value, depth - 1, known) } else { None };
    let word = recomputed.unwrap_or_else(|| b.resize(value, TypeId::I32, true));
    known.insert((b.block, value), word);
    word
}

/// The low word of an `i64`, if those of its operands decide it.
fn recompute(b: &mut Builder, value: Value, depth: u32, known: &mut LowWords) -> Option<Value> {
    let inst = b.body.definition(value)?;
    let (op, [left, right]) = match inst.op {
        Op::Cast(extension @ (CastOp::ZExt | CastOp::SExt)) => {
            return Some(b.cast(extension, inst.args[0], TypeId::I32));
        }
        Op::Binary(op) => (op, inst.operands()),
        _ => return None,
    };
    match (op, b.as_bits(right)) {
        (Add | Sub | Mul | And | Or | Xor, _) | (Shl, Some(..32)) => {
            let [left, right] = [left, right].map(|operand| low_word(b, operand, depth, known));
            Some(b.binary(op, left, right))
        }
        // `ashr (shl %x, 32), 32` is how the optimiser writes the sign extension of a low word.
        (AShr, Some(32)) => {
            let [inner, shift] = b.body.definition(left).filter(|inst| inst.op == Op::Binary(Shl))?.operands();
            (b.as_bits(shift) == Some(32)).then(|| low_word(b, inner, depth, known))
        }
        _ => None,
    }
}

pub fn sum(b: &mut Builder, index: &Index, terms: &[Value]) -> Value {
    chain::index_value(b, index, terms, TypeId::I32)
}

/// `(value - origin) / by`, which is known to leave no remainder. The difference is a distance within an object, so it
/// may be a little below zero or far above 2^31. With the bias of a packed pointer added, it is an unsigned number.
pub fn divide_exactly(b: &mut Builder, value: Value, origin: i64, by: u64) -> Value {
    if by == 1 {
        return b.binary_imm(Sub, value, origin);
    }
    let steps = (PointerFormat::WIDE.bias() as u64).div_ceil(by) as i64;
    let biased = b.binary_imm(Add, value, steps * by as i64 - origin);
    let quotient = divide_unsigned(b, biased, by);
    b.binary_imm(Sub, quotient, steps)
}

pub fn divide_unsigned(b: &mut Builder, value: Value, by: u64) -> Value {
    if by.is_power_of_two() {
        b.binary_imm(LShr, value, by.ilog2().into())
    } else {
        b.binary_imm(UDiv, value, by as i64)
    }
}

/// `bytes / align`, which leaves no remainder. Only an offset that counts from the middle of an array may be negative.
pub fn realigned_index(b: &mut Builder, bytes: &Index, align: u64, terms: &[Value], may_be_negative: bool) -> Value {
    if bytes.constant == 0 && !may_be_negative {
        let whole = sum(b, bytes, terms);
        return divide_unsigned(b, whole, align);
    }
    // With the constant apart, neighbouring accesses share the division, and a driver sees that they are neighbours.
    let rest = Index { constant: bytes.constant.rem_euclid(align as i64), ..bytes.clone() };
    let rest = sum(b, &rest, terms);
    let steps = divide_exactly(b, rest, 0, align);
    b.binary_imm(Add, steps, bytes.constant.div_euclid(align as i64))
}

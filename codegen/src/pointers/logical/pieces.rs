//! The parts of a plan at run time: where its chains start, and the fields of words that it reads and writes.

use spv_infer_core::storage::MemoryKind;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::atomics;
use spv_infer_ir::*;

/// Where the access chains into one object start.
pub struct ChainStart {
    pub pointer: Value,
    /// For an array of bindings, which one.
    pub binding_index: Option<Value>,
    /// The pointer is to an array's element, and a chain's first index steps from there.
    pub is_relative: bool,
    pub memory: MemoryKind,
    /// Each chain gets these, and this decoration.
    pub flags: Flags,
    pub non_uniform: Option<Decoration>,
}

/// Some bytes inside a wider number, which is called their word.
#[derive(Clone, Copy)]
pub struct BitField {
    pub word_pointer: Value,
    pub(super) word: TypeId,
    /// In bits. Its type is the integer that the word is worked on as.
    pub shift: Value,
    pub(super) bytes: u64,
}

/// A store to a field: the bits of the word that it keeps, and those that it sets.
pub struct Masks {
    pub kept: Value,
    pub set: Value,
}

impl BitField {
    /// The field of a word that has been loaded, as a `ty`.
    pub(super) fn extract(self, b: &mut Builder, word: Value, ty: TypeId) -> Value {
        let word = reinterpret(b, word, b.ty(self.shift));
        let mut bits = b.binary(LShr, word, self.shift);
        if b.types.size(ty) > self.bytes {
            bits = b.binary_imm(And, bits, self.ones());
        }
        reinterpret(b, bits, ty)
    }

    pub(super) fn ones(self) -> i64 {
        (1 << (8 * self.bytes)) - 1
    }

    pub(super) fn masks(self, b: &mut Builder, value: Value) -> Masks {
        let int = b.ty(self.shift);
        let mut bits = reinterpret(b, value, int);
        let ones = b.int(int, self.ones());
        if b.types.size(b.ty(value)) > self.bytes {
            bits = b.binary(And, bits, ones);
        }
        let in_place = b.binary(Shl, ones, self.shift);
        Masks { kept: b.not(in_place), set: b.binary(Shl, bits, self.shift) }
    }

    /// A compare-and-exchange loop on the whole word. Gives the field's old value.
    pub(super) fn atomic(self, b: &mut Builder, inst: &Inst, ty: TypeId) -> Value {
        let Op::Atomic(op, ordering, scope) = inst.op else { unreachable!("it is an atomic") };
        let place = atomics::AtomicPlace { pointer: self.word_pointer, ordering, scope };
        let word = match op {
            AtomicOp::Load => place.emit(b, op, self.word, &[]),
            _ => place.retry(b, self.word, |b, word| {
                let old = self.extract(b, word, ty);
                let new = atomics::apply(b, op, old, &inst.args[1..]);
                self.masks(b, new).apply(b, word)
            }),
        };
        self.extract(b, word, ty)
    }
}

impl Masks {
    pub(super) fn apply(&self, b: &mut Builder, word: Value) -> Value {
        let bits = reinterpret(b, word, b.ty(self.kept));
        let cleared = b.binary(And, bits, self.kept);
        let merged = b.binary(Or, cleared, self.set);
        reinterpret(b, merged, b.ty(word))
    }
}

pub(super) fn half_in_bits(bytes: u64) -> i64 {
    (8 * bytes / 2) as i64
}

/// The quotient, rounded down, and the remainder. `value` may be negative only if `by` is a power of two.
pub(super) fn divide_down(b: &mut Builder, value: Value, by: u64) -> (Value, Value) {
    if by.is_power_of_two() {
        let remainder = b.binary_imm(And, value, by as i64 - 1);
        (b.binary_imm(AShr, value, by.ilog2().into()), remainder)
    } else {
        let remainder = b.binary_imm(URem, value, by as i64);
        (b.binary_imm(UDiv, value, by as i64), remainder)
    }
}

/// A value's bits as another type, cut short or extended with zeros.
pub fn reinterpret(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    let from = b.types.bits(b.ty(value));
    let to = b.types.bits(ty);
    if from == to {
        return b.bitcast(value, ty);
    }
    let [from, to] = [from, to].map(|bits| b.types.int(bits as u32));
    let number = b.bitcast(value, from);
    let number = b.resize(number, to, false);
    b.bitcast(number, ty)
}

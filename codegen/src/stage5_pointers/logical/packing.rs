//! A pointer's bits, in memory and in integers.
//!
//! A 64-bit pointer is an offset in its low word and a tag in its high word. A 32-bit pointer has the tag in as few
//! high bits as the module's tags need. Tag 0 is no object's, so null and other numbers pass unchanged. Offsets are
//! biased, so that a pointer to just before an object is still below it.

use spv_infer_core::ir::{BinOp::*, *};

#[derive(Clone, Copy)]
pub struct Format {
    offset_bits: u32,
}

impl Format {
    /// `tags` is how many a 32-bit pointer must hold.
    pub fn new(tags: Option<u32>) -> Self {
        Self { offset_bits: tags.map_or(32, |tags| tags.max(1).leading_zeros()) }
    }

    fn is_wide(self) -> bool {
        self.offset_bits == 32
    }

    fn bias(self) -> i64 {
        1 << self.offset_bits.saturating_sub(4)
    }

    /// The size of the largest object.
    pub fn capacity(self) -> u64 {
        (1 << self.offset_bits) - self.bias() as u64 - 1
    }

    pub fn constant(self, tag: u32, offset: i64) -> u64 {
        (u64::from(tag) << self.offset_bits).wrapping_add_signed(self.bias()).wrapping_add_signed(offset)
    }

    pub fn pack(self, b: &mut Builder, tag: Value, offset: Value) -> Value {
        let biased = b.binary_imm(Add, offset, self.bias());
        if self.is_wide() {
            return pair(b, biased, tag);
        }
        let high = b.binary_imm(Shl, tag, self.offset_bits.into());
        b.binary(Add, biased, high)
    }

    pub fn tag(self, b: &mut Builder, packed: Value) -> Value {
        if self.is_wide() { b.extract(packed, 1) } else { b.binary_imm(LShr, packed, self.offset_bits.into()) }
    }

    pub fn offset(self, b: &mut Builder, packed: Value) -> Value {
        let biased =
            if self.is_wide() { b.extract(packed, 0) } else { b.binary_imm(And, packed, (1 << self.offset_bits) - 1) };
        b.binary_imm(Sub, biased, self.bias())
    }
}

pub fn pair(b: &mut Builder, low: Value, high: Value) -> Value {
    let ty = b.types.vector(TypeId::I32, 2);
    b.construct(ty, &[low, high])
}

/// Adds a signed number of bytes. Only with `carries` may the high word change, which an object's never does.
pub fn add(b: &mut Builder, packed: Value, bytes: Value, carries: bool) -> Value {
    if b.ty(bytes) == TypeId::I64 {
        let number = b.bitcast(packed, TypeId::I64);
        let sum = b.binary(Add, number, bytes);
        return b.bitcast(sum, b.ty(packed));
    }
    let words = b.split_lanes(packed);
    let low = b.binary(Add, words[0], bytes);
    let Some(&(mut high)) = words.get(1) else { return low };
    if carries {
        let (wrapped, sign) = (b.icmp(IntPredicate::Ult, low, words[0]), b.binary_imm(AShr, bytes, 31));
        let carry = b.resize(wrapped, TypeId::I32, false);
        high = [carry, sign].into_iter().fold(high, |sum, more| b.binary(Add, sum, more));
    }
    pair(b, low, high)
}

pub fn to_integer(b: &mut Builder, packed: Value, ty: TypeId) -> Value {
    if b.types.is_vector(b.ty(packed)) && ty == TypeId::I64 {
        return b.bitcast(packed, ty);
    }
    let low = b.split_lanes(packed)[0];
    b.resize(low, ty, false)
}

pub fn from_integer(b: &mut Builder, number: Value) -> Value {
    let is_wide = b.types.data_layout.pointer_bits == 64;
    let high = match b.as_bits(number) {
        Some(bits) => b.u32((bits >> 32) as u32),
        None if is_wide && b.ty(number) == TypeId::I64 => {
            let ty = b.types.vector(TypeId::I32, 2);
            return b.bitcast(number, ty);
        }
        None => b.u32(0),
    };
    let low = b.resize(number, TypeId::I32, false);
    if is_wide { pair(b, low, high) } else { low }
}

pub fn compare(b: &mut Builder, predicate: IntPredicate, left: Value, right: Value) -> Value {
    let (left, right, unsigned) = (b.split_lanes(left), b.split_lanes(right), predicate.with_sign(false));
    let [_, left_high] = left[..] else { return b.icmp(predicate, left[0], right[0]) };
    let (is_tie, by_low, by_high) = (
        b.icmp(IntPredicate::Eq, left_high, right[1]),
        b.icmp(unsigned, left[0], right[0]),
        b.icmp(predicate, left_high, right[1]),
    );
    b.select(is_tie, by_low, by_high)
}

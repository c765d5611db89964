//! A *packed* pointer: the bits that it has in memory and as an integer.
//!
//! A 64-bit pointer is a vector of two words, an offset and then a tag. A 32-bit pointer is one word, with the tag in as
//! few high bits as the module's tags need. Tag 0 is no object's, so null and other numbers pass unchanged. Offsets are
//! biased by a sixteenth of their range, so that a pointer to just before an object is still below it. Byte 8 of object
//! 3 is therefore `0x0000_0003_1000_0008`.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

#[derive(Clone, Copy)]
pub struct PointerFormat {
    offset_bits: u32,
}

impl PointerFormat {
    pub const WIDE: Self = Self { offset_bits: 32 };

    /// For a 32-bit pointer that must hold the tags up to `highest_tag`.
    pub fn narrow(highest_tag: u32) -> Self {
        Self { offset_bits: highest_tag.max(1).leading_zeros() }
    }

    fn is_wide(self) -> bool {
        self.offset_bits == 32
    }

    pub fn bias(self) -> i64 {
        1 << self.offset_bits.saturating_sub(4)
    }

    /// The size of the largest object. A pointer to its end still has its tag.
    pub fn capacity(self) -> u64 {
        (1 << self.offset_bits) - self.bias() as u64 - 1
    }

    /// What `pack` gives, for an initialiser.
    pub fn constant(self, tag: u32, offset: i64) -> u64 {
        (u64::from(tag) << self.offset_bits).wrapping_add_signed(self.bias()).wrapping_add_signed(offset)
    }

    pub fn highest_tag(self) -> u32 {
        if self.is_wide() { u32::MAX } else { u32::MAX >> self.offset_bits }
    }

    pub fn pack(self, b: &mut Builder, tag: Value, offset: Value) -> Value {
        let biased = b.binary_imm(Add, offset, self.bias());
        if self.is_wide() {
            return b.pair(biased, tag);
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

/// Whether a sum may carry into the high word of a 64-bit pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HighWord {
    /// It is an object's tag.
    Fixed,
    /// It is the upper half of a number or of a device address.
    MayChange,
}

/// Adds a signed number of bytes, which is an `i32` or, if the high word may change, an `i64`.
pub fn add(b: &mut Builder, packed: Value, bytes: Value, high_word: HighWord) -> Value {
    if b.ty(bytes) == TypeId::I64 {
        debug_assert!(high_word == HighWord::MayChange);
        let number = b.bitcast(packed, TypeId::I64);
        let sum = b.binary(Add, number, bytes);
        return b.bitcast(sum, b.ty(packed));
    }
    let [old_low, mut high] = b.split_lanes(packed)[..] else { return b.binary(Add, packed, bytes) };
    let low = b.binary(Add, old_low, bytes);
    if high_word == HighWord::MayChange {
        // The high word of `bytes` is its sign.
        let wrapped = b.icmp(IntPredicate::Ult, low, old_low);
        let sign = b.binary_imm(AShr, bytes, 31);
        let carry = b.resize(wrapped, TypeId::I32, false);
        high = b.binary(Add, high, carry);
        high = b.binary(Add, high, sign);
    }
    b.pair(low, high)
}

/// LLVM's `ptrtoint`, which truncates or extends with zeros.
pub fn to_integer(b: &mut Builder, packed: Value, ty: TypeId) -> Value {
    if b.types.is_vector(b.ty(packed)) && ty == TypeId::I64 {
        return b.bitcast(packed, ty);
    }
    let low = b.split_lanes(packed)[0];
    b.resize(low, ty, false)
}

/// LLVM's `inttoptr`, which does too.
pub fn from_integer(b: &mut Builder, number: Value) -> Value {
    if b.types.data_layout.pointer_bits == 32 {
        return b.resize(number, TypeId::I32, false);
    }
    // A constant is split here, so that it alone does not make the module need 64-bit integers.
    let high = match b.as_bits(number) {
        Some(bits) => b.u32((bits >> 32) as u32),
        None if b.ty(number) == TypeId::I64 => {
            let ty = b.types.vector(TypeId::I32, 2);
            return b.bitcast(number, ty);
        }
        None => b.u32(0),
    };
    let low = b.resize(number, TypeId::I32, false);
    b.pair(low, high)
}

/// Compares two packed pointers as the integers that they stand for.
pub fn compare(b: &mut Builder, predicate: IntPredicate, left: Value, right: Value) -> Value {
    let left_words = b.split_lanes(left);
    let right_words = b.split_lanes(right);
    let (&[left_low, left_high], &[right_low, right_high]) = (&left_words[..], &right_words[..]) else {
        return b.icmp(predicate, left, right);
    };
    let is_tie = b.icmp(IntPredicate::Eq, left_high, right_high);
    // Only the high word has a sign.
    let by_low = b.icmp(predicate.with_sign(false), left_low, right_low);
    let by_high = b.icmp(predicate, left_high, right_high);
    b.select(is_tie, by_low, by_high)
}

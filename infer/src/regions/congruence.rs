//! The congruence domain of abstract interpretation: the numbers that leave one remainder modulo a stride.
//!
//! The offset of `&array[i].second`, with elements of 12 bytes, is `4 + 12n`. Joined with a pointer at offset 10, it
//! is `4 + 6n`. A stride only ever shrinks to one of its divisors, so a chain of joins soon ends.

use crate::gcd;

/// The offsets `constant + stride × n`, for every integer `n`. With a stride of 0 the offset is exact. Otherwise the
/// constant is below the stride, so that equal sets are equal values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Congruence {
    pub constant: i64,
    pub stride: u64,
}

/// Offsets are 32 bits wide, so all that is known of a larger stride is its factors of two up to this.
const LARGEST_STRIDE: u64 = 1 << 31;

impl Congruence {
    pub const ZERO: Self = Self { constant: 0, stride: 0 };
    pub const ANY: Self = Self { constant: 0, stride: 1 };

    pub fn new(constant: i64, stride: u64) -> Self {
        if stride == 0 {
            return Self::exactly(constant);
        }
        let stride = if stride > LARGEST_STRIDE { gcd(stride, LARGEST_STRIDE) } else { stride };
        Self { constant: constant.rem_euclid(stride as i64), stride }
    }

    pub fn exactly(constant: i64) -> Self {
        Self { constant, stride: 0 }
    }

    /// `constant + Σ index × stride`, whatever the indices are. By Bézout's identity, those sums are exactly the
    /// multiples of the strides' greatest common divisor.
    pub fn of_sum(constant: i64, strides: impl IntoIterator<Item = i64>) -> Self {
        Self::new(constant, strides.into_iter().fold(0, |common, stride| gcd(common, stride.unsigned_abs())))
    }

    pub fn is_exact(self) -> bool {
        self.stride == 0
    }

    pub fn contains(self, offset: i64) -> bool {
        Self::new(offset, self.stride) == self
    }

    /// Every sum of one offset from each.
    pub fn plus(self, other: Self) -> Self {
        Self::new(self.constant.wrapping_add(other.constant), gcd(self.stride, other.stride))
    }

    /// Every difference of one offset from each.
    pub fn minus(self, other: Self) -> Self {
        Self::new(self.constant.wrapping_sub(other.constant), gcd(self.stride, other.stride))
    }

    /// The smallest congruence that holds both. Its stride must divide both strides, and the step from one to the other.
    pub fn join(self, other: Self) -> Self {
        let step = self.constant.abs_diff(other.constant);
        Self::new(self.constant, gcd(gcd(self.stride, other.stride), step))
    }
}

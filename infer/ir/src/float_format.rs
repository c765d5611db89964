//! The layout of a float's bits.

use crate::{TypeId, Types};

#[derive(Clone, Copy)]
pub struct FloatFormat {
    pub bits: i64,
    /// Without the hidden bit.
    pub fraction: i64,
}

impl FloatFormat {
    pub fn of(types: &Types, ty: TypeId) -> Self {
        Self::with_bits(types.lane_bits(ty).into())
    }

    /// IEEE's binary16, 32 or 64.
    pub fn with_bits(bits: i64) -> Self {
        Self { bits, fraction: [10, 23, 52][bits as usize / 32] }
    }

    pub const BFLOAT: Self = Self { bits: 16, fraction: 7 };

    pub fn exponent_bits(self) -> u32 {
        (self.bits - 1 - self.fraction) as u32
    }

    pub fn sign(self) -> i64 {
        -1 << (self.bits - 1)
    }

    /// The exponent field of infinities and NaNs.
    pub fn top_exponent(self) -> i64 {
        (1 << (self.bits - 1 - self.fraction)) - 1
    }

    pub fn bias(self) -> i64 {
        self.top_exponent() / 2
    }

    pub fn infinity(self) -> i64 {
        self.top_exponent() << self.fraction
    }
}

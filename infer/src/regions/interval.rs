//! The interval domain of abstract interpretation: the numbers between two bounds.
//!
//! An index in `0..=7`, scaled by a stride of -4, gives the offsets `-28..=0`.

/// The signed numbers from `low` to `high`, both included. An operation that would overflow gives `None`, which means
/// that nothing is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub fn new(low: i64, high: i64) -> Self {
        debug_assert!(low <= high, "an interval is never empty");
        Self { low, high }
    }

    pub fn exactly(number: i64) -> Self {
        Self::new(number, number)
    }

    pub fn contains(self, number: i64) -> bool {
        (self.low..=self.high).contains(&number)
    }

    pub fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.checked_add(other.low)?, self.high.checked_add(other.high)?))
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        // A negative factor turns the interval round.
        let first = self.low.checked_mul(factor)?;
        let second = self.high.checked_mul(factor)?;
        Some(Self::new(first.min(second), first.max(second)))
    }

    /// The smallest interval that holds both.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }
}

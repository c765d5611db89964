//! Strided intervals of bytes, and the test of whether two may overlap.
//!
//! In an array of `{ ptr, i64 }`, the pointers are 8 bytes at `16n` and the integers are 8 bytes at `8 + 16n`. Their
//! bounds overlap, but their congruences interleave, so no store of an integer can change a pointer.

use super::{Congruence, Interval};

/// `size` bytes that start at one of a set of offsets, which count from a root or from an object's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub offset: Congruence,
    /// The bounds of the offset, if it has any.
    pub range: Option<Interval>,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// They never share a byte.
    Apart,
    /// If they share a byte, they are the same bytes, so a value that is stored in one is read whole from the other.
    Exact,
    /// They may share only some of their bytes.
    Partial,
}

impl Span {
    pub const EVERYWHERE: Self = Self { offset: Congruence::ANY, range: None, size: 1 };

    pub fn at(offset: u64, size: u64) -> Self {
        Self { offset: Congruence::exactly(offset as i64), range: Some(Interval::exactly(offset as i64)), size }
    }

    /// The same bytes, counted from further back: by one of `offset`, within `range`.
    pub fn moved(self, offset: Congruence, range: Option<Interval>) -> Self {
        let range = self.range.zip(range).and_then(|(own, added)| own.plus(added));
        Self { offset: self.offset.plus(offset), range, size: self.size }
    }

    /// The same bytes, counted from the start of an object in which their root is at `start`.
    pub fn in_object(self, start: Congruence) -> Self {
        self.moved(start, start.is_exact().then(|| Interval::exactly(start.constant)))
    }

    pub fn overlap(self, other: Self) -> Overlap {
        // `other` starts `gap + period × n` bytes after `self` does. Unless the period is 0, the nearest that it
        // comes is `gap` bytes after and `period - gap` bytes before.
        let Congruence { constant: gap, stride: period } = other.offset.minus(self.offset);
        let interleaves = period != 0 && gap as u64 >= self.size && period - gap as u64 >= other.size;
        if interleaves || self.ends_before(other) || other.ends_before(self) {
            Overlap::Apart
        } else if gap == 0 && self.size == other.size && (period == 0 || period >= self.size) {
            Overlap::Exact
        } else {
            Overlap::Partial
        }
    }

    fn ends_before(self, other: Self) -> bool {
        let (Some(first), Some(second)) = (self.range, other.range) else { return false };
        first.high.saturating_add_unsigned(self.size) <= second.low
    }
}

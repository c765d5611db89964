//! An entry of a row: a member's type, and how it is known to be there.

use std::num::NonZeroU32;
use std::ops::BitOr;

use super::var::Var;
use crate::gcd;

/// A set of the reasons to believe in a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evidence(u8);

impl Evidence {
    pub const NONE: Self = Self(0);
    /// A type of the IR, or one in debug info, lists it.
    pub const DECLARED: Self = Self(1);
    /// The code loads it or stores it.
    pub const ACCESSED: Self = Self(2);
    /// TBAA lists it.
    pub const HINTED: Self = Self(4);
    /// The code moves its bytes, in a way that would suit other types too.
    pub const GUESSED: Self = Self(8);
    /// Some other evidence gives its bytes another type.
    pub const CLASHED: Self = Self(16);
    /// The code takes its address.
    pub const ADDRESSED: Self = Self(32);
    /// An access at its own address has another type, and is cast. Unlike `CLASHED`, this steers no later rule.
    pub const CAST: Self = Self(64);
    pub const USED: Self = Self(Self::ACCESSED.0 | Self::GUESSED.0 | Self::ADDRESSED.0);

    pub fn has_any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    /// Whether the source's own definition of the struct is known to have it.
    pub fn is_listed(self) -> bool {
        self.has_any(Self::DECLARED | Self::HINTED)
    }
}

impl BitOr for Evidence {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub var: Var,
    /// If it is the first element of an array, the distance between the elements. Otherwise 0.
    pub stride: u32,
    /// The caller's number for its name in the source.
    pub name: Option<NonZeroU32>,
    pub evidence: Evidence,
    /// How many uses have agreed on it.
    pub votes: u16,
}

impl Member {
    pub fn new(var: Var, evidence: Evidence) -> Self {
        Self {
            var,
            stride: 0,
            name: None,
            evidence,
            votes: evidence.has_any(Evidence::ACCESSED | Evidence::ADDRESSED).into(),
        }
    }

    /// A member that is only where a pointer leads.
    pub fn single(var: Var) -> Self {
        Self::new(var, Evidence::NONE)
    }

    /// This member, with what another entry for the same place adds.
    pub(super) fn with(self, other: Self) -> Self {
        let stride = gcd(self.stride.into(), other.stride.into()) as u32;
        Self {
            votes: self.votes.saturating_add(other.votes),
            stride,
            name: self.name.or(other.name),
            evidence: self.evidence | other.evidence,
            ..self
        }
    }

    pub(super) fn clashed(self) -> Self {
        Self { evidence: self.evidence | Evidence::CLASHED, ..self }
    }
}

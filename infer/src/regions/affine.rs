//! A pointer's form: a root, plus a constant, plus indices that each have a stride.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use spv_infer_ir::*;

use super::root::RootId;
use super::{Congruence, Interval};

/// Keeps a long chain of GEPs from making each of its forms longer than the last.
pub(super) const MOST_TERMS: usize = 4;

/// A larger factor is the length of a row, and no element's size.
pub(super) const LARGEST_SCALED_STRIDE: u64 = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FormId(pub(super) u32);

entity_impl!(FormId, "form");

/// `base + constant + Σ index × stride`. An aggregate or a vector that holds pointers has a form too, with no offset.
#[derive(Clone, Debug)]
pub struct Form {
    /// The value that `root` stands for.
    pub base: Value,
    pub root: RootId,
    pub constant: i64,
    pub terms: SmallVec<[Term; 1]>,
    /// Whether a step on the way was not `inbounds`.
    pub may_wrap: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub index: Value,
    pub stride: i64,
    /// The values that the index may have, if they are bounded.
    pub range: Option<Interval>,
}

impl Form {
    pub(super) fn of_root(base: Value, root: RootId) -> Self {
        Self { base, root, constant: 0, terms: SmallVec::new(), may_wrap: false }
    }

    pub fn is_root(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }

    /// The offsets from the root that the pointer may have.
    pub fn shift(&self) -> Congruence {
        Congruence::of_sum(self.constant, self.terms.iter().map(|term| term.stride))
    }

    /// The bounds of those offsets, if every index is bounded.
    pub fn range(&self) -> Option<Interval> {
        let mut sum = Interval::exactly(self.constant);
        for term in &self.terms {
            sum = sum.plus(term.range?.times(term.stride)?)?;
        }
        Some(sum)
    }
}

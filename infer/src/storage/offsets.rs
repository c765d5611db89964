//! The affine offset at which an access falls in each object that it may reach.

use spv_infer_ir::*;

use super::Solution;
use super::kinds::MemoryKind;
use super::plan::{Bounds, ByteOffset};
use crate::regions::{Congruence, Form};
use crate::{Index, gcd};

/// An offset whose alignment says more than its terms do, as when an `i32` is loaded from `bytes + %n`. It is restated
/// with one new term, whose value is `bytes / align`, and whose stride is `align`.
#[derive(Clone, Debug)]
pub struct Realigned {
    /// The offset as it was.
    pub bytes: Index,
    pub align: u32,
}

impl Solution {
    /// Shaders claim more alignment than their packed structs have.
    pub fn trusted_align(&self, align: u32) -> u32 {
        if self.is_shader { align.min(4) } else { align }
    }

    /// The offset of an access through `form`, in an object in which the form's root is at `start`.
    ///
    /// Term 0 counts `start`'s stride, and the form's terms follow. If the offset is realigned, the term after those is
    /// the new one.
    pub fn byte_offset(
        &self,
        form: &Form,
        start: Congruence,
        align: u32,
        memory: MemoryKind,
    ) -> (ByteOffset, Option<Realigned>) {
        // A shader's subscripts stay inside their arrays, except in a cbuffer, where the last element is set apart.
        let has_subscripts =
            self.is_shader && matches!(memory, MemoryKind::Buffer(Space::STORAGE | Space::PUSH_CONSTANT));
        let mut offset = ByteOffset::constant(start.constant.wrapping_add(form.constant));
        offset.add_term(start.stride as i64, Bounds::Unknown);
        for term in &form.terms {
            let bounds = match term.range {
                _ if has_subscripts => Bounds::Subscript,
                Some(range) => Bounds::Known(range),
                None => Bounds::Unknown,
            };
            offset.add_term(term.stride, bounds);
        }

        let align = self.trusted_align(align);
        let unit = offset.sum.terms.iter().fold(0, |unit, &(_, stride)| gcd(unit, stride.unsigned_abs()));
        let alignment_says_more = unit != 0 && unit < align.into() && u64::from(align).is_multiple_of(unit);
        if !alignment_says_more {
            return (offset, None);
        }
        let bytes = std::mem::take(&mut offset.sum);
        offset.add_term(align.into(), Bounds::Unknown);
        (offset, Some(Realigned { bytes, align }))
    }
}

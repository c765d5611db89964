//! A load, a store or an atomic, and the affine offset at which it falls in each object that it may reach.
//!
//! A pointer's offset has two parts: where its root is in the object, and the form's own terms. For a root at
//! `8 + 16n` and the form `root + 4 + %i × 64`, the offset is `12 + n × 16 + %i × 64`.

use spv_infer_ir::*;

use super::plan::{Bounds, ByteOffset};
use super::{MemoryKind, Solution};
use crate::regions::{Congruence, Form};
use crate::{Index, Site, gcd};

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub site: Site,
    pub pointer: Value,
    /// As the input has it, with opaque pointers.
    pub ty: TypeId,
    pub align: u32,
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    /// It is part of a copy or a fill, and need not be made where the object has padding.
    pub is_bulk: bool,
    /// It stores zeros.
    pub clears: bool,
}

impl Access {
    pub(crate) fn all(module: &Module) -> Vec<Self> {
        let mut accesses = Vec::new();
        for (function, body) in module.bodies() {
            accesses.extend(body.code().filter_map(|(id, _)| Self::of(module, body, (function, id))));
        }
        accesses
    }

    /// `None` if the instruction is of another kind.
    pub fn of(module: &Module, body: &Body, site @ (_, id): Site) -> Option<Self> {
        let inst = &body[id];
        if !inst.op.is_access() {
            return None;
        }
        let reads = inst.ty != TypeId::VOID;
        let stored = inst.stored_value();
        let ty = stored.map_or(inst.ty, |value| module.type_of(body, value));
        Some(Self {
            site,
            pointer: inst.pointer(),
            ty,
            align: inst.access_align(&module.types, ty),
            reads,
            writes: stored.is_some(),
            is_atomic: matches!(inst.op, Op::Atomic(..)),
            is_bulk: inst.flags.has(Flags::BULK),
            clears: stored.is_some_and(|value| matches!(module.as_const(value), Some(Const::Zero | Const::Bits(0)))),
        })
    }
}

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

//! A load, a store or an atomic, and where it falls in each object that it may touch.

use super::plan::{Bounds, ByteOffset};
use super::{MemoryKind, Solution};
use crate::ir::*;
use crate::solve::regions::{Congruence, Form, Term};
use crate::solve::{Index, Site, gcd};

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
    pub fn of(module: &Module, body: &Body, site: Site) -> Option<Self> {
        let inst = &body[site.1];
        let (Op::Load { .. } | Op::Store { .. } | Op::Atomic(..)) = inst.op else { return None };
        let (reads, writes) = (inst.ty != TypeId::VOID, inst.args.len() > 1);
        let ty = if reads { inst.ty } else { module.type_of(body, inst.args[1]) };
        let align = inst.access_align(&module.types, ty);
        let clears = writes && matches!(module.as_const(inst.args[1]), Some(Const::Zero | Const::Bits(0)));
        let (is_atomic, is_bulk) = (matches!(inst.op, Op::Atomic(..)), inst.flags.has(Flags::BULK));
        Some(Self { site, pointer: inst.args[0], ty, align, reads, writes, is_atomic, is_bulk, clears })
    }
}

impl Solution {
    /// A form's offset in an object in which its root is at `start`. Term 0 counts `start`'s stride, and the form's
    /// terms follow. Where the alignment says more than they do, the second result is the whole offset and that
    /// alignment, and their quotient is one more term.
    pub fn place(
        &self,
        form: &Form,
        start: Congruence,
        align: u32,
        memory: MemoryKind,
    ) -> (ByteOffset, Option<(Index, u32)>) {
        // A shader's subscripts stay inside their arrays, except in a cbuffer, where the last element is set apart.
        let has_subscripts =
            self.is_shader && matches!(memory, MemoryKind::Buffer(Space::STORAGE | Space::PUSH_CONSTANT));
        let bounds = |term: &Term| {
            if has_subscripts { Bounds::Subscript } else { term.range.map_or(Bounds::Unknown, Bounds::Known) }
        };
        let strides = [start.stride as i64].into_iter().chain(form.terms.iter().map(|term| term.stride));
        let terms = strides.enumerate().filter(|term| term.1 != 0).collect();
        let offset = Index { constant: start.constant.wrapping_add(form.constant), terms };
        let mut place =
            ByteOffset { offset, bounds: [Bounds::Unknown].into_iter().chain(form.terms.iter().map(bounds)).collect() };
        // Shaders claim more alignment than their packed structs have.
        let align = if self.is_shader { align.min(4) } else { align };
        let unit = place.offset.terms.iter().fold(0, |unit, term| gcd(unit, term.1.unsigned_abs()));
        if unit == 0 || unit >= align.into() || u64::from(align) % unit != 0 {
            return (place, None);
        }
        let aligned = Index { constant: 0, terms: [(place.bounds.len(), align.into())].into_iter().collect() };
        place.bounds.push(Bounds::Unknown);
        let bytes = std::mem::replace(&mut place.offset, aligned);
        (place, Some((bytes, align)))
    }
}

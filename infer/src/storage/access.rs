//! A load, a store or an atomic, and the affine offset at which it falls in each object that it may reach.
//!
//! A pointer's offset has two parts: where its root is in the object, and the form's own terms. For a root at
//! `8 + 16n` and the form `root + 4 + %i × 64`, the offset is `12 + n × 16 + %i × 64`.

use spv_infer_ir::*;

use crate::Site;
use crate::regions::Congruence;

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

/// An access that may reach one object.
#[derive(Clone, Copy)]
pub struct ObjectAccess {
    pub access: Access,
    /// The offset in that object of the root of the access's pointer.
    pub start: Congruence,
}

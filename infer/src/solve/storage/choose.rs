//! Chooses an object's storage type: the first of its own, one built from its uses, and words, that every access fits.

use super::access::Access;
use super::plan::{Plan, Planner, is_unbounded};
use super::{MemoryKind, Solution, Storage};
use crate::ir::*;
use crate::solve::evidence::{Fact, Strides, best_type, condense};
use crate::solve::pointees::constraints::is_untyped;
use crate::solve::regions::{Congruence, Object, ObjectId};
use crate::solve::{Site, first_members};

/// An access, and the offset of its pointer's root in the object.
pub type Touch = (Access, Congruence);

impl Solution {
    /// `spelled` is what GEPs say about the object.
    pub(super) fn choose(&mut self, module: &Module, object: ObjectId, touches: &[Touch], spelled: &[Fact]) -> Storage {
        let (declared, memory) = match self.regions.objects[object] {
            Object::Global(id) => (module.globals[id].ty, MemoryKind::of(module, &module.globals[id])),
            Object::Variable((function, id)) if let Op::Alloca { ty, .. } = module.body(function)[id].op => {
                (ty, MemoryKind::Function)
            }
            _ => (TypeId::VOID, MemoryKind::Nowhere),
        };
        let declared = self.packed(declared);
        let mut storage = Storage { ty: declared, memory, flattened_by: None };
        if matches!(memory, MemoryKind::Nowhere | MemoryKind::Handle) {
            return storage;
        }
        let is_untyped = is_untyped(&self.types, declared);
        // Rust and Zig give most of their memory no other type than bytes.
        let is_bytes = is_all_bytes(&self.types, declared) && self.types.size(declared) > 1;
        let mut objection = None;
        let mut fits = |this: &mut Self, ty| {
            // A buffer's layout must be legal even if nothing accesses it.
            let is_legal = !matches!(memory, MemoryKind::Buffer(_)) || scalar_align(&this.types, ty).is_some();
            let site = match is_legal {
                true => this.objection(module, Storage { ty, ..storage }, touches),
                false => touches.first().map(|(access, _)| access.site),
            };
            objection = objection.or(site);
            is_legal && site.is_none()
        };
        if !is_untyped && fits(self, declared) {
            return storage;
        }
        if is_untyped || is_bytes {
            let built = self.built_type(module, touches, spelled).unwrap_or(TypeId::I32);
            let scalar = first_members(&self.types, built).last().unwrap_or(built);
            for element in [built, scalar] {
                let ty = self.filled_with(declared, element);
                if fits(self, ty) {
                    return Storage { ty, ..storage };
                }
            }
        }
        let is_wide = touches.iter().any(|(access, _)| access.is_atomic && self.types.size(access.ty) == 8);
        let word = match memory {
            MemoryKind::Buffer(Space::UNIFORM) => self.types.vector(TypeId::I32, 4),
            _ if is_wide => TypeId::I64,
            _ => TypeId::I32,
        };
        (storage.ty, storage.flattened_by) = (self.filled_with(declared, word), objection);
        storage
    }

    /// An array of `element` that covers `declared`, or a lone `element` that does.
    fn filled_with(&mut self, declared: TypeId, element: TypeId) -> TypeId {
        let count = self.types.size(declared).div_ceil(self.types.size(element).max(1));
        match self.types[declared] {
            Type::SpecArray(_, length) => self.types.intern(Type::SpecArray(element, length)),
            _ if is_unbounded(&self.types, declared) => self.types.array(element, 0),
            _ if count <= 1 => element,
            _ => self.types.array(element, count),
        }
    }

    fn built_type(&mut self, module: &Module, touches: &[Touch], spelled: &[Fact]) -> Option<TypeId> {
        let mut facts: Vec<Fact> = spelled.iter().map(|&fact| Fact { ty: self.packed(fact.ty), ..fact }).collect();
        // A copy says little about a type, so it is heard only if nothing else is.
        let has_plain_access = touches.iter().any(|(access, _)| !access.is_bulk);
        for (access, start) in touches.iter().filter(|(access, _)| !access.is_bulk || !has_plain_access) {
            let (offset, ty) = (
                self.byte_offset(&self.form(module, access), *start, access.align, MemoryKind::Nowhere).0.sum,
                self.packed(access.ty),
            );
            let strides = offset.terms.iter().fold(Strides::default(), |all, term| all.with(term.1.unsigned_abs()));
            facts.push(Fact::new(ty, access.site).behind(offset.constant, strides));
        }
        condense(&self.types, &mut facts);
        best_type(&mut self.types, &facts)
    }

    /// The first access that a storage type cannot serve, or serves worse than words would.
    fn objection(&mut self, module: &Module, storage: Storage, touches: &[Touch]) -> Option<Site> {
        let (mut reads_padding, mut writes_padding) = (false, false);
        for (access, start) in touches.iter().filter(|(access, _)| !access.writes || storage.memory.is_writable()) {
            let ty = self.packed(access.ty);
            let (place, _) = self.byte_offset(&self.form(module, access), *start, access.align, storage.memory);
            let Some(plan) = Planner { types: &self.types, storage: storage.ty, is_relative: false }.plan(&place, ty)
            else {
                return Some(access.site);
            };
            let mut is_served = !(access.is_atomic && matches!(plan, Plan::Members(_) | Plan::Halves(_)));
            let lane_size = self.types.size(self.types.lane(ty));
            plan.pieces(&mut |piece| {
                is_served &= match *piece {
                    Plan::Whole { held, .. } if access.is_atomic => {
                        held == ty && self.types.is_int(ty) && self.types.size(ty) >= 4
                    }
                    Plan::Whole { held, .. } => {
                        self.types.is_aggregate(ty) || self.types.size(held) >= lane_size.min(4)
                    }
                    Plan::Inside { word, .. } => {
                        let needs_atomics = access.is_atomic || access.writes && storage.memory.is_shared();
                        !needs_atomics || word == TypeId::I32
                    }
                    // Padding can be dropped unless bytes would pass through it, or the host would miss them.
                    Plan::Padding if access.is_bulk && !self.is_shader => {
                        reads_padding |= access.reads || matches!(storage.memory, MemoryKind::Buffer(_));
                        writes_padding |=
                            access.writes && !access.clears || matches!(storage.memory, MemoryKind::Buffer(_));
                        !(reads_padding && writes_padding)
                    }
                    Plan::Padding => access.is_bulk,
                    _ => true,
                }
            });
            if !is_served {
                return Some(access.site);
            }
        }
        None
    }
}

/// The size of the largest number in a type, unless one is not aligned to its size, which no buffer layout allows.
fn scalar_align(types: &Types, ty: TypeId) -> Option<u64> {
    match &types[ty] {
        &Type::Array(element, _) => {
            scalar_align(types, element).filter(|align| types.size(element).is_multiple_of(*align))
        }
        Type::Struct(fields) => fields.members.iter().try_fold(1, |largest, member| {
            scalar_align(types, member.ty).filter(|align| member.offset % align == 0).map(|align| align.max(largest))
        }),
        _ => Some(types.size(types.lane(ty)).max(1)),
    }
}

fn is_all_bytes(types: &Types, ty: TypeId) -> bool {
    match &types[ty] {
        Type::Array(element, _) => is_all_bytes(types, *element),
        Type::Struct(fields) => {
            fields.name.is_none() && fields.members.iter().all(|member| is_all_bytes(types, member.ty))
        }
        _ => ty == TypeId::I8,
    }
}

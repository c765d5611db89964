//! Gives an object an *alias* for each type of access that its storage type serves only in pieces.
//!
//! An alias is another variable on the same memory, as when GLSL declares one binding twice:
//!
//! ```text
//! a buffer of floats, from which an aligned <4 x float> is loaded       also [0 x <4 x float>]: one load, not four
//! a buffer of words, in which a byte is stored                          also [0 x i8]: one store, not two atomics
//! ```

use spv_infer_ir::*;

use super::access::ObjectAccess;
use super::freedoms::buffer_align;
use super::kinds::{MemoryKind, Storage};
use super::{Encoding, Plan, Solution};
use crate::adjacency::Adjacency;
use crate::regions::{Object, ObjectId};

impl Solution {
    pub(super) fn choose_aliases(&mut self, module: &mut Module, by_object: &Adjacency<ObjectId, ObjectAccess>) {
        let is_workgroup_laid_out = self.freedoms.workgroup_layout && self.can_lay_out_workgroup(module);
        for object in self.storage.keys() {
            let storage = self.storage[object];
            let may_have_aliases = match storage.memory {
                // A shader's buffers have the types that it declares.
                MemoryKind::Buffer(Space::STORAGE) => {
                    !self.is_shader && matches!(module.types[storage.ty], Type::Array(_, 0))
                }
                MemoryKind::Workgroup => is_workgroup_laid_out,
                _ => false,
            };
            if !may_have_aliases || self.is_binding_array[object] {
                continue;
            }
            for reach in by_object.of(object) {
                let Some(alias) = self.best_alias(module, object, reach) else { continue };
                self.alias_of.insert((reach.access.site, object), alias);
                if !self.aliases[object].contains(&alias) {
                    self.aliases[object].push(alias);
                }
            }
        }
    }

    /// If one workgroup variable has an explicit layout then all must, at offsets that are constants.
    fn can_lay_out_workgroup(&self, module: &Module) -> bool {
        let mut shared = self.storage.iter().filter(|(_, storage)| storage.memory == MemoryKind::Workgroup);
        let can_lay_out = |(object, storage): (ObjectId, &Storage)| {
            let Object::Global(id) = self.regions.objects[object] else { return false };
            module.globals[id].initializer.is_none_or(|value| module.as_const(value) == Some(&Const::Undef))
                && !matches!(module.types[storage.ty], Type::SpecArray(..))
                && buffer_align(&module.types, storage.ty, false).is_some()
                && self.freedoms.has_numbers_of(&module.types, storage.ty, self.freedoms.alias_widths)
        };
        !self.freedoms.variable_pointers && shared.all(can_lay_out)
    }

    /// The alias that serves an access in fewer pieces than the storage type does, if there is one.
    fn best_alias(&mut self, module: &mut Module, object: ObjectId, reach: &ObjectAccess) -> Option<TypeId> {
        let storage = self.storage[object];
        let is_argument = self.regions.bound_argument(module, object).is_some();
        let ty = self.packed(&mut module.types, reach.access.ty);
        let is_element = matches!(module.types[storage.ty], Type::Array(element, _) if element == ty);
        let is_aligned = u64::from(reach.access.align) >= module.types.size(ty);
        if is_element && is_aligned || reach.access.is_atomic || module.types.is_aggregate(ty) {
            return None;
        }
        if let Encoding::Typed { .. } = self.encoding(self.form(module, &reach.access).root) {
            return None;
        }
        // Such a store would need narrow storage if it were its buffer's only kind, so it may ask for that here too.
        let is_narrow_store = reach.access.writes && module.types.size(ty) < 4 && is_argument;
        let widths = if is_narrow_store { self.freedoms.stored_alias_widths } else { self.freedoms.alias_widths };
        let mut best = None;
        let mut least = cost(&self.plan(module, storage, reach)?);
        for part in [ty, module.types.lane(ty)] {
            let element = element_for(&mut module.types, part);
            let length = module.types.size(storage.ty);
            let size = module.types.size(element);
            // A length of 0 is the host's to choose, so an object of a fixed length must hold a whole element.
            if least <= 1 || (1..size).contains(&length) {
                continue;
            }
            let alias = Storage { ty: module.types.array(element, length / size), ..storage };
            let is_legal = buffer_align(&module.types, alias.ty, false).is_some()
                && self.freedoms.has_numbers_of(&module.types, element, widths);
            // The last bytes of an object may be past the last whole element.
            let covers = length.is_multiple_of(size) || u64::from(reach.access.align) >= size;
            if is_legal
                && covers
                && let Some(plan) = self.plan(module, alias, reach)
                && is_direct(&plan)
                && cost(&plan) < least
            {
                best = Some(alias.ty);
                least = cost(&plan);
            }
        }
        best
    }
}

/// What an alias holds for accesses to a number or a vector: that type if it is made of words, and else the same bits.
fn element_for(types: &mut Types, ty: TypeId) -> TypeId {
    match types.store_size(ty) {
        _ if types.lane_bits(ty) == 32 => ty,
        1 => TypeId::I8,
        2 => TypeId::I16,
        bytes @ (4 | 8 | 16) => types.vector(TypeId::I32, bytes as u32 / 4),
        _ => ty,
    }
}

/// Roughly, the accesses that a plan makes. A piece inside a word also takes shifts, or atomics, and an index that may
/// run past its row takes a division.
fn cost(plan: &Plan) -> usize {
    let mut total = plan.splits();
    plan.pieces(&mut |piece| total += if let Plan::Inside { .. } = piece { 2 } else { 1 });
    total
}

/// Whether each piece is a whole element or lane.
fn is_direct(plan: &Plan) -> bool {
    let mut is_direct = plan.splits() == 0;
    plan.pieces(&mut |piece| is_direct &= matches!(piece, Plan::Whole { .. }));
    is_direct
}

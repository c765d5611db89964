//! Chooses the unit in which a `memcpy`, `memmove` or `memset` moves its bytes, from its pointers' pointees.
//!
//! ```text
//! memcpy(%particle* %to, i8* %from, 24)       one %particle, member by member
//! memcpy(i8* %to, i8* %from, %n), align 4     words, and then the bytes that are left
//! ```
//!
//! Every byte is moved whatever the unit is, so it decides only how well the objects keep their types.

use spv_infer_ir::*;

use crate::{Pointees, Site, first_members, known_factor};

/// A transfer of more numbers than this is a loop.
pub const MOST_UNROLLED: u64 = 32;

impl Pointees {
    /// `body` is that of the transfer's function, which may be out of the module while it is rewritten.
    pub fn transfer_unit(&self, module: &Module, body: &Body, (function, id): Site) -> TypeId {
        let types = &module.types;
        let inst = &body[id];
        let &[to, from, length] = &inst.args[..] else { unreachable!("a transfer has three operands") };
        let align = match inst.op {
            Op::MemCopy { align, source_align } => align.min(source_align),
            Op::MemSet { align } => align,
            _ => unreachable!("only a copy or a fill is a transfer"),
        };
        let factor = known_factor(module, body, length);
        let overlaps = inst.flags.has(Flags::OVERLAP);
        let divides = |ty| factor.is_multiple_of(types.size(ty));
        let is_usable = |&ty: &TypeId| {
            if overlaps {
                // A whole unit is loaded before any of it is stored, and there is no loop for a part of one.
                divides(ty) && leaf_count(types, ty) <= MOST_UNROLLED
            } else {
                length.as_const().is_some() || divides(ty) || !types.is_aggregate(ty)
            }
        };
        let pointees = [to, from].into_iter().filter_map(|pointer| self.known_pointee(module, function, pointer));
        let elements = pointees.filter_map(|pointee| typed_element(types, pointee)).filter(is_usable);
        match elements.max_by_key(|&ty| (divides(ty), types.is_aggregate(ty), types.size(ty))) {
            Some(unit) => unit,
            None if align >= 4 && (!overlaps || divides(TypeId::I32)) => TypeId::I32,
            None => TypeId::I8,
        }
    }
}

/// A pointee, or its element if it is an array, unless that is only bytes and so says nothing.
fn typed_element(types: &Types, pointee: TypeId) -> Option<TypeId> {
    let element =
        first_members(types, pointee).find(|&it| !matches!(types[it], Type::Array(..) | Type::SpecArray(..)))?;
    let starts_with_byte = first_members(types, element).last() == Some(TypeId::I8);
    let is_typed = types.size(element) > 1 && !starts_with_byte || types.align(element) > 1;
    (is_typed && types.size(element) != 0).then_some(element)
}

/// How many numbers a type holds.
pub fn leaf_count(types: &Types, ty: TypeId) -> u64 {
    match &types[ty] {
        &Type::Array(element, count) => leaf_count(types, element).saturating_mul(count),
        Type::Struct(fields) => fields.members.iter().fold(0, |sum, it| leaf_count(types, it.ty).saturating_add(sum)),
        _ => 1,
    }
}

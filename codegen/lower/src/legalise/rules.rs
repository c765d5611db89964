//! Which types are legal. A type that is not is called *odd*.

use spv_infer_ir::*;
use spv_infer_targets::{MemoryLayout, Profile, Sizes};

#[derive(Clone, Copy)]
pub struct Rules<'p> {
    pub profile: &'p Profile,
    /// The widths of integer that may stay.
    pub widths: Sizes,
}

impl Rules<'_> {
    #[inline]
    pub fn is_odd_int(self, types: &Types, ty: TypeId) -> bool {
        matches!(types[ty], Type::Int(bits) if bits != 1 && !self.widths.contains(bits))
    }

    /// Whether it is an integer that no legal one can hold.
    pub fn is_long(self, types: &Types, ty: TypeId) -> bool {
        matches!(types[ty], Type::Int(bits) if bits > self.widths.largest())
    }

    /// Whether an integer, or a vector of them, cannot serve as an index, a length or an address as it is.
    #[inline]
    pub fn is_odd_count(self, types: &Types, ty: TypeId) -> bool {
        matches!(types[types.lane(ty)], Type::Int(bits) if !self.widths.contains(bits))
    }

    #[inline]
    pub fn is_odd_vector(self, types: &Types, ty: TypeId) -> bool {
        let Type::Vector(lane, count) = types[ty] else { return false };
        let has_legal_lanes = matches!(types[lane], Type::Int(_) | Type::Float(_)) && !self.is_odd_int(types, lane);
        !self.profile.vector_lengths.contains(count) || !has_legal_lanes
    }

    /// Whether a scalar or a vector cannot be in memory as it is.
    pub fn is_odd_in_memory(self, types: &Types, ty: TypeId) -> bool {
        let lane = types.lane(ty);
        // The module's data layout may give a number or a vector another size than the driver would.
        let natural_size = types.store_size(lane) * u64::from(types.lanes(ty).next_power_of_two());
        let is_resized = self.profile.memory.layout == MemoryLayout::Natural
            && matches!(types[lane], Type::Int(_) | Type::Float(_))
            && types.size(ty) != natural_size;
        lane == TypeId::BOOL || self.is_odd_int(types, ty) || self.is_odd_vector(types, ty) || is_resized
    }
}

/// Whether it is an aggregate of size zero.
pub fn is_empty(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(..) | Type::Struct(_)) && types.size(ty) == 0
}

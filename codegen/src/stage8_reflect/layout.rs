//! Checks buffers against Vulkan's standard layout rules, which a device feature relaxes.
//!
//! `{ float, <3 x float> }` with members at 0 and 4 is standard, because the vector stays within 16 bytes. With the
//! vector at 8 it would straddle a multiple of 16, which needs `scalarBlockLayout`.

use rustc_hash::FxHashMap;
use spv_infer_core::ir::{Const, Layout, Module, Space, StructType, Type, TypeId};

/// The device feature, if any, that memory of these types in these spaces needs.
pub fn feature(module: &Module, pointees: &[(Space, TypeId)]) -> Option<&'static str> {
    let (mut standard, mut uniform) = (Rules::new(module, 1), Rules::new(module, 16));
    if pointees.iter().any(|&(_, ty)| standard.align(ty).is_none()) {
        Some("scalarBlockLayout")
    } else if pointees.iter().any(|&(space, ty)| space == Space::UNIFORM && uniform.align(ty).is_none()) {
        Some("uniformBufferStandardLayout")
    } else {
        None
    }
}

/// An array's element and length. A length that the host may override counts as its default.
pub fn as_array(module: &Module, ty: TypeId) -> Option<(TypeId, u64)> {
    match module.types[ty] {
        Type::Array(element, count) => Some((element, count)),
        Type::SpecArray(element, length) => match module.consts[length] {
            Const::Specialised { default, .. } => Some((element, default)),
            _ => Some((element, 1)),
        },
        _ => None,
    }
}

/// The bytes up to the end of a type's last number, which is its size without the padding at the end.
pub fn extent(module: &Module, ty: TypeId) -> u64 {
    match (&module.types[ty], as_array(module, ty)) {
        (_, Some((_, 0))) => 0,
        (_, Some((element, count))) => (count - 1) * module.types.size(element) + extent(module, element),
        (Type::Struct(fields), _) => fields.members.last().map_or(0, |last| last.offset + extent(module, last.ty)),
        _ => module.types.bits(ty) / 8,
    }
}

/// The size and the alignment of a type that is emitted with no offsets. A device then aligns each member itself, so a
/// packed struct takes more bytes than the IR gives it.
pub fn implicit_layout(module: &Module, ty: TypeId, known: &mut FxHashMap<TypeId, Layout>) -> Layout {
    if let Some(&layout) = known.get(&ty) {
        return layout;
    }
    let layout = match &module.types[ty] {
        &Type::Array(element, count) => {
            let Layout { size, align } = implicit_layout(module, element, known);
            Layout { size: size.saturating_mul(count), align }
        }
        Type::Struct(fields) => {
            let (mut end, mut widest) = (0u64, 1);
            for member in &fields.members {
                let Layout { size, align } = implicit_layout(module, member.ty, known);
                end = end.div_ceil(align).saturating_mul(align).saturating_add(size);
                widest = widest.max(align);
            }
            Layout { size: end.div_ceil(widest).saturating_mul(widest), align: widest }
        }
        &Type::Vector(lane, count) => {
            let size = module.types.size(lane) * u64::from(count.next_power_of_two());
            Layout { size, align: size }
        }
        _ => Layout { size: module.types.size(ty), align: module.types.size(ty).max(1) },
    };
    known.insert(ty, layout);
    layout
}

struct Rules<'m> {
    module: &'m Module,
    /// The least alignment of an array or a struct.
    aggregate_align: u64,
    known: FxHashMap<TypeId, Option<u64>>,
}

impl<'m> Rules<'m> {
    fn new(module: &'m Module, aggregate_align: u64) -> Self {
        Self { module, aggregate_align, known: FxHashMap::default() }
    }

    /// A type's alignment, or `None` if something in it breaks the rules.
    fn align(&mut self, ty: TypeId) -> Option<u64> {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let module = self.module;
        let align = match (module.types.as_struct(ty), as_array(module, ty)) {
            (Some(fields), _) => self.struct_align(fields),
            (_, Some((element, _))) => self.array_align(element),
            _ => Some(extent(module, ty).next_power_of_two()),
        };
        self.known.insert(ty, align);
        align
    }

    fn array_align(&mut self, element: TypeId) -> Option<u64> {
        let types = &self.module.types;
        let align = self.align(element)?.max(self.aggregate_align);
        // An array of blocks is an array of bindings, which has no stride.
        let has_stride = types.as_struct(element).is_none_or(|fields| !fields.block);
        (!has_stride || types.size(element).is_multiple_of(align)).then_some(align)
    }

    fn struct_align(&mut self, fields: &StructType) -> Option<u64> {
        let types = &self.module.types;
        let (mut widest, mut first_free) = (self.aggregate_align, 0);
        for member in &fields.members {
            let (align, bytes) = (self.align(member.ty)?, extent(self.module, member.ty));
            let (start, end) = (member.offset, member.offset + bytes);
            // A vector aligns like its lanes, as long as it crosses no more 16-byte lines than it must.
            let is_placed = match types[member.ty] {
                Type::Vector(..) if bytes > 16 => start.is_multiple_of(16),
                Type::Vector(lane, _) => start.is_multiple_of(types.size(lane)) && start / 16 == (end - 1) / 16,
                _ => start.is_multiple_of(align),
            };
            if !is_placed || start < first_free {
                return None;
            }
            widest = widest.max(align);
            first_free = if types.is_vector(member.ty) { end } else { end.next_multiple_of(align) };
        }
        Some(widest)
    }
}

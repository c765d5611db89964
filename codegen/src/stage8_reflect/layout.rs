//! Checks buffers against Vulkan's standard layout rules.

use rspirv::dr::Operand;
use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass, Word};

use super::{Index, id, number};

/// The device feature, if any, that the layout of the module's buffers needs.
pub(super) fn feature(index: &Index) -> Option<&'static str> {
    let (mut standard, mut extended) = (Rules::new(index, 1), Rules::new(index, 16));
    let mut needed = None;
    for pointer in index.module.types_global_values.iter().filter(|it| it.class.opcode == Op::TypePointer) {
        use StorageClass::{PhysicalStorageBuffer, PushConstant, StorageBuffer, Uniform};
        let (Operand::StorageClass(class), pointee) = (&pointer.operands[0], id(pointer, 1)) else { continue };
        if matches!(class, StorageBuffer | Uniform | PushConstant | PhysicalStorageBuffer)
            && standard.align(pointee).is_none()
        {
            return Some("scalarBlockLayout");
        }
        if *class == Uniform && extended.align(pointee).is_none() {
            needed = Some("uniformBufferStandardLayout");
        }
    }
    needed
}

/// The bytes up to the end of a type's last scalar.
pub(super) fn size(index: &Index, ty: Word) -> u32 {
    let definition = index.definitions[&ty];
    match definition.class.opcode {
        Op::TypeInt | Op::TypeFloat => number(&definition.operands[0]) / 8,
        Op::TypeVector => size(index, id(definition, 0)) * number(&definition.operands[1]),
        Op::TypeArray => {
            let stride = index.decoration(ty, None, Decoration::ArrayStride).unwrap_or(0);
            let before_last = index.constant(id(definition, 1)).saturating_sub(1).saturating_mul(stride);
            before_last.saturating_add(size(index, id(definition, 0)))
        }
        Op::TypeStruct => members(index, ty).last().map_or(0, |(offset, ty)| offset.saturating_add(size(index, ty))),
        Op::TypePointer => 8,
        _ => 0,
    }
}

fn members(index: &Index, ty: Word) -> impl Iterator<Item = (u32, Word)> {
    let member = move |(operand, position): (&Operand, u32)| {
        (index.decoration(ty, Some(position), Decoration::Offset).unwrap_or(0), operand.id_ref_any().unwrap_or(0))
    };
    index.definitions[&ty].operands.iter().zip(0..).map(member)
}

struct Rules<'a> {
    index: &'a Index<'a>,
    /// The least alignment of arrays and structs.
    aggregates: u32,
    known: FxHashMap<Word, Option<u32>>,
}

impl<'a> Rules<'a> {
    fn new(index: &'a Index, aggregates: u32) -> Self {
        Self { index, aggregates, known: FxHashMap::default() }
    }

    /// A type's alignment, or `None` if something in it breaks the rules.
    fn align(&mut self, ty: Word) -> Option<u32> {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let (index, definition) = (self.index, self.index.definitions[&ty]);
        let align = match definition.class.opcode {
            Op::TypeArray | Op::TypeRuntimeArray => {
                let stride = index.decoration(ty, None, Decoration::ArrayStride).unwrap_or(0);
                let align = self.align(id(definition, 0)).map(|align| align.max(self.aggregates));
                align.filter(|&align| stride.is_multiple_of(align))
            }
            Op::TypeStruct => self.struct_align(ty),
            _ => Some(size(index, ty).next_power_of_two()),
        };
        self.known.insert(ty, align);
        align
    }

    fn struct_align(&mut self, ty: Word) -> Option<u32> {
        let (index, mut widest, mut free) = (self.index, self.aggregates, 0);
        for (offset, member) in members(index, ty) {
            let (align, bytes, definition) = (self.align(member)?, size(index, member), index.definitions[&member]);
            let end = offset.saturating_add(bytes);
            // A vector aligns like its lanes, as long as it crosses no more 16-byte lines than it must.
            let is_vector = definition.class.opcode == Op::TypeVector;
            let is_placed = match is_vector {
                true if bytes > 16 => offset.is_multiple_of(16),
                true => offset.is_multiple_of(size(index, id(definition, 0))) && offset / 16 == (end - 1) / 16,
                false => offset.is_multiple_of(align),
            };
            (is_placed && offset >= free).then_some(())?;
            (widest, free) = (widest.max(align), if is_vector { end } else { end.checked_next_multiple_of(align)? });
        }
        Some(widest)
    }
}

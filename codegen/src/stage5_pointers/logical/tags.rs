//! Numbers the objects. An object's number is its *tag*, which is how a pointer says at run time where it points.
//!
//! Tags start at 1, so that null has none. For an array of bindings the upper half of the tag is the index: element 3
//! of object 2 has the tag `0x0003_0002`.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_core::ir::*;
use spv_infer_core::solve::regions::{Object, ObjectId};
use spv_infer_core::solve::storage::Solution;
use spv_infer_core::{Diagnostic, ErrorKind, Result};

use super::packing::PointerFormat;
use super::views;

const BINDING_INDEX_SHIFT: u32 = 16;
const MOST_OBJECTS_BESIDE_BINDING_ARRAYS: usize = (1 << BINDING_INDEX_SHIFT) - 1;
/// A tag is the upper half of a packed pointer. No device address has one this high, so the two can be told apart.
const BEYOND_DEVICE_ADDRESSES: u32 = 0xfff0_0000;

pub struct Tags {
    tags: SecondaryMap<ObjectId, u32>,
    /// The tags start after this one, with those that stand for the host's numbers for its buffers.
    pub base: u32,
    pub format: PointerFormat,
}

impl Tags {
    pub fn assign(module: &Module, solution: &Solution, has_device_addresses: bool) -> Result<Self> {
        let objects = &solution.regions.objects;
        // A 32-bit pointer has few bits to spare, so the objects that need them get the lowest tags.
        let (mut crowded, mut format) = (EntitySet::new(), PointerFormat::WIDE);
        let reserved = views::reserved_tags(module);
        if module.types.data_layout.pointer_bits == 32 {
            crowded = objects_with_packed_addresses(module, solution);
            format = narrow_format(module, solution, &crowded, reserved)?;
        }
        format.has_null_objects = reserved != 0;
        let has_binding_arrays = solution.is_binding_array.values().any(|&is_array| is_array);
        if has_binding_arrays && objects.len() > MOST_OBJECTS_BESIDE_BINDING_ARRAYS {
            let message = format!(
                "a module with an array of bindings may have at most {MOST_OBJECTS_BESIDE_BINDING_ARRAYS} objects"
            );
            return Err(Diagnostic::of(ErrorKind::Limit, message));
        }
        let (first, rest): (Vec<ObjectId>, Vec<ObjectId>) =
            objects.keys().partition(|&object| crowded.contains(object));
        let base = if has_device_addresses { BEYOND_DEVICE_ADDRESSES } else { 0 };
        let mut tags = SecondaryMap::new();
        for (object, tag) in first.into_iter().chain(rest).zip(base + reserved + 1..) {
            tags[object] = tag;
        }
        Ok(Self { tags, base, format })
    }

    pub fn of(&self, object: ObjectId) -> u32 {
        self.tags[object]
    }
}

fn objects_with_packed_addresses(module: &Module, solution: &Solution) -> EntitySet<ObjectId> {
    let regions = &solution.regions;
    let mut packed = EntitySet::new();
    let with_numbers = regions.regions.values().filter(|region| region.may_be_number());
    for region in with_numbers.chain(solution.inspected.iter().map(|&root| &regions.regions[root])) {
        packed.extend(region.objects());
    }
    for initializer in module.live_globals().filter_map(|(_, global)| global.initializer) {
        module.walk_constant(initializer, &mut |constant| {
            if let &Const::Global(id) = constant {
                packed.extend(regions.place_of(Object::Global(id)).map(|(object, _)| object));
            }
        });
    }
    packed
}

/// The format that holds a pointer to any of these objects in 32 bits.
fn narrow_format(
    module: &Module,
    solution: &Solution,
    objects: &EntitySet<ObjectId>,
    reserved: u32,
) -> Result<PointerFormat> {
    let count = objects.iter().count();
    let format = PointerFormat::narrow(reserved + count as u32);
    let capacity = format.capacity();
    if objects.iter().any(|it| module.types.size(solution.storage[it].ty) > capacity || solution.is_binding_array[it]) {
        let message = format!(
            "32-bit pointers to {count} objects are kept in memory or made integers, which leaves each {capacity} bytes"
        );
        return Err(Diagnostic::of(ErrorKind::Limit, message).help("compile the source for a 64-bit target"));
    }
    Ok(format)
}

pub fn with_binding_index(b: &mut Builder, tag: u32, index: Value) -> Value {
    let upper_half = b.binary_imm(BinOp::Shl, index, BINDING_INDEX_SHIFT.into());
    b.binary_imm(BinOp::Or, upper_half, tag.into())
}

pub fn binding_index(b: &mut Builder, tag: Value) -> Value {
    b.binary_imm(BinOp::LShr, tag, BINDING_INDEX_SHIFT.into())
}

pub fn without_binding_index(b: &mut Builder, tag: Value) -> Value {
    b.binary_imm(BinOp::And, tag, (1 << BINDING_INDEX_SHIFT) - 1)
}

//! Numbers the objects. An object's number is its *tag*, which is how a pointer says at run time where it points.
//!
//! Tags start at 1, so that null has none. For an array of bindings the upper half of the tag is the index: element 3
//! of object 2 has the tag `0x0003_0002`.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_core::regions::{Object, ObjectId};
use spv_infer_core::storage::Solution;
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::packing::PointerFormat;

const BINDING_INDEX_SHIFT: u32 = 16;
const MOST_OBJECTS_BESIDE_BINDING_ARRAYS: usize = (1 << BINDING_INDEX_SHIFT) - 1;
/// A tag is the upper half of a packed pointer. No device address has one this high, so the two can be told apart.
const BEYOND_DEVICE_ADDRESSES: u32 = 0xfff0_0000;

/// A small device address, or a number, is then no tag either. The tags stay within the 48 bits of a host's addresses.
const BEYOND_SMALL_NUMBERS: u32 = 0x1000;
/// How many more buffers than arguments can have numbers, where addresses are kept, for 64-bit and 32-bit pointers.
const SPARE_NUMBERS: [u32; 2] = [4096, 4];

/// After `base` come the tags for the host's numbers, then one that leads nowhere, and then those of the other objects.
pub struct Tags {
    tags: SecondaryMap<ObjectId, u32>,
    pub base: u32,
    /// The highest number that the host may give a buffer, or 0 if it gives none.
    pub highest_number: u32,
    pub format: PointerFormat,
    /// With 32-bit pointers, the objects whose addresses are packed.
    crowded: EntitySet<ObjectId>,
}

/// What decides the range of the tags.
#[derive(Clone, Copy)]
pub struct TagNeeds {
    pub has_foreign_pointers: bool,
    pub has_device_addresses: bool,
    pub keeps_addresses: bool,
}

impl Tags {
    pub fn assign(module: &Module, solution: &Solution, needs: TagNeeds) -> Result<Self> {
        let objects = &solution.regions.objects;
        let is_narrow = module.types.data_layout.pointer_bits == 32;
        let default_number = |object| {
            let identity = module.globals[solution.regions.bound_argument(module, object)?].identity?;
            Some(identity.default_number)
        };
        let spare = if needs.keeps_addresses { SPARE_NUMBERS[usize::from(is_narrow)] } else { 0 };
        let mut highest_number = objects.keys().filter_map(default_number).max().unwrap_or(most_views(module)) + spare;
        let has_nowhere = highest_number != 0;
        // A 32-bit pointer has few bits to spare, so the objects that need them get the lowest tags.
        let mut crowded = EntitySet::new();
        let mut format = PointerFormat::WIDE;
        if is_narrow {
            crowded = objects_with_packed_addresses(module, solution);
            let others = crowded.iter().filter(|&object| default_number(object).is_none()).count() as u32;
            let highest_tag = highest_number + u32::from(has_nowhere) + others;
            format = narrow_format(module, solution, &crowded, highest_tag)?;
            highest_number += if needs.keeps_addresses { format.highest_tag() - highest_tag } else { 0 };
        }
        let has_binding_arrays = solution.is_binding_array.values().any(|&is_array| is_array);
        if has_binding_arrays && objects.len() > MOST_OBJECTS_BESIDE_BINDING_ARRAYS {
            let message = format!(
                "a module with an array of bindings may have at most {MOST_OBJECTS_BESIDE_BINDING_ARRAYS} objects"
            );
            return Err(Diagnostic::of(ErrorKind::Limit, message));
        }
        let base = match needs {
            TagNeeds { has_device_addresses: true, .. } => BEYOND_DEVICE_ADDRESSES,
            TagNeeds { has_foreign_pointers: true, .. } if !is_narrow && !has_binding_arrays => BEYOND_SMALL_NUMBERS,
            _ => 0,
        };
        let (first, rest): (Vec<ObjectId>, Vec<ObjectId>) =
            objects.keys().partition(|&object| crowded.contains(object));
        let mut unnumbered = highest_number + u32::from(has_nowhere) + 1..;
        let mut tags = SecondaryMap::new();
        for object in first.into_iter().chain(rest) {
            tags[object] = base + default_number(object).or_else(|| unnumbered.next()).expect("the range has no end");
        }
        Ok(Self { tags, base, highest_number, format, crowded })
    }

    /// How many bytes of an object a pointer can reach.
    pub fn capacity(&self, object: ObjectId) -> u64 {
        if self.crowded.contains(object) { self.format } else { PointerFormat::WIDE }.capacity()
    }

    pub fn nowhere(&self) -> u32 {
        self.base + self.highest_number + 1
    }

    pub fn of(&self, object: ObjectId) -> u32 {
        self.tags[object]
    }
}

/// No kernel has more buffers with views than this, which counts its bindings.
fn most_views(module: &Module) -> u32 {
    let binding = |global: &Global| {
        let binding = native::find_decoration(&global.decorations, spirv::Decoration::Binding)?;
        binding.operands.first()?.as_int()
    };
    let views = module.globals.values().filter(|global| global.view.is_some());
    views.filter_map(binding).max().map_or(0, |last| last as u32 + 1)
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
    highest_tag: u32,
) -> Result<PointerFormat> {
    let count = objects.iter().count();
    let format = PointerFormat::narrow(highest_tag);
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

//! Chooses each object's storage type: the first candidate from which every access to the object has a good plan.
//!
//! The candidates are its declared type; if that says nothing, the pointee that the solver found for it; and words,
//! which serve any access.
//!
//! ```text
//! [16 x i8], accessed as two floats and an i64      { float, float, i64 }
//! a buffer of floats, with one byte stored in it    [0 x i32], since a shared byte needs an atomic on its word
//! ```

use smallvec::SmallVec;
use spv_infer_ir::*;

use super::Solution;
use super::access::{Access, ObjectAccess};
use super::kinds::{MemoryKind, Storage};
use super::plan::{Plan, Planner, is_unbounded};
use crate::pointees::{is_mere_bytes, is_untyped};
use crate::regions::{Object, ObjectId};
use crate::{Pointees, Site, first_members, gcd};

const LONG_ARRAY: u64 = 65_000;
const ROW: u64 = 1 << 12;
/// Mesa keeps an array of up to this size in registers.
const REGISTER_BYTES: u64 = 256;
/// A choice among fewer elements than this is short anyway.
const CROWDED_ARRAY: u64 = 16;
/// Memory is quicker than this many choices of an element, counted over all of an array's accesses.
const MOST_CHOICES: u64 = 256;

enum StorageFit {
    Fits,
    /// The first access that the type cannot serve, or serves worse than words would.
    FailsAt(Site),
    /// The device does not let the memory have this type, even if nothing accesses it.
    Illegal,
}

/// What copies do with a storage type's padding. Its bytes can be dropped unless they are both written and read.
#[derive(Default)]
struct PaddingUse {
    is_read: bool,
    is_written: bool,
}

impl Solution {
    pub(super) fn choose(
        &mut self,
        module: &mut Module,
        pointees: &Pointees,
        object: ObjectId,
        accesses: &[ObjectAccess],
    ) -> Storage {
        let (declared, memory, contents) = match self.regions.objects[object] {
            _ if self.is_pooled[object] => (TypeId::VOID, MemoryKind::Nowhere, None),
            // Its offsets are known only at run time, so its members' types are of no use.
            Object::Global(id) if self.is_pool[object] => {
                let bytes = module.types.array(TypeId::I8, module.types.size(module.globals[id].ty));
                (bytes, MemoryKind::Private, None)
            }
            Object::Global(id) => {
                (module.globals[id].ty, MemoryKind::of(module, &module.globals[id]), Some(pointees.of_global(id)))
            }
            Object::Variable((function, id)) if let Op::Alloca { ty, .. } = module.body(function)[id].op => {
                (ty, MemoryKind::Function, pointees.of_value((function, id)))
            }
            _ => (TypeId::VOID, MemoryKind::Nowhere, None),
        };
        let declared = self.packed(&mut module.types, declared);
        if !memory.holds_data() {
            return Storage { ty: declared, memory, flattened_by: None };
        }
        let Type::SpecArray(_, length) = module.types[declared] else {
            let storage = self.first_fit(module, declared, memory, contents, accesses);
            let storage = self.past_registers_if_crowded(module, storage, accesses);
            return self.in_rows_if_long(module, object, storage, accesses);
        };
        let widest = contents.map(|pointee| widest_vector_of(&module.types, pointee, accesses));
        let mut storage = self.first_fit(module, declared, memory, widest, accesses);
        let element = module.types.member(storage.ty, 0).ty;
        let size = module.types.size(element).max(1) as u32;
        let with = |module: &mut Module, op, left: Value, right: u32| {
            let operands = [left, module.u32(right)];
            module.constant(TypeId::I32, Const::Expr(Op::Binary(op), operands.into()))
        };
        let mut elements = length.into();
        if self.freedoms.local_lengths_in_bytes {
            let rounded_up = with(module, BinOp::Add, elements, size - 1);
            elements = with(module, BinOp::UDiv, rounded_up, size);
        } else if may_end_inside(&module.types, element, contents, accesses) {
            elements = with(module, BinOp::Add, elements, 1);
        }
        storage.ty = module.types.intern(Type::SpecArray(element, elements.as_const().expect("it is a constant")));
        storage
    }

    /// A driver keeps a small array in registers, and turns each access at a variable index into a choice among all its
    /// elements. Where that would multiply the code, as it does in any large kernel, the array is made too long for registers.
    fn past_registers_if_crowded(&mut self, module: &mut Module, small: Storage, accesses: &[ObjectAccess]) -> Storage {
        // `std::array` is a struct around one.
        let is_whole = |&ty: &TypeId| module.types.size(ty) == module.types.size(small.ty);
        let array = first_members(&module.types, small.ty).take_while(is_whole).last().unwrap_or(small.ty);
        let Type::Array(element, count @ CROWDED_ARRAY..) = module.types[array] else { return small };
        let is_own = matches!(small.memory, MemoryKind::Function | MemoryKind::Private);
        let is_indexed = |it: &ObjectAccess| !it.start.plus(self.form(module, &it.access).shift()).is_exact();
        let is_small = (1..=REGISTER_BYTES).contains(&module.types.size(small.ty));
        if !is_own || !is_small || !accesses.iter().any(|it| it.access.writes && is_indexed(it)) {
            return small;
        }
        let choices_for = |it: &ObjectAccess| {
            let stride = it.start.plus(self.form(module, &it.access).shift()).stride;
            (count * module.types.size(element)).checked_div(stride).unwrap_or(0)
        };
        if !self.has_large_kernel && accesses.iter().map(choices_for).sum::<u64>() <= MOST_CHOICES {
            return small;
        }
        let long =
            Storage { ty: module.types.array(element, REGISTER_BYTES / module.types.size(element) + 1), ..small };
        if matches!(self.fit(module, long, accesses), StorageFit::Fits) { long } else { small }
    }

    /// One instruction cannot list all of a long array's first values, but it can list a row of them, or the rows.
    fn in_rows_if_long(
        &mut self,
        module: &mut Module,
        object: ObjectId,
        flat: Storage,
        accesses: &[ObjectAccess],
    ) -> Storage {
        let Object::Global(id) = self.regions.objects[object] else { return flat };
        let is_listed =
            matches!(module.globals[id].initializer.and_then(|it| module.as_const(it)), Some(Const::Composite(_)));
        let (Type::Array(element, count @ LONG_ARRAY..), MemoryKind::Private, true) =
            (module.types[flat.ty].clone(), flat.memory, is_listed)
        else {
            return flat;
        };
        let row = module.types.array(element, ROW);
        let rows = Storage { ty: module.types.array(row, count.div_ceil(ROW)), ..flat };
        if matches!(self.fit(module, rows, accesses), StorageFit::Fits) { rows } else { flat }
    }

    fn first_fit(
        &mut self,
        module: &mut Module,
        declared: TypeId,
        memory: MemoryKind,
        contents: Option<TypeId>,
        accesses: &[ObjectAccess],
    ) -> Storage {
        let mut flattened_by = None;
        for ty in self.candidates(&mut module.types, declared, contents) {
            let storage = Storage { ty, memory, flattened_by: None };
            let misfit = match self.fit(module, storage, accesses) {
                StorageFit::Fits => return self.without_rows_if_crossed(module, storage, accesses),
                StorageFit::FailsAt(site) => Some(site),
                StorageFit::Illegal => accesses.first().map(|first| first.access.site),
            };
            flattened_by = flattened_by.or(misfit);
        }
        let types = &mut module.types;
        let word = if memory == MemoryKind::Buffer(Space::UNIFORM) {
            // The elements of a uniform buffer's array are 16 bytes apart.
            types.vector(TypeId::I32, 4)
        } else if accesses.iter().any(|it| it.access.is_atomic && types.size(it.access.ty) == 8) {
            TypeId::I64
        } else {
            TypeId::I32
        };
        let words = Storage { ty: filled_with(types, declared, word), memory, flattened_by };
        self.in_rows_of_stride(module, words, accesses)
    }

    /// An index into `[32 x [33 x float]]` that may run past its row must be divided by 33. One row needs no division.
    fn without_rows_if_crossed(&mut self, module: &mut Module, nested: Storage, accesses: &[ObjectAccess]) -> Storage {
        let is_ours_to_shape =
            matches!(nested.memory, MemoryKind::Function | MemoryKind::Private | MemoryKind::Workgroup);
        let types = &mut module.types;
        let Type::Array(row, 1..) = types[nested.ty] else { return nested };
        let is_row = |ty: &TypeId| match types[*ty] {
            Type::Array(..) => true,
            Type::Struct(ref fields) => matches!(&fields.members[..], [only] if types.size(only.ty) == types.size(*ty)),
            _ => false,
        };
        let Some(element) = first_members(types, row).find(|ty| !is_row(ty)) else { return nested };
        if element == row || !is_ours_to_shape || types.size(nested.ty) >= LONG_ARRAY * types.size(element) {
            return nested;
        }
        let flat = Storage { ty: filled_with(types, nested.ty, element), ..nested };
        let is_better = self.splits(module, nested, accesses) > self.splits(module, flat, accesses);
        if is_better && matches!(self.fit(module, flat, accesses), StorageFit::Fits) { flat } else { nested }
    }

    /// A driver keeps a small array in registers, and chooses among all that a subscript may name. Where each subscript
    /// steps over several words, rows of that many leave it fewer to choose among.
    fn in_rows_of_stride(&mut self, module: &mut Module, words: Storage, accesses: &[ObjectAccess]) -> Storage {
        let (Type::Array(TypeId::I32, count), MemoryKind::Function) = (&module.types[words.ty], words.memory) else {
            return words;
        };
        let strides = accesses.iter().map(|it| it.start.plus(self.form(module, &it.access).shift()).stride);
        let bytes = 4 * count;
        let stride = strides.fold(0, gcd);
        if stride < 8 || stride >= bytes || !stride.is_multiple_of(4) || !bytes.is_multiple_of(stride) {
            return words;
        }
        let row = module.types.array(TypeId::I32, stride / 4);
        let rows = Storage { ty: module.types.array(row, bytes / stride), ..words };
        if matches!(self.fit(module, rows, accesses), StorageFit::Fits) { rows } else { words }
    }

    /// How many times the accesses divide an index at run time.
    fn splits(&mut self, module: &mut Module, storage: Storage, accesses: &[ObjectAccess]) -> usize {
        accesses.iter().filter_map(|access| self.plan(module, storage, access)).map(|plan| plan.splits()).sum()
    }

    pub(super) fn plan(&mut self, module: &mut Module, storage: Storage, reach: &ObjectAccess) -> Option<Plan> {
        let ObjectAccess { access, start } = reach;
        let ty = self.packed(&mut module.types, access.ty);
        let (offset, _) = self.byte_offset(&self.form(module, access), *start, access.align, storage.memory);
        Planner { types: &module.types, storage: storage.ty, is_relative: false }.plan(&offset, ty)
    }

    fn candidates(&mut self, types: &mut Types, declared: TypeId, contents: Option<TypeId>) -> SmallVec<[TypeId; 3]> {
        let mut candidates = SmallVec::new();
        if !is_untyped(types, declared) {
            candidates.push(declared);
        }
        if is_untyped(types, declared) || is_mere_bytes(types, declared) {
            let contents = self.packed(types, contents.filter(|&ty| types.size(ty) != 0).unwrap_or(TypeId::I32));
            let scalar = first_members(types, contents).last().unwrap_or(contents);
            candidates.extend([contents, scalar].map(|element| filled_with(types, declared, element)));
        }
        candidates.dedup();
        candidates
    }

    fn fit(&mut self, module: &mut Module, storage: Storage, accesses: &[ObjectAccess]) -> StorageFit {
        if !self.freedoms.allows(&module.types, storage.ty, storage.memory) {
            return StorageFit::Illegal;
        }
        let mut padding = PaddingUse::default();
        let is_words = matches!(module.types[storage.ty], Type::Int(32) | Type::Array(TypeId::I32, _));
        let forbids_atomics = self.freedoms.wgsl_types && storage.memory.is_shared() && !is_words;
        for reach @ ObjectAccess { access, .. } in accesses {
            // A write to read-only memory is undefined, so it cannot happen to this object.
            if access.writes && !storage.memory.is_writable() {
                continue;
            }
            let ty = self.packed(&mut module.types, access.ty);
            let Some(plan) = self.plan(module, storage, reach) else { return StorageFit::FailsAt(access.site) };
            let mut is_served = !(access.is_atomic && matches!(plan, Plan::Members(_) | Plan::Halves(_)));
            let is_private_and_split = storage.memory == MemoryKind::Function && matches!(plan, Plan::Halves(_));
            plan.pieces(&mut |piece| {
                is_served &= match piece {
                    Plan::Padding => self.may_skip_padding(access, storage.memory, &mut padding),
                    _ if forbids_atomics && access.is_atomic => false,
                    Plan::Inside { .. } if forbids_atomics && access.writes => false,
                    // A number at any offset is taken from 32-bit words at once, and from wider ones byte by byte.
                    Plan::Inside { word: TypeId::I64, .. } if is_private_and_split => false,
                    _ => is_good_piece(&module.types, piece, access, ty, storage.memory),
                }
            });
            if !is_served {
                return StorageFit::FailsAt(access.site);
            }
        }
        StorageFit::Fits
    }

    /// Only a copy may skip padding. A shader's copies are of whole structs, whose padding means nothing.
    fn may_skip_padding(&self, access: &Access, memory: MemoryKind, padding: &mut PaddingUse) -> bool {
        if !access.is_bulk || self.is_shader {
            return access.is_bulk;
        }
        // The host both writes and reads all the bytes of a buffer.
        let is_buffer = matches!(memory, MemoryKind::Buffer(_));
        padding.is_read |= access.reads || is_buffer;
        padding.is_written |= access.writes && !access.clears || is_buffer;
        !(padding.is_read && padding.is_written)
    }
}

/// The host gives a `local` argument's length in elements, so their size is part of the kernel's ABI. It is that of
/// the widest vector of `pointee` that the kernel accesses, even if the optimiser made that vector.
fn widest_vector_of(types: &Types, pointee: TypeId, accesses: &[ObjectAccess]) -> TypeId {
    let accessed = accesses.iter().filter(|it| !it.access.is_bulk).map(|it| it.access.ty);
    accessed.filter(|&ty| types.lane(ty) == pointee).max_by_key(|&ty| types.lanes(ty)).unwrap_or(pointee)
}

/// Whether the bytes that a host gives a `local` argument may end inside an element. A host divides their number by the
/// element's size, and may round down. A vector or a named struct that is the pointee itself comes from the source,
/// whose host counts in it.
fn may_end_inside(types: &Types, element: TypeId, pointee: Option<TypeId>, accesses: &[ObjectAccess]) -> bool {
    let is_named = types.is_vector(element) || types.as_struct(element).is_some_and(|fields| fields.name.is_some());
    let is_from_source = is_named && pointee == Some(element);
    !is_from_source && accesses.iter().any(|it| types.size(it.access.ty) < types.size(element))
}

/// Whether one piece of the plan for an access to a `ty` can be emitted, and is no worse than a word would be.
fn is_good_piece(types: &Types, piece: &Plan, access: &Access, ty: TypeId, memory: MemoryKind) -> bool {
    match *piece {
        Plan::Whole { held, .. } if access.is_atomic => held == ty && types.is_int(ty) && types.size(ty) >= 4,
        // Putting a number together from bytes costs more than taking it from a word.
        Plan::Whole { held, .. } => types.is_aggregate(ty) || types.size(held) >= types.size(types.lane(ty)).min(4),
        Plan::Inside { word, .. } => {
            let needs_atomics = access.is_atomic || access.writes && memory.is_shared();
            !needs_atomics || word == TypeId::I32
        }
        _ => true,
    }
}

/// An array of `element` that covers `declared`, or a lone `element` that does.
fn filled_with(types: &mut Types, declared: TypeId, element: TypeId) -> TypeId {
    let count = types.size(declared).div_ceil(types.size(element).max(1));
    match types[declared] {
        Type::SpecArray(_, length) => types.intern(Type::SpecArray(element, length)),
        _ if is_unbounded(types, declared) => types.array(element, 0),
        _ if count <= 1 => element,
        _ => types.array(element, count),
    }
}

//! Types. On Vulkan an aggregate has two forms: a plain one, and one with explicit layout for buffers.
//!
//! `[4 x float]` in a buffer has an `ArrayStride`, which the same array in a variable may not have. So they are two
//! SPIR-V types, and a value that moves between them is rebuilt or goes through `OpCopyLogical`.

use rspirv::dr::Operand;
use spirv::{Capability, Decoration, Op as Spv, StorageClass};
use spv_infer_ir::{Components, Space, Type, TypeId};
use spv_infer_targets::extensions::STORAGE_BUFFER_CLASS;
use spv_infer_targets::{Dialect, Sizes};

use super::Id;
use super::state::{Emitter, Scalars, TypeForm};

impl Emitter<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: TypeId) -> Id {
        match self.types.known[ty].ids[0] {
            0 => self.ty_as(ty, TypeForm::Plain),
            id => id,
        }
    }

    pub(super) fn ty_as(&mut self, ty: TypeId, form: TypeForm) -> Id {
        let form = if self.module.types.is_aggregate(ty) { form } else { TypeForm::Plain };
        let known = &mut self.types.known[ty];
        if known.ids[form as usize] != 0 {
            return known.ids[form as usize];
        }
        if std::mem::replace(&mut known.is_open[form as usize], true) {
            return self.fail("a type refers to itself other than by a pointer to a struct");
        }
        self.types.depth += 1;
        let id = self.define_type(ty, form);
        self.summarise(ty);
        self.types.known[ty].ids[form as usize] = id;
        while self.types.depth == 1
            && let Some((pointer, space, pointee)) = self.types.forward.pop()
        {
            let operands = [self.class(space) as u32, self.ty_as(pointee, self.form_in(space))];
            self.require_storage(space, pointee);
            self.out.globals.put_parts(Spv::TypePointer, &[pointer], &operands);
            self.interned.id([Spv::TypePointer as u32, 0, 0], &operands, pointer);
        }
        self.types.depth -= 1;
        id
    }

    pub(super) fn simple_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        self.intern(op, None, operands, 0).0
    }

    fn define_type(&mut self, ty: TypeId, form: TypeForm) -> Id {
        match &self.module.types[ty] {
            Type::Void => self.simple_type(Spv::TypeVoid, &[]),
            Type::Int(1) => self.simple_type(Spv::TypeBool, &[]),
            &Type::Int(bits) => {
                match bits {
                    8 => self.require(Capability::Int8),
                    16 => self.require(Capability::Int16),
                    32 => {}
                    64 => self.require(Capability::Int64),
                    _ => return self.fail(format!("SPIR-V has no i{bits}")),
                }
                self.simple_type(Spv::TypeInt, &[bits, 0])
            }
            &Type::Float(bits) => {
                self.types.has_half |= bits == 16;
                if bits == 64 {
                    self.require(Capability::Float64);
                }
                self.simple_type(Spv::TypeFloat, &[bits])
            }
            &Type::Vector(lane, count) => {
                if !Sizes::VECTOR_LENGTHS.contains(count) {
                    return self.fail(format!("SPIR-V has no vector of {count} lanes"));
                } else if !Sizes::SHORT_VECTORS.contains(count) {
                    self.require(Capability::Vector16);
                }
                let lane = self.ty(lane);
                self.simple_type(Spv::TypeVector, &[lane, count])
            }
            &Type::Array(element, count) => self.array_of(element, count, form),
            &Type::SpecArray(element, length) => {
                let length = self.constant(length.into());
                self.array_type(element, Some(length), form)
            }
            Type::Struct(fields) => self.struct_type(ty, fields, form),
            &Type::TypedPtr(space, pointee) if self.closes_cycle(ty, space, pointee) => {
                let id = self.fresh();
                let class = self.class(space);
                self.out.globals.put(Spv::TypeForwardPointer, &[id, class as u32]);
                self.types.forward.push((id, space, pointee));
                id
            }
            &Type::TypedPtr(space, pointee) => self.pointer_to(space, pointee),
            Type::Ptr(_) => self.internal_error("a pointer has no pointee"),
            Type::Opaque(opaque) => self.handle_type(opaque),
        }
    }

    fn summarise(&mut self, ty: TypeId) {
        let types = &self.module.types;
        let mut contents = Scalars { scalar_sizes: 0, lacks_null: false, has_bool: ty == TypeId::BOOL };
        match &types[ty] {
            Type::Int(bits) | Type::Float(bits) => contents.scalar_sizes = (bits / 8) as u8,
            Type::Opaque(opaque) => contents.lacks_null = !super::images::has_null(opaque),
            Type::TypedPtr(space, _) => contents.lacks_null = *space == Space::DEVICE_ADDRESS,
            composite => {
                for inner in parts(composite).map(|inner| self.types.known[inner].contents) {
                    contents.scalar_sizes |= inner.scalar_sizes;
                    contents.has_bool |= inner.has_bool;
                    contents.lacks_null |= inner.lacks_null;
                }
            }
        }
        self.types.known[ty].contents = contents;
        self.types.known[ty].natural = self.natural_layout(ty);
    }

    pub(super) fn array_of(&mut self, element: TypeId, count: u64, form: TypeForm) -> Id {
        let length = match u32::try_from(count) {
            Ok(0) if self.profile.memory.has_runtime_arrays => None,
            // Only a declaration has no length here, and any length serves it.
            Ok(count) => Some(self.u32(count.max(1))),
            Err(_) => Some(self.number(TypeId::I64, count)),
        };
        self.array_type(element, length, form)
    }

    fn array_type(&mut self, element: TypeId, length: Option<Id>, form: TypeForm) -> Id {
        let types = &self.module.types;
        let is_descriptor = self.is_descriptor(element);
        let stride = if form == TypeForm::LaidOut && !is_descriptor { self.byte_count(types.size(element)) } else { 0 };
        let element = self.ty_as(element, form);
        let (id, is_new) = match length {
            Some(length) => self.intern(Spv::TypeArray, None, &[element, length], stride),
            None => self.intern(Spv::TypeRuntimeArray, None, &[element], stride),
        };
        if is_new && stride != 0 {
            self.decorate(id, Decoration::ArrayStride, &[stride]);
        }
        if is_descriptor && length.is_none() {
            self.require(Capability::RuntimeDescriptorArray);
        }
        id
    }

    /// Whether an array of these is an array of bindings.
    pub(super) fn is_descriptor(&self, ty: TypeId) -> bool {
        let types = &self.module.types;
        self.profile.dialect() == Dialect::Shader
            && (types.as_struct(ty).is_some_and(|fields| fields.block) || types.as_opaque(ty).is_some())
    }

    pub(super) fn byte_count(&mut self, bytes: u64) -> u32 {
        u32::try_from(bytes).unwrap_or_else(|_| self.exceed("a type in a buffer is larger than 4 GiB"))
    }

    pub(super) fn pointer_to(&mut self, space: Space, pointee: TypeId) -> Id {
        let inner = self.ty_as(pointee, self.form_in(space));
        self.require_storage(space, pointee);
        let class = self.class(space);
        self.simple_type(Spv::TypePointer, &[class as u32, inner])
    }

    /// Whether a pointer leads to a struct that is yet to be written, and that leads back to it.
    fn closes_cycle(&mut self, pointer: TypeId, space: Space, pointee: TypeId) -> bool {
        let types = &self.module.types;
        let is_written = self.types.known[pointee].ids[self.form_in(space) as usize] != 0;
        if is_written || types.as_struct(pointee).is_none() || !types.has_pointers(pointee) {
            return false;
        }
        let cycles =
            self.types.cycles.get_or_insert_with(|| Components::new(types.iter().count(), |ty| parts(&types[ty])));
        cycles.number(pointer) == cycles.number(pointee)
    }

    pub(super) fn form_in(&self, space: Space) -> TypeForm {
        match space {
            Space::STORAGE | Space::UNIFORM | Space::PUSH_CONSTANT | Space::DEVICE_ADDRESS => TypeForm::LaidOut,
            Space::WORKGROUP if self.is_workgroup_laid_out => TypeForm::LaidOut,
            _ => TypeForm::Plain,
        }
    }

    pub(super) fn class(&mut self, space: Space) -> StorageClass {
        let class = match (space, self.profile.dialect()) {
            (Space::FUNCTION, _) => StorageClass::Function,
            (Space::CONSTANT, _) => StorageClass::UniformConstant,
            (Space::WORKGROUP, _) => StorageClass::Workgroup,
            (Space::INPUT, _) => StorageClass::Input,
            (Space::GLOBAL | Space(5 | 6), Dialect::Kernel) => StorageClass::CrossWorkgroup,
            (Space::GENERIC, Dialect::Kernel) => StorageClass::Generic,
            (Space::OUTPUT, Dialect::Shader) => StorageClass::Output,
            (Space::PRIVATE, Dialect::Shader) => StorageClass::Private,
            (Space::STORAGE, Dialect::Shader) => StorageClass::StorageBuffer,
            (Space::UNIFORM, Dialect::Shader) => StorageClass::Uniform,
            (Space::PUSH_CONSTANT, Dialect::Shader) => StorageClass::PushConstant,
            (Space::DEVICE_ADDRESS, Dialect::Shader) => StorageClass::PhysicalStorageBuffer,
            (Space(number), _) => {
                self.fail(format!("address space {number} does not exist on {}", self.config.target));
                StorageClass::Function
            }
        };
        if matches!(class, StorageClass::Generic | StorageClass::PhysicalStorageBuffer) {
            self.need(|needs| needs.operand(&Operand::StorageClass(class)));
        } else if class == StorageClass::StorageBuffer && self.needs.version < (1, 3) {
            self.need(|needs| needs.extension(&[STORAGE_BUFFER_CLASS]));
        }
        class
    }

    /// Narrow scalars in memory that the host sees need capabilities of their own.
    pub(super) fn require_storage(&mut self, space: Space, held: TypeId) {
        use Capability::*;
        if self.form_in(space) == TypeForm::LaidOut {
            self.types.buffer_pointees.push((space, held));
        }
        let (bytes, halves) = match space {
            _ if self.profile.dialect() == Dialect::Kernel => return,
            Space::STORAGE | Space::DEVICE_ADDRESS => (Some(StorageBuffer8BitAccess), StorageBuffer16BitAccess),
            Space::UNIFORM => (Some(UniformAndStorageBuffer8BitAccess), UniformAndStorageBuffer16BitAccess),
            Space::PUSH_CONSTANT => (Some(StoragePushConstant8), StoragePushConstant16),
            Space::INPUT | Space::OUTPUT => (None, StorageInputOutput16),
            Space::WORKGROUP if self.is_workgroup_laid_out => {
                self.require(WorkgroupMemoryExplicitLayoutKHR);
                (Some(WorkgroupMemoryExplicitLayout8BitAccessKHR), WorkgroupMemoryExplicitLayout16BitAccessKHR)
            }
            _ => return,
        };
        let sizes = self.types.known[held].contents.scalar_sizes;
        for capability in [bytes.filter(|_| sizes & 1 != 0), (sizes & 2 != 0).then_some(halves)].into_iter().flatten() {
            if self.profile.environment.knows_narrow_storage {
                self.require(capability);
            } else {
                self.needs.undeclared.insert(capability);
            }
        }
    }

    /// The type of a value. A half that is more than a pointee needs its own capability.
    #[inline]
    pub(super) fn value_type(&mut self, ty: TypeId) -> Id {
        let id = self.ty(ty);
        if self.types.has_half && self.module.types.lane(ty) == TypeId::F16 {
            self.require(Capability::Float16);
        }
        id
    }

    /// `shape`, a scalar or a vector, with other lanes.
    pub(super) fn shaped_like(&mut self, shape: TypeId, lane: Id) -> Id {
        match self.module.types[shape] {
            Type::Vector(_, count) => self.simple_type(Spv::TypeVector, &[lane, count]),
            _ => lane,
        }
    }
}

/// The types that a type names directly.
fn parts(ty: &Type) -> impl Iterator<Item = TypeId> {
    let (single, members) = match ty {
        Type::Vector(inner, _) | Type::Array(inner, _) | Type::SpecArray(inner, _) | Type::TypedPtr(_, inner) => {
            (Some(*inner), &[][..])
        }
        Type::Struct(fields) => (None, &fields.members[..]),
        _ => (None, &[][..]),
    };
    single.into_iter().chain(members.iter().map(|member| member.ty))
}

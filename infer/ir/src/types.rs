//! Interned types, each with its layout.

use std::ops::Index;

use cranelift_entity::PrimaryMap;

use crate::*;

/// An address space, numbered as LLVM's SPIR-V target does. The importer renumbers those of other targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Space(pub u32);

impl Space {
    pub const FUNCTION: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const CONSTANT: Self = Self(2);
    pub const WORKGROUP: Self = Self(3);
    pub const GENERIC: Self = Self(4);
    pub const INPUT: Self = Self(7);
    pub const OUTPUT: Self = Self(8);
    /// Module-scope storage of which each invocation has its own copy.
    pub const PRIVATE: Self = Self(10);
    pub const STORAGE: Self = Self(11);
    pub const UNIFORM: Self = Self(12);
    pub const PUSH_CONSTANT: Self = Self(13);
    /// Buffer memory reached by a device address. No front end has a number for it.
    pub const DEVICE_ADDRESS: Self = Self(1 << 24);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    /// IEEE binary16, 32 or 64.
    Float(u32),
    Vector(TypeId, u32),
    /// Length 0 is an array of unknown length.
    Array(TypeId, u64),
    /// An array whose length is a specialisation constant.
    SpecArray(TypeId, ConstId),
    Struct(Box<StructType>),
    Ptr(Space),
    /// A pointer with its pointee. Only the solver's answers and the code that follows them have these.
    TypedPtr(Space, TypeId),
    /// A `target("…")` type, or one that has no meaning on a device, such as `x86_fp80`.
    Opaque(Box<OpaqueType>),
}

/// Offsets are explicit, so a struct keeps the module's layout whatever happens to its members' types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: Option<Box<str>>,
    /// In order of offset.
    pub members: Vec<Member>,
    pub layout: Layout,
    /// Whether this is the outermost struct of a buffer or of push constants.
    pub block: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub ty: TypeId,
    pub offset: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpaqueType {
    pub name: Box<str>,
    pub types: Vec<TypeId>,
    pub numbers: Vec<u32>,
    pub layout: Layout,
}

const BFLOAT: &str = "spirv.BFloat16";
pub const COOPERATIVE_MATRIX: &str = "spirv.CooperativeMatrixKHR";

#[derive(Clone, Debug)]
struct TypeEntry {
    ty: Type,
    layout: Layout,
    has_pointers: bool,
    has_opaque_pointers: bool,
}

#[derive(Clone, Debug)]
pub struct Types {
    entries: PrimaryMap<TypeId, TypeEntry>,
    interned: Interner<TypeId>,
    pub data_layout: DataLayout,
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.entries[id].ty
    }
}

impl Types {
    pub fn new(data_layout: DataLayout) -> Self {
        let mut types = Self { entries: PrimaryMap::new(), interned: Interner::default(), data_layout };
        let scalars = [1, 8, 16, 32, 64].map(Type::Int).into_iter().chain([16, 32, 64].map(Type::Float));
        for ty in [Type::Void].into_iter().chain(scalars) {
            types.intern(ty);
        }
        types
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        let id = self.interned.intern(&ty, |id| self.entries[id].ty == ty, self.entries.next_key());
        if self.entries.is_valid(id) { id } else { self.entries.push(self.entry(ty)) }
    }

    /// A new type, equal to no other, that starts as a copy of `like`. With `define`, which must give each of
    /// its pointers a pointee, it ties a recursive knot.
    pub fn reserve(&mut self, like: TypeId) -> TypeId {
        self.entries.push(TypeEntry { has_opaque_pointers: false, ..self.entries[like].clone() })
    }

    pub fn define(&mut self, reserved: TypeId, ty: Type) {
        self.interned.intern(&ty, |id| self.entries[id].ty == ty, reserved);
        self.entries[reserved] = self.entry(ty);
    }

    /// Works out again which types hold pointers, after structs were defined in any order.
    pub(crate) fn refresh(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for id in self.entries.keys() {
                let new = self.entry(self[id].clone());
                let old = std::mem::replace(&mut self.entries[id], new.clone());
                has_changed |=
                    (old.has_pointers, old.has_opaque_pointers) != (new.has_pointers, new.has_opaque_pointers);
            }
        }
    }

    fn entry(&self, ty: Type) -> TypeEntry {
        let rules = &self.data_layout;
        let layout = match &ty {
            Type::Void => Layout { size: 0, align: 1 },
            &Type::Int(bits) => rules.integer(bits),
            &Type::Float(bits) => rules.float(bits),
            &Type::Vector(lane, count) => rules.vector(self.bits(lane) * u64::from(count), self.align(lane)),
            &Type::Array(element, count) => {
                Layout { size: self.size(element).saturating_mul(count), align: self.align(element) }
            }
            &Type::SpecArray(element, _) => Layout { size: 0, align: self.align(element) },
            Type::Struct(fields) => fields.layout,
            Type::Ptr(_) | Type::TypedPtr(..) => Layout::padded((rules.pointer_bits / 8).into(), rules.pointer_align),
            Type::Opaque(opaque) => opaque.layout,
        };
        let any_member = |wanted: fn(&TypeEntry) -> bool| match &ty {
            Type::Vector(inner, _) | Type::Array(inner, _) | Type::SpecArray(inner, _) => wanted(&self.entries[*inner]),
            Type::Struct(fields) => fields.members.iter().any(|member| wanted(&self.entries[member.ty])),
            _ => false,
        };
        let has_pointers = matches!(ty, Type::Ptr(_) | Type::TypedPtr(..)) || any_member(|it| it.has_pointers);
        let has_opaque_pointers = matches!(ty, Type::Ptr(_)) || any_member(|it| it.has_opaque_pointers);
        TypeEntry { ty, layout, has_pointers, has_opaque_pointers }
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        self.entries.iter().map(|(id, entry)| (id, &entry.ty))
    }

    pub fn int(&mut self, bits: u32) -> TypeId {
        self.intern(Type::Int(bits))
    }

    /// The integer as wide as a pointer.
    pub fn size_t(&self) -> TypeId {
        if self.data_layout.pointer_bits == 64 { TypeId::I64 } else { TypeId::I32 }
    }

    /// One lane gives the lane's own type.
    pub fn vector(&mut self, lane: TypeId, count: u32) -> TypeId {
        if count == 1 { lane } else { self.intern(Type::Vector(lane, count)) }
    }

    /// `ty`'s shape, scalar or vector, with `lane` as its lanes.
    pub fn with_lane(&mut self, ty: TypeId, lane: TypeId) -> TypeId {
        match self[ty] {
            Type::Vector(_, count) => self.intern(Type::Vector(lane, count)),
            _ => lane,
        }
    }

    pub fn array(&mut self, element: TypeId, count: u64) -> TypeId {
        self.intern(Type::Array(element, count))
    }

    pub fn ptr(&mut self, space: Space) -> TypeId {
        self.intern(Type::Ptr(space))
    }

    pub fn typed_ptr(&mut self, space: Space, pointee: TypeId) -> TypeId {
        self.intern(Type::TypedPtr(space, pointee))
    }

    /// An unnamed struct, laid out as LLVM would.
    pub fn tuple(&mut self, types: &[TypeId]) -> TypeId {
        let mut end = 0u64;
        let mut align = 1;
        let mut place = |&ty: &TypeId| {
            let offset = end.next_multiple_of(self.align(ty));
            end = offset + self.size(ty);
            align = align.max(self.align(ty));
            Member { ty, offset }
        };
        let members = types.iter().map(&mut place).collect();
        self.structure(StructType { name: None, members, layout: Layout::padded(end, align), block: false })
    }

    pub fn structure(&mut self, fields: StructType) -> TypeId {
        self.intern(Type::Struct(Box::new(fields)))
    }

    /// A handle type such as `spirv.Image`, which takes a pointer's room.
    pub fn opaque(&mut self, name: &str, types: &[TypeId], numbers: &[u32]) -> TypeId {
        let pointer = self.ptr(Space::FUNCTION);
        let types = types.to_vec();
        let numbers = numbers.to_vec();
        let layout = self.layout(pointer);
        self.intern(Type::Opaque(Box::new(OpaqueType { name: name.into(), types, numbers, layout })))
    }

    /// `bfloat`, or a vector of it, as a driver knows it. The IR itself computes only with its bits.
    pub fn bfloat(&mut self, lanes: u32) -> TypeId {
        let bits = self.vector(TypeId::I16, lanes);
        let layout = self.layout(bits);
        let handle = OpaqueType { name: BFLOAT.into(), types: Vec::new(), numbers: vec![lanes], layout };
        self.intern(Type::Opaque(Box::new(handle)))
    }

    /// A 32-bit integer, or a vector of them, that a driver knows to be signed.
    pub fn signed(&mut self, ty: TypeId) -> TypeId {
        let handle = OpaqueType {
            name: "spirv.Int32".into(),
            types: Vec::new(),
            numbers: vec![self.lanes(ty)],
            layout: self.layout(ty),
        };
        self.intern(Type::Opaque(Box::new(handle)))
    }

    pub fn is_bfloat(&self, ty: TypeId) -> bool {
        self.as_opaque(ty).is_some_and(|opaque| &*opaque.name == BFLOAT)
    }

    pub fn layout(&self, ty: TypeId) -> Layout {
        self.entries[ty].layout
    }

    pub fn size(&self, ty: TypeId) -> u64 {
        self.layout(ty).size
    }

    pub fn align(&self, ty: TypeId) -> u64 {
        self.layout(ty).align
    }

    /// The bytes that a store writes: the size, less the padding after a scalar or a vector.
    pub fn store_size(&self, ty: TypeId) -> u64 {
        self.bits(ty).div_ceil(8)
    }

    /// The width of a whole value, all lanes together.
    pub fn bits(&self, ty: TypeId) -> u64 {
        match self[ty] {
            Type::Int(bits) | Type::Float(bits) => bits.into(),
            Type::Vector(lane, count) => self.bits(lane) * u64::from(count),
            _ => self.size(ty).saturating_mul(8),
        }
    }

    /// A vector's lane type, or else `ty` itself.
    pub fn lane(&self, ty: TypeId) -> TypeId {
        if let Type::Vector(lane, _) = self[ty] { lane } else { ty }
    }

    pub fn lanes(&self, ty: TypeId) -> u32 {
        if let Type::Vector(_, count) = self[ty] { count } else { 1 }
    }

    pub fn lane_bits(&self, ty: TypeId) -> u32 {
        self.bits(self.lane(ty)) as u32
    }

    /// Whether this is an integer or a vector of them.
    pub fn is_int(&self, ty: TypeId) -> bool {
        matches!(self[self.lane(ty)], Type::Int(_))
    }

    /// Whether this is a float or a vector of them.
    pub fn is_float(&self, ty: TypeId) -> bool {
        matches!(self[self.lane(ty)], Type::Float(_))
    }

    pub fn is_vector(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Vector(..))
    }

    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array(..) | Type::SpecArray(..) | Type::Struct(_))
    }

    pub fn is_pointer(&self, ty: TypeId) -> bool {
        self.space(ty).is_some()
    }

    /// Whether this is a pointer or holds one.
    pub fn has_pointers(&self, ty: TypeId) -> bool {
        self.entries[ty].has_pointers
    }

    /// Whether this is a pointer with no pointee, or holds one.
    pub fn has_opaque_pointers(&self, ty: TypeId) -> bool {
        self.entries[ty].has_opaque_pointers
    }

    pub fn space(&self, ty: TypeId) -> Option<Space> {
        if let Type::Ptr(space) | Type::TypedPtr(space, _) = self[ty] { Some(space) } else { None }
    }

    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        if let Type::TypedPtr(_, pointee) = self[ty] { Some(pointee) } else { None }
    }

    pub fn as_struct(&self, ty: TypeId) -> Option<&StructType> {
        if let Type::Struct(fields) = &self[ty] { Some(fields) } else { None }
    }

    pub fn as_opaque(&self, ty: TypeId) -> Option<&OpaqueType> {
        if let Type::Opaque(opaque) = &self[ty] { Some(opaque) } else { None }
    }

    /// How many members, elements or lanes a composite has.
    pub fn member_count(&self, ty: TypeId) -> u64 {
        match &self[ty] {
            Type::Vector(_, count) => (*count).into(),
            Type::Array(_, count) => *count,
            Type::Struct(fields) => fields.members.len() as u64,
            _ => 0,
        }
    }

    /// A member, element or lane, with its offset.
    pub fn member(&self, ty: TypeId, index: u64) -> Member {
        match &self[ty] {
            &Type::Vector(ty, _) => Member { ty, offset: index * self.bits(ty) / 8 },
            &Type::Array(ty, _) | &Type::SpecArray(ty, _) => Member { ty, offset: index * self.size(ty) },
            Type::Struct(fields) => fields.members[index as usize],
            other => unreachable!("{other:?} has no members"),
        }
    }

    pub fn members(&self, ty: TypeId) -> impl Iterator<Item = Member> {
        (0..self.member_count(ty)).map(move |index| self.member(ty, index))
    }

    /// The member that a path of indices leads to.
    pub fn member_at(&self, ty: TypeId, path: &[u32]) -> Member {
        path.iter().fold(Member { ty, offset: 0 }, |outer, &index| {
            let inner = self.member(outer.ty, index.into());
            Member { ty: inner.ty, offset: outer.offset + inner.offset }
        })
    }

    /// A type of another module. An array whose length is one of that module's constants loses it.
    pub fn copy_from(&mut self, other: &Types, ty: TypeId) -> TypeId {
        let mut copy = other[ty].clone();
        match &mut copy {
            Type::Void | Type::Int(_) | Type::Float(_) | Type::Ptr(_) => {}
            &mut Type::TypedPtr(space, _) => copy = Type::Ptr(space),
            &mut Type::SpecArray(element, _) => copy = Type::Array(self.copy_from(other, element), 0),
            Type::Vector(element, _) | Type::Array(element, _) => *element = self.copy_from(other, *element),
            Type::Struct(fields) => fields.members.iter_mut().for_each(|it| it.ty = self.copy_from(other, it.ty)),
            Type::Opaque(opaque) => opaque.types.iter_mut().for_each(|it| *it = self.copy_from(other, *it)),
        }
        self.intern(copy)
    }

    /// `ty` with each direct member, element or lane type replaced. Structs keep their offsets.
    pub fn map_members(&mut self, ty: TypeId, mut replace: impl FnMut(&mut Self, Member) -> TypeId) -> TypeId {
        let mut mapped = self[ty].clone();
        match &mut mapped {
            Type::Vector(inner, _) | Type::Array(inner, _) | Type::SpecArray(inner, _) => {
                *inner = replace(self, Member { ty: *inner, offset: 0 });
            }
            Type::Struct(fields) => {
                for member in &mut fields.members {
                    member.ty = replace(self, *member);
                }
            }
            _ => return ty,
        }
        if mapped == self[ty] { ty } else { self.intern(mapped) }
    }
}

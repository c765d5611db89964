//! What the input's metadata and mangled names say about the types of its source.
//!
//! An optimiser rewrites `&state->top` as `state + 16`, and the struct's type leaves the code. It often survives in the
//! alias metadata (TBAA) of the access, in the debug info of a variable, or in a function's mangled name:
//!
//! ```text
//! %slot = getelementptr i8, ptr %state, i64 16
//! %top = load ptr, ptr %slot, !tbaa !1      ; `%slot` is 16 bytes into a `lua_State`
//! ```
//!
//! A hint is only evidence for choosing a type. It may be false, so nothing that must be sound may rest on one.

use cranelift_entity::entity_impl;

use crate::*;

/// A type of the source program, in `Module::source_types`. Each struct has one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceTypeId(u32);
entity_impl!(SourceTypeId, "source_type");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SourceType {
    /// A number, or an array of numbers.
    Plain(TypeId),
    /// It has no pointee if that is `void`, a function, or not known.
    Pointer(Option<SourceTypeId>),
    /// An array of structs or of pointers.
    Array {
        element: SourceTypeId,
        stride: u64,
        count: u64,
    },
    Struct(SourceStruct),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceStruct {
    /// Such as `lua_State` or `std::mutex`. An anonymous struct's is empty.
    pub name: Box<str>,
    /// In bytes, if the input gives it.
    pub size: Option<u64>,
    /// What lists its members, if anything does.
    pub listed_by: Option<HintSource>,
    /// Whether it is a union, or one of Rust's enums.
    pub is_union: bool,
    pub members: Vec<SourceMember>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceMember {
    pub offset: u64,
    /// TBAA gives no type for an array, a union or an enum, and bit-fields have none.
    pub ty: Option<SourceTypeId>,
    pub name: Name,
}

impl SourceType {
    pub fn as_struct(&self) -> Option<&SourceStruct> {
        if let Self::Struct(fields) = self { Some(fields) } else { None }
    }
}

/// `pointer` is `offset` bytes into a `pointee`.
///
/// Passes do not maintain hints. Only `Body::compact` reuses ids, and it renumbers the hints too. So a hint cannot come
/// to name another instruction, but its own may have left its block, or have become a handle. Readers skip those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hint {
    /// A parameter, or an instruction whose result is a pointer.
    pub pointer: InstId,
    pub offset: u64,
    pub pointee: SourceTypeId,
    pub source: HintSource,
    /// The access that has the TBAA tag. Debug info belongs to no instruction, so there this is `pointer` itself.
    pub cause: InstId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HintSource {
    Tbaa,
    DebugInfo,
}

impl Module {
    /// A type with this layout, for a value that is passed to a kernel. It has the members of `source`, as far as those are
    /// known and lie apart, and integers for the rest.
    pub fn value_type(&mut self, source: Option<SourceTypeId>, layout: Layout) -> TypeId {
        let mut members = Vec::new();
        let is_listed = source.and_then(|source| self.add_leaves(source, 0, 0, &mut members)).is_some();
        let ends = members.iter().map(|member| member.offset + self.types.size(member.ty));
        let starts = members.iter().skip(1).map(|member| member.offset).chain([layout.size]);
        if !is_listed || members.is_empty() || ends.zip(starts).any(|(end, start)| end > start) {
            let word = self.types.int(8 * layout.align.min(8) as u32);
            members = vec![Member { ty: self.types.array(word, layout.size / self.types.size(word)), offset: 0 }];
        }
        let name = source.and_then(|source| Some(self.source_types[source].as_struct()?.name.clone()));
        self.types.structure(StructType { name: name.filter(|it| !it.is_empty()), members, layout, block: false })
    }

    /// Adds the numbers, the arrays of numbers and the pointers in a type. `None` if some of its bytes have no one type.
    pub fn add_leaves(&mut self, ty: SourceTypeId, offset: u64, depth: u32, leaves: &mut Vec<Member>) -> Option<()> {
        const MOST_LEAVES: usize = 256;
        match self.source_types[ty].clone() {
            _ if leaves.len() > MOST_LEAVES || depth > limits::NESTING => return None,
            SourceType::Plain(ty) => leaves.push(Member { ty, offset }),
            SourceType::Pointer(_) => leaves.push(Member { ty: self.types.ptr(Space::GENERIC), offset }),
            SourceType::Array { element, stride, count } => {
                (0..count.min(MOST_LEAVES as u64 + 2))
                    .try_for_each(|index| self.add_leaves(element, offset + index * stride, depth + 1, leaves))?;
            }
            SourceType::Struct(fields) if fields.is_union || fields.size.is_none() => return None,
            SourceType::Struct(fields) => {
                fields
                    .members
                    .iter()
                    .try_for_each(|it| self.add_leaves(it.ty?, offset + it.offset, depth + 1, leaves))?;
            }
        }
        Some(())
    }
}

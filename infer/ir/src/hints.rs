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

//! What the input's metadata says about the structs that pointers lead to.
//!
//! An optimiser rewrites `&state->top` as `state + 16`, and the struct's type leaves the code. Its name often
//! survives in the alias metadata (TBAA) of the access, or in the debug info of a variable:
//!
//! ```text
//! %slot = getelementptr i8, ptr %state, i64 16
//! %top = load ptr, ptr %slot, !tbaa !1      ; `%slot` is 16 bytes into a `lua_State`
//! ```
//!
//! A hint is only evidence for choosing a type. It may be false, so nothing that must be sound may rest on one.

use cranelift_entity::entity_impl;

use crate::*;

/// A struct of the source program. `Module::struct_names` has its text, such as `lua_State` or `std::mutex`.
///
/// Equal text is always the same `StructName`, except that each anonymous struct has its own, whose text is empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StructName(u32);
entity_impl!(StructName, "struct_name");

/// After `indirections` loads through `pointer`, the address is `offset` bytes into a struct called `name`.
///
/// Passes do not maintain hints. An instruction's id is never reused, so a hint cannot come to name another
/// instruction, but its own may have left its block, or may have become a handle. Readers skip those hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StructHint {
    /// A parameter, or an instruction whose result is a pointer.
    pub pointer: InstId,
    pub indirections: u8,
    pub offset: u64,
    pub name: StructName,
    pub source: HintSource,
    /// The access that has the TBAA tag. Debug info belongs to no instruction, so there this is `pointer` itself.
    pub cause: InstId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HintSource {
    Tbaa,
    DebugInfo,
}

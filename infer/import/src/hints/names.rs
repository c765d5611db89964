//! The names of source structs, which TBAA and debug info must spell alike.

use rustc_hash::FxHashMap;
use spv_infer_ir::{Builder, InstId, Module, StructName, Value, demangled};

use crate::text;

/// How many nodes of a type are followed. Metadata may be cyclic, and no real type nests this deeply.
pub(super) const MAX_TYPE_DEPTH: usize = 64;

/// A struct that is reached from an address by some loads.
#[derive(Clone, Copy)]
pub(super) struct IndirectStruct {
    pub(super) indirections: u8,
    pub(super) name: StructName,
}

pub(super) struct NameTable {
    pub(super) by_text: FxHashMap<Box<str>, StructName>,
}

impl NameTable {
    /// The name that metadata spells so. An empty spelling is an anonymous struct, and gives a new name each time.
    pub(super) fn intern(&mut self, module: &mut Module, spelling: &[u8]) -> StructName {
        let plain = plain_name(spelling);
        if plain.is_empty() {
            return module.struct_names.push(plain);
        }
        *self.by_text.entry(plain).or_insert_with_key(|plain| module.struct_names.push(plain.clone()))
    }
}

/// The Itanium ABI's prefix for the name of a type, as in `_ZTSN2ns4NodeE`.
pub(super) const TYPE_NAME_PREFIX: &[u8] = b"_ZTS";

/// A type's name as its source spells it. Reports print it, so it has no control characters.
pub(super) fn plain_name(spelling: &[u8]) -> Box<str> {
    let written = text(spelling);
    if spelling.starts_with(TYPE_NAME_PREFIX)
        && let Some(readable) = demangled(&written)
        && let Some(name) = readable.strip_prefix("typeinfo name for ")
    {
        return name.into();
    }
    written.replace(char::is_control, "?").into()
}

/// The instruction that `value` is, if a hint can be about it. A constant's type is known from its global.
pub(super) fn hinted_pointer(b: &Builder, value: Value) -> Option<InstId> {
    value.as_inst().filter(|&id| b.types.is_pointer(b.body[id].ty))
}

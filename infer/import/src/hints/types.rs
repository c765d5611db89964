//! The table of source types. TBAA, debug info and mangled names all spell a struct alike, and so share its entry.

use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::text;

/// How many nodes of a type are followed. Metadata may be cyclic, and no real type nests this deeply.
pub(super) const MAX_TYPE_DEPTH: usize = 64;

/// The Itanium ABI's prefix for the name of a type, as in `_ZTSN2ns4NodeE`.
pub(super) const TYPE_NAME_PREFIX: &[u8] = b"_ZTS";

#[derive(Default)]
pub(super) struct TypeTable {
    structs: FxHashMap<Box<str>, SourceTypeId>,
    others: FxHashMap<SourceType, SourceTypeId>,
}

impl TypeTable {
    pub fn new(module: &Module) -> Self {
        let named = module.source_types.iter().filter_map(|(id, ty)| Some((ty.as_struct()?.name.clone(), id)));
        Self { structs: named.collect(), others: FxHashMap::default() }
    }

    /// The struct of this name. An empty name is an anonymous struct, and gives a new one each time.
    pub fn named(&mut self, module: &mut Module, name: &str) -> SourceTypeId {
        if let Some(&known) = self.structs.get(name).filter(|_| !name.is_empty()) {
            return known;
        }
        let id = new_struct(module, name);
        self.structs.insert(name.into(), id);
        id
    }

    pub fn intern(&mut self, module: &mut Module, ty: SourceType) -> SourceTypeId {
        *self.others.entry(ty).or_insert_with_key(|ty| module.source_types.push(ty.clone()))
    }

    pub fn behind_pointers(
        &mut self,
        module: &mut Module,
        ty: Option<SourceTypeId>,
        count: usize,
    ) -> Option<SourceTypeId> {
        (0..count).fold(ty, |pointee, _| Some(self.intern(module, SourceType::Pointer(pointee))))
    }

    /// One of C's arithmetic types, by the name that TBAA or a demangler gives it. `char` may stand for any bytes.
    pub fn number(&mut self, module: &mut Module, name: &str) -> Option<SourceTypeId> {
        let ty = match name.strip_prefix("unsigned ").unwrap_or(name) {
            "bool" | "_Bool" => TypeId::I8,
            "short" => TypeId::I16,
            "int" => TypeId::I32,
            "long" if module.triple.contains("windows") => TypeId::I32,
            "long" if module.has_flat_pointers => module.types.size_t(),
            "long" | "long long" => TypeId::I64,
            "float" => TypeId::F32,
            "double" => TypeId::F64,
            _ => return None,
        };
        Some(self.intern(module, SourceType::Plain(ty)))
    }
}

pub(super) fn new_struct(module: &mut Module, name: &str) -> SourceTypeId {
    module.source_types.push(SourceType::Struct(SourceStruct { name: name.into(), ..SourceStruct::default() }))
}

pub(super) fn struct_mut(module: &mut Module, id: SourceTypeId) -> &mut SourceStruct {
    let SourceType::Struct(fields) = &mut module.source_types[id] else { unreachable!("only a struct has a name") };
    fields
}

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

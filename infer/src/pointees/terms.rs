//! Turns the IR's types into the closed types of the unification table.
//!
//! Each pointer inside a type gets a variable for its pointee. A named struct has one set of those for the whole
//! module, as it has in C. Any other type gets new ones at each use, so two slices `{ ptr, i64 }` stay apart.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, HintSource, Module, StructName, Type, TypeId, Types};

use crate::first_member;
use crate::unify::{Closed, Hint, Label, Member, Open, Parts, Shape, Table, Var};

/// A type that would need more new variables than this is treated like a named struct, so a use costs a constant.
const LARGEST_FRESH_TYPE: u32 = 64;

/// What clang puts before the source name of a type.
const STRUCT_PREFIXES: [&str; 3] = ["struct.", "class.", "union."];

/// What the metadata of the whole module says about one struct.
#[derive(Clone, Copy, Default)]
struct HintedStruct {
    declared: Option<TypeId>,
    least_size: u32,
    is_in_debug_info: bool,
    var: PackedOption<Var>,
}

pub struct Terms {
    pub table: Table,
    /// The type that each `Label::Declared` stands for. Labels count up in order of first use, and not by the types'
    /// ids, since those follow the order of the input.
    labelled: Vec<TypeId>,
    labels: SecondaryMap<TypeId, Option<u32>>,
    shared: SecondaryMap<TypeId, PackedOption<Var>>,
    fresh_counts: SecondaryMap<TypeId, Option<u32>>,
    hinted: SecondaryMap<StructName, HintedStruct>,
    addresses: SecondaryMap<FuncId, PackedOption<Var>>,
}

impl Terms {
    pub fn new(module: &Module) -> Self {
        let mut terms = Self {
            table: Table::default(),
            labelled: Vec::new(),
            labels: SecondaryMap::new(),
            shared: SecondaryMap::new(),
            fresh_counts: SecondaryMap::new(),
            hinted: hinted_structs(module),
            addresses: SecondaryMap::new(),
        };
        // The greater label names a union, and these put a float before an integer.
        for scalar in 0..=TypeId::F64.index() {
            terms.label(TypeId::new(scalar));
        }
        terms
    }

    pub fn declared_type(&self, label: u32) -> TypeId {
        self.labelled[label as usize]
    }

    pub fn label(&mut self, ty: TypeId) -> u32 {
        *self.labels[ty].get_or_insert_with(|| {
            self.labelled.push(ty);
            self.labelled.len() as u32 - 1
        })
    }

    /// A variable that is bound to `ty`.
    pub fn of(&mut self, types: &Types, ty: TypeId) -> Var {
        if let Some(var) = self.shared[ty].expand() {
            return var;
        }
        let parts = self.parts(types, ty);
        let is_union = types.as_struct(ty).and_then(|it| it.name.as_deref()).is_some_and(|it| it.starts_with("union."));
        let closed = Closed {
            label: Label::Declared(self.label(ty)),
            size: types.size(ty),
            align: u32::try_from(types.align(ty)).unwrap_or(1 << 31),
            parts,
            is_raw: is_union || matches!(types[ty], Type::Array(TypeId::I8, _)),
        };
        let var = self.table.add(Shape::Closed(closed));
        if self.fresh_count(types, ty) == 0 {
            self.table.share(var);
            self.shared[ty] = var.into();
        }
        var
    }

    /// Whether every use of `ty` is the same class.
    pub fn is_shared(&mut self, types: &Types, ty: TypeId) -> bool {
        self.fresh_count(types, ty) == 0
    }

    fn parts(&mut self, types: &Types, ty: TypeId) -> Parts {
        if types.is_pointer(ty) {
            return Parts::Pointee(self.table.unbound());
        }
        if let Some(fields) = types.as_struct(ty) {
            // A row has one member at an offset. The empty ones go in first, so that any other replaces them.
            let mut members = fields.members.clone();
            members.sort_by_key(|member| types.size(member.ty) != 0);
            let row: Vec<_> =
                members.iter().map(|it| (it.offset as i64, Member::single(self.of(types, it.ty)))).collect();
            return Parts::Members(self.table.add_row(row));
        }
        match first_member(types, ty) {
            Some((_, lane)) if types.is_vector(ty) => Parts::Lanes(self.of(types, lane)),
            Some((_, element)) => Parts::Elements(self.of(types, element)),
            None => Parts::Scalar,
        }
    }

    /// How much a use of `ty` adds to the table, which is nothing if all uses share one class.
    fn fresh_count(&mut self, types: &Types, ty: TypeId) -> u32 {
        if !types.has_pointers(ty) {
            return 0;
        }
        if let Some(count) = self.fresh_counts[ty] {
            return count;
        }
        let count = match &types[ty] {
            Type::Struct(fields) if fields.name.is_some() => 0,
            Type::Struct(fields) => fields.members.iter().map(|member| 1 + self.fresh_count(types, member.ty)).sum(),
            Type::Array(inner, _) | Type::SpecArray(inner, _) | Type::Vector(inner, _) => {
                let inner = self.fresh_count(types, *inner);
                if inner == 0 { 0 } else { inner + 1 }
            }
            _ => 1,
        };
        let count = if count > LARGEST_FRESH_TYPE { 0 } else { count };
        self.fresh_counts[ty] = Some(count);
        count
    }

    /// What a function's address points to. It stays unbound, and only shows which pointers may hold that address.
    pub fn of_address(&mut self, function: FuncId) -> Var {
        if let Some(var) = self.known_address(function) {
            return var;
        }
        let var = self.table.unbound();
        self.table.share(var);
        self.addresses[function] = var.into();
        var
    }

    /// `None` if nothing has taken the function's address.
    pub fn known_address(&self, function: FuncId) -> Option<Var> {
        self.addresses[function].expand()
    }

    /// The one class of a struct that metadata names: the module's type of that name, or else an open row.
    pub fn of_hint(&mut self, module: &Module, name: StructName) -> Var {
        let hinted = self.hinted[name];
        if let Some(var) = hinted.var.expand() {
            return var;
        }
        let var = match hinted.declared {
            Some(ty) => self.of(&module.types, ty),
            None => {
                // TBAA and the IR spell a plain C name alike, so such a struct is surely none of the declared ones.
                let text = &module.struct_names[name];
                let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
                let may_be_declared = hinted.is_in_debug_info || !is_plain;
                let hint = Hint { name: name.as_u32(), least_size: hinted.least_size, may_be_declared };
                self.table.add(Shape::Open(Open { hint: Some(hint), ..Open::default() }))
            }
        };
        self.table.share(var);
        self.hinted[name].var = var.into();
        var
    }
}

fn hinted_structs(module: &Module) -> SecondaryMap<StructName, HintedStruct> {
    let mut structs = SecondaryMap::<StructName, HintedStruct>::new();
    if module.struct_names.is_empty() {
        return structs;
    }
    let mut declared = FxHashMap::default();
    for (ty, _) in module.types.iter() {
        if let Some(name) = module.types.as_struct(ty).and_then(|fields| fields.name.as_deref()) {
            let source_name = STRUCT_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
            // Legalisation adds a copy of a struct whose members it changes, and the code then uses that later one.
            declared.insert(source_name.unwrap_or(name), ty);
        }
    }
    for (name, text) in &module.struct_names {
        structs[name].declared = declared.get(&**text).copied().filter(|&ty| module.types.size(ty) != 0);
    }
    for (_, body) in module.bodies() {
        for hint in &body.struct_hints {
            let known = &mut structs[hint.name];
            known.least_size = known.least_size.max(hint.offset.min(1 << 30) as u32 + 1);
            known.is_in_debug_info |= hint.source == HintSource::DebugInfo;
        }
    }
    structs
}

/// Whether the solver is to choose a global's element type.
pub fn is_untyped(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(TypeId::VOID, _) | Type::SpecArray(TypeId::VOID, _))
}

/// Whether a type is only a number of bytes. Rust and Zig declare most of their memory so, whatever it holds.
pub fn is_mere_bytes(types: &Types, ty: TypeId) -> bool {
    fn has_only_bytes(types: &Types, ty: TypeId) -> bool {
        match &types[ty] {
            Type::Array(element, _) => has_only_bytes(types, *element),
            Type::Struct(fields) => {
                fields.name.is_none() && fields.members.iter().all(|it| has_only_bytes(types, it.ty))
            }
            _ => ty == TypeId::I8,
        }
    }
    types.size(ty) > 1 && has_only_bytes(types, ty)
}

/// Whether a global's type only lays out its initialiser, with padding and numbers as bytes. clang and rustc make such
/// a type where the source has a named struct, and the code then uses the global as that.
pub fn is_initialiser_layout(types: &Types, ty: TypeId) -> bool {
    let is_bytes = |member: &spv_infer_ir::Member| matches!(types[member.ty], Type::Array(TypeId::I8, _));
    let has_bytes =
        types.as_struct(ty).is_some_and(|fields| fields.name.is_none() && fields.members.iter().any(is_bytes));
    is_mere_bytes(types, ty) || has_bytes && types.has_pointers(ty)
}

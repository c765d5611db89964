//! Turns the IR's types into the closed types of the unification table.
//!
//! Each pointer inside a type gets a variable for its pointee, and each use of the type gets new ones: a type is a scheme
//! too. So two slices `{ ptr, i64 }` stay apart, and so do two structs of one shape that LLVM's linker has merged.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use spv_infer_ir::{FuncId, SourceTypeId, Type, TypeId, Types};

use crate::first_member;
use crate::unify::{Closed, Evidence, Hint, Label, Member, Naming, Open, Parts, Shape, Table, Var};

/// All uses of a type that would need more new variables than this share one class, so that a use costs a constant.
const LARGEST_FRESH_TYPE: u32 = 32;

/// What a hint's number stands for.
#[derive(Clone, Copy)]
pub enum HintedStruct {
    Source(SourceTypeId),
    Declared(TypeId),
}

#[derive(Default)]
pub struct Terms {
    pub table: Table,
    /// Whether a union's members are those that its uses show, and not those that the IR declares.
    looks_inside_unions: bool,
    has_rust_enums: bool,
    /// The type that each `Label::Declared` stands for. Labels count up in order of first use, and not by the types'
    /// ids, since those follow the order of the input.
    labelled: Vec<TypeId>,
    labels: SecondaryMap<TypeId, Option<u32>>,
    shared: SecondaryMap<TypeId, PackedOption<Var>>,
    described: EntitySet<TypeId>,
    fresh_counts: SecondaryMap<TypeId, Option<u32>>,
    has_rows: SecondaryMap<TypeId, Option<bool>>,
    /// How many types were too large for each use to have its own pointees.
    pub shared_structs: usize,
    pub hinted: Vec<HintedStruct>,
    addresses: SecondaryMap<FuncId, PackedOption<Var>>,
}

impl Terms {
    pub fn new(looks_inside_unions: bool, has_rust_enums: bool) -> Self {
        let mut terms = Self { looks_inside_unions, has_rust_enums, ..Self::default() };
        // The greater label names a union, and these put a float before an integer.
        for scalar in 0..=TypeId::F64.index() {
            terms.label(TypeId::new(scalar));
        }
        terms
    }

    pub fn declared_type(&self, label: u32) -> TypeId {
        self.labelled[label as usize]
    }

    pub fn declared_types(&self) -> impl Iterator<Item = TypeId> {
        self.labelled.iter().copied()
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
        let is_union = types.as_struct(ty).and_then(|it| it.name.as_deref()).is_some_and(|it| it.starts_with("union."));
        let var = if self.hides_members(types, ty) && self.looks_inside_unions {
            self.of_union(types, ty)
        } else {
            let label = Label::Declared(self.label(ty));
            let align = u32::try_from(types.align(ty)).unwrap_or(1 << 31);
            let plain = Closed::new(label, types.size(ty), align, self.parts(types, ty));
            let padding = if self.looks_inside_unions { types.size(ty) - self.data_size(types, ty) } else { 0 };
            let is_raw = is_union || matches!(types[ty], Type::Array(TypeId::I8, _));
            let is_instance = self.fresh_count(types, ty) != 0;
            self.table.add(Shape::Closed(Closed {
                padding: padding.try_into().unwrap_or(0),
                is_raw,
                is_instance,
                ..plain
            }))
        };
        if self.fresh_count(types, ty) == 0 {
            self.table.share(var);
            self.shared[ty] = var.into();
        }
        var
    }

    /// An open row of the union's size, which starts with the members that are not mere filling.
    fn of_union(&mut self, types: &Types, ty: TypeId) -> Var {
        let hint = Hint { name: self.name(HintedStruct::Declared(ty)), is_complete: false, naming: Naming::Declared };
        let var = self.table.add(Shape::Open(Open {
            size: types.size(ty) as u32,
            hint: Some(hint),
            is_union: true,
            ..Open::default()
        }));
        for member in types.members(ty).filter(|it| !is_filling(types, it.ty) && types.size(it.ty) != 0) {
            let inner = self.of(types, member.ty);
            let _ = self.table.select(var, member.offset as i64, Member::new(inner, Evidence::DECLARED));
        }
        var
    }

    /// From now on this row stands for the type, whose members debug info lists.
    pub fn describe(&mut self, ty: TypeId, row: Var) {
        self.described.insert(ty);
        self.shared[ty] = row.into();
        self.fresh_counts[ty] = Some(0);
        self.has_rows[ty] = Some(true);
    }

    pub fn is_described(&self, ty: TypeId) -> bool {
        self.described.contains(ty)
    }

    pub fn name(&mut self, hinted: HintedStruct) -> u32 {
        self.hinted.push(hinted);
        self.hinted.len() as u32 - 1
    }

    /// So many bytes, of which nothing else is known yet.
    pub fn of_size(&mut self, size: u64) -> Var {
        self.table.add(Shape::Open(Open { size: size.try_into().unwrap_or(0), ..Open::default() }))
    }

    /// Whether a type holds one whose members are not those that the IR declares.
    pub fn has_rows(&mut self, types: &Types, ty: TypeId) -> bool {
        if !self.looks_inside_unions || !types.is_aggregate(ty) {
            return false;
        }
        if let Some(known) = self.has_rows[ty] {
            return known;
        }
        let distinct = if types.as_struct(ty).is_some() { usize::MAX } else { 1 };
        let has =
            self.hides_members(types, ty) || types.members(ty).take(distinct).any(|it| self.has_rows(types, it.ty));
        self.has_rows[ty] = Some(has);
        has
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
            let row = members
                .iter()
                .map(|it| (it.offset as i64, Member::new(self.of(types, it.ty), Evidence::DECLARED)))
                .collect();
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
            Type::Struct(_) if self.looks_inside_unions && self.hides_members(types, ty) => 0,
            Type::Struct(fields) => fields.members.iter().map(|member| 1 + self.fresh_count(types, member.ty)).sum(),
            Type::Array(inner, _) | Type::SpecArray(inner, _) | Type::Vector(inner, _) => {
                let inner = self.fresh_count(types, *inner);
                if inner == 0 { 0 } else { inner + 1 }
            }
            _ => 1,
        };
        self.shared_structs += usize::from(count > LARGEST_FRESH_TYPE);
        let count = if count > LARGEST_FRESH_TYPE { 0 } else { count };
        self.fresh_counts[ty] = Some(count);
        count
    }

    /// Whether a struct's declaration hides what it holds. clang declares one variant of a union. rustc declares an enum's
    /// tag, and fills the rest with an array of integers.
    fn hides_members(&self, types: &Types, ty: TypeId) -> bool {
        let Some((fields, name)) = types.as_struct(ty).and_then(|it| Some((it, it.name.as_deref()?))) else {
            return false;
        };
        // A shorter array of bytes is padding.
        let fills = |ty| is_filling(types, ty) && (types.size(ty) >= 7 || types.align(ty) > 1);
        let is_clangs = name.starts_with("struct.") || name.starts_with("class.");
        let has_size = (1..=u32::MAX.into()).contains(&fields.layout.size);
        if name.starts_with("union.") {
            return has_size && has_gaps(types, ty);
        }
        has_size && self.has_rust_enums && !is_clangs && fields.members.iter().any(|it| fills(it.ty))
    }

    /// A type's size, less the padding at its end.
    fn data_size(&self, types: &Types, ty: TypeId) -> u64 {
        let Some(fields) = types.as_struct(ty).filter(|_| !self.hides_members(types, ty)) else {
            return types.size(ty);
        };
        // A class whose padding may be reused is a packed struct, with that padding spelled out.
        let is_packed = fields.members.iter().any(|it| types.align(it.ty) > fields.layout.align);
        match fields.members.last() {
            Some(last) if is_packed && matches!(types[last.ty], Type::Array(TypeId::I8, ..8)) => last.offset,
            Some(last) if types.size(last.ty) != 0 => last.offset + self.data_size(types, last.ty),
            _ => types.size(ty),
        }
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

    /// Each function whose address is taken.
    pub fn addresses(&self) -> impl Iterator<Item = (FuncId, Var)> {
        self.addresses.iter().filter_map(|(function, var)| Some((function, var.expand()?)))
    }

    /// `None` if nothing has taken the function's address.
    pub fn known_address(&self, function: FuncId) -> Option<Var> {
        self.addresses[function].expand()
    }
}

/// Whether some of a type's bytes are padding, or only bytes.
fn has_gaps(types: &Types, ty: TypeId) -> bool {
    match &types[ty] {
        Type::Array(element, _) => *element == TypeId::I8 || has_gaps(types, *element),
        Type::Struct(fields) => {
            let covered: u64 = fields.members.iter().map(|it| types.size(it.ty)).sum();
            covered < fields.layout.size || fields.members.iter().any(|it| has_gaps(types, it.ty))
        }
        _ => false,
    }
}

fn is_filling(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(element, _) if matches!(types[element], Type::Int(_)))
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

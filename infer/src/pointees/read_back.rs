//! Reads the closed classes back as types of the IR.
//!
//! Each class has an *erased* type, whose pointers are opaque, and a *typed* one, whose pointers have their pointees.
//! Classes that point to each other form a strongly connected component, and become recursive structs.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::{Components, Layout, Member, Module, SourceTypeId, StructType, Type, TypeId, Types};

use super::facts::{MemberFacts, StructFacts};
use super::terms::{HintedStruct, Terms};
use crate::adjacency::Adjacency;
use crate::unify::{Closed, Label, Parts, RowId, Shape, Var};

pub struct Reader<'a> {
    module: &'a mut Module,
    terms: &'a mut Terms,
    /// The type of a class of which nothing is known.
    fallback: TypeId,
    /// Whether two structs that were built alike stay two types.
    keeps_classes_apart: bool,
    erased: SecondaryMap<Var, PackedOption<TypeId>>,
    typed: SecondaryMap<Var, PackedOption<TypeId>>,
    anonymous_structs: u32,
    /// The classes of the structs that were built with no hint, in canonical order.
    built_structs: Vec<Var>,
    recursive_structs: Vec<TypeId>,
    /// The erased form of each typed type that differs from it.
    pub erased_forms: FxHashMap<TypeId, TypeId>,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a mut Module, terms: &'a mut Terms, fallback: TypeId, keeps_classes_apart: bool) -> Self {
        let (erased, typed, anonymous_structs, built_structs, recursive_structs, erased_forms) = Default::default();
        Self {
            module,
            terms,
            fallback,
            keeps_classes_apart,
            erased,
            typed,
            anonymous_structs,
            built_structs,
            recursive_structs,
            erased_forms,
        }
    }

    pub fn class(&mut self, var: Var) -> Var {
        self.terms.table.find(var)
    }

    pub fn is_fallback(&mut self, var: Var) -> bool {
        !matches!(self.terms.table.shape(var), Shape::Closed(closed) if closed.label != Label::Fallback)
    }

    /// This recurses only into members, whose nesting is limited.
    pub fn erased(&mut self, var: Var) -> TypeId {
        let class = self.class(var);
        if let Some(ty) = self.erased[class].expand() {
            return ty;
        }
        let ty = match self.terms.table.shape(class) {
            Shape::Open(_) => self.fallback,
            Shape::Closed(closed) => match closed.label {
                Label::Declared(label) => self.terms.declared_type(label),
                Label::Fallback if self.module.types.size(self.fallback) == 1 => self.fallback,
                Label::Fallback => TypeId::I8,
                Label::Built(hint) => match hint.map(|name| self.terms.hinted[name as usize]) {
                    Some(HintedStruct::Declared(union)) => union,
                    Some(HintedStruct::Source(id)) => {
                        let name = self.struct_name(id);
                        self.built(class, closed, Some(name))
                    }
                    None => self.built(class, closed, None),
                },
            },
        };
        self.erased[class] = ty.into();
        ty
    }

    fn built(&mut self, class: Var, closed: Closed, name: Option<Box<str>>) -> TypeId {
        match closed.parts {
            Parts::Elements(element) => {
                let element = self.erased(element);
                self.module.types.array(element, closed.size / self.module.types.size(element))
            }
            Parts::Members(row) => {
                let fields = self.fields(closed, row, name, Self::erased);
                if fields.name.is_none() {
                    self.built_structs.push(class);
                }
                self.add_type(Type::Struct(Box::new(fields)), closed)
            }
            Parts::Scalar | Parts::Pointee(_) | Parts::Lanes(_) => unreachable!("only structs and arrays are built"),
        }
    }

    fn fields(
        &mut self,
        closed: Closed,
        row: RowId,
        name: Option<Box<str>>,
        form: fn(&mut Self, Var) -> TypeId,
    ) -> StructType {
        let row = self.terms.table.row(row).clone();
        let members = row.iter().map(|(at, it)| Member { ty: form(self, it.var), offset: at as u64 }).collect();
        StructType { name, members, layout: Layout { size: closed.size, align: closed.align.into() }, block: false }
    }

    fn add_type(&mut self, ty: Type, closed: Closed) -> TypeId {
        let types = &mut self.module.types;
        if !self.keeps_classes_apart || !matches!((closed.label, closed.parts), (Label::Built(_), Parts::Members(_))) {
            return types.intern(ty);
        }
        let distinct = types.reserve(TypeId::VOID);
        types.define(distinct, ty);
        distinct
    }

    fn struct_name(&mut self, id: SourceTypeId) -> Box<str> {
        let name = &self.module.source_types[id].as_struct().expect("only a struct is hinted").name;
        if name.is_empty() {
            self.anonymous_structs += 1;
            return format!("anon.{}", self.anonymous_structs).into();
        }
        format!("struct.{name}").into()
    }

    /// The facts of each struct. A declared one has those of all its uses.
    pub fn struct_facts(&mut self) -> FxHashMap<TypeId, StructFacts> {
        let mut structs = FxHashMap::<TypeId, StructFacts>::default();
        for var in self.terms.table.roots() {
            let class = self.terms.table.class(var);
            let Shape::Closed(closed @ Closed { parts: Parts::Members(row), .. }) = class.shape else { continue };
            let facts = structs.entry(self.typed(var)).or_default();
            facts.is_union |= closed.is_raw;
            facts.is_guessed |= class.is_guessed && matches!(closed.label, Label::Built(None));
            facts.may_be_larger |= !closed.is_exact;
            for (offset, member) in self.terms.table.row(row).iter() {
                let known = facts.members.entry(offset as u64).or_default();
                *known = MemberFacts { evidence: known.evidence | member.evidence, name: known.name.or(member.name) };
            }
        }
        structs
    }

    pub fn unnamed_structs(&mut self) -> Vec<TypeId> {
        let built = std::mem::take(&mut self.built_structs);
        let mut structs: Vec<TypeId> = built.into_iter().map(|class| self.typed(class)).collect();
        let types = &self.module.types;
        structs.extend(
            self.recursive_structs.iter().filter(|&&ty| types.as_struct(ty).is_some_and(|it| it.name.is_none())),
        );
        structs
    }

    /// This is the erased form until `type_pointers` has run.
    pub fn typed(&mut self, var: Var) -> TypeId {
        let class = self.class(var);
        self.typed[class].expand().unwrap_or_else(|| self.erased(class))
    }

    /// Gives each class that holds pointers its typed form, after those that it points to.
    pub fn type_pointers(&mut self) {
        // The classes are numbered afresh, since most hold no pointer and so need no place in the graph.
        let mut classes = Vec::new();
        let mut numbers = SecondaryMap::<Var, PackedOption<Var>>::new();
        for var in self.terms.table.roots() {
            let erased = self.erased(var);
            if self.module.types.has_pointers(erased) || self.terms.has_rows(&self.module.types, erased) {
                numbers[var] = Var::new(classes.len()).into();
                classes.push(var);
            }
        }
        let mut edges = Vec::new();
        for (number, &class) in classes.iter().enumerate() {
            let shape = self.terms.table.shape(class);
            for part in self.terms.table.parts(shape) {
                edges.extend(numbers[self.class(part)].map(|part| (Var::new(number), part)));
            }
        }
        let parts = Adjacency::new(classes.len(), edges.into_iter());
        for component in Components::new(classes.len(), |number| parts.of(number).iter().copied()).iter() {
            match *component {
                [only] if !parts.of(only).contains(&only) => self.type_plain(classes[only.index()]),
                _ => self.type_cycle(&component.iter().map(|number| classes[number.index()]).collect::<Vec<_>>()),
            }
        }
    }

    fn closed(&mut self, class: Var) -> Closed {
        let Shape::Closed(closed) = self.terms.table.shape(class) else { unreachable!("an open class has no pointer") };
        closed
    }

    fn set_typed(&mut self, class: Var, ty: TypeId) {
        self.typed[class] = ty.into();
        let erased = self.erased(class);
        self.erased_forms.insert(ty, erased);
    }

    /// Types a class whose parts are typed.
    fn type_plain(&mut self, class: Var) {
        let ty = self.with_typed_parts(class);
        let closed = self.closed(class);
        let ty = self.add_type(ty, closed);
        self.set_typed(class, ty);
    }

    fn with_typed_parts(&mut self, class: Var) -> Type {
        let erased = self.erased(class);
        match (self.module.types[erased].clone(), self.closed(class).parts) {
            (Type::Ptr(space), Parts::Pointee(pointee)) => {
                // SPIR-V can close a cycle only with a pointer straight to a struct, and not to an array of them.
                let pointee = self.typed(pointee);
                let mut element = pointee;
                while let Type::Array(inner, _) = self.module.types[element] {
                    element = inner;
                }
                let types = &self.module.types;
                let may_recur = types.as_struct(element).is_some() && types.has_pointers(element);
                Type::TypedPtr(space, if may_recur { element } else { pointee })
            }
            (Type::Array(_, count), Parts::Elements(element)) => Type::Array(self.typed(element), count),
            (Type::SpecArray(_, count), Parts::Elements(element)) => Type::SpecArray(self.typed(element), count),
            (Type::Vector(_, count), Parts::Lanes(lane)) => Type::Vector(self.typed(lane), count),
            // A union's members are those that were found, and not those that were declared.
            (Type::Struct(fields), Parts::Members(row)) if matches!(self.closed(class).label, Label::Built(_)) => {
                let closed = self.closed(class);
                Type::Struct(Box::new(StructType {
                    layout: fields.layout,
                    ..self.fields(closed, row, fields.name, Self::typed)
                }))
            }
            (Type::Struct(mut fields), Parts::Members(row)) => {
                if let Some(name) = self.closed(class).hint.filter(|_| self.keeps_classes_apart)
                    && let HintedStruct::Source(id) = self.terms.hinted[name as usize]
                    && self.module.source_types[id].as_struct().is_some_and(|it| !it.name.is_empty())
                {
                    fields.name = Some(self.struct_name(id));
                }
                for member in &mut fields.members {
                    let var =
                        self.terms.table.row(row).get(member.offset as i64).expect("each offset has a member").var;
                    // An empty member that shares its offset with another is not in the row.
                    let is_in_row = self.erased(var) == member.ty;
                    member.ty = if is_in_row { self.typed(var) } else { self.with_fallbacks(member.ty) };
                }
                Type::Struct(fields)
            }
            _ => {
                let ty = self.with_fallbacks(erased);
                self.module.types[ty].clone()
            }
        }
    }

    fn with_fallbacks(&mut self, erased: TypeId) -> TypeId {
        let ty = with_fallback_pointees(&mut self.module.types, erased);
        self.erased_forms.insert(ty, erased);
        ty
    }

    /// Ties the knot: each struct gets its id first, and its members once the pointers to it exist.
    fn type_cycle(&mut self, classes: &[Var]) {
        let mut structs = Vec::new();
        for &class in classes {
            if matches!(self.closed(class).parts, Parts::Members(_)) {
                let erased = self.erased(class);
                let reserved = self.module.types.reserve(erased);
                self.set_typed(class, reserved);
                structs.push((class, reserved));
                self.recursive_structs.push(reserved);
            }
        }
        if structs.is_empty() {
            return self.type_pointer_cycle(classes);
        }
        for &class in classes {
            self.type_chain(class);
        }
        for (class, reserved) in structs {
            let ty = self.with_typed_parts(class);
            self.module.types.define(reserved, ty);
        }
    }

    /// Only a struct can be recursive. So in a cycle that has none, one pointer points to a struct around its pointee.
    fn type_pointer_cycle(&mut self, classes: &[Var]) {
        let link = classes.iter().find_map(|&class| match self.closed(class).parts {
            Parts::Pointee(pointee) => Some((class, pointee)),
            _ => None,
        });
        let (pointer, pointee) = link.expect("a type can contain itself only behind a pointer");
        let erased_pointer = self.erased(pointer);
        let erased_pointee = self.erased(pointee);
        let types = &mut self.module.types;
        let erased_wrapper = types.tuple(&[erased_pointee]);
        let wrapper = types.reserve(erased_wrapper);
        let ty = types.typed_ptr(types.space(erased_pointer).expect("the class is a pointer"), wrapper);
        self.set_typed(pointer, ty);
        self.type_chain(pointee);
        let mut fields = self.module.types.as_struct(erased_wrapper).expect("a tuple is a struct").clone();
        fields.members[0].ty = self.typed(pointee);
        self.module.types.define(wrapper, Type::Struct(Box::new(fields)));
        self.erased_forms.insert(wrapper, erased_wrapper);
        self.recursive_structs.push(wrapper);
    }

    /// Types the pointers and arrays that lead from `start` to a class that is typed, from the far end back.
    fn type_chain(&mut self, start: Var) {
        let mut chain = Vec::new();
        let mut class = self.class(start);
        while self.typed[class].is_none() {
            chain.push(class);
            let (Parts::Pointee(next) | Parts::Elements(next) | Parts::Lanes(next)) = self.closed(class).parts else {
                unreachable!("the structs of a cycle are typed first")
            };
            class = self.class(next);
        }
        for class in chain.into_iter().rev() {
            self.type_plain(class);
        }
    }
}

/// Types the pointers of a constant, such as null, which flows to no use that needs a pointee.
pub fn with_fallback_pointees(types: &mut Types, ty: TypeId) -> TypeId {
    match types[ty] {
        Type::Ptr(space) => types.typed_ptr(space, TypeId::I8),
        _ if types.has_opaque_pointers(ty) => types.map_members(ty, |types, it| with_fallback_pointees(types, it.ty)),
        _ => ty,
    }
}

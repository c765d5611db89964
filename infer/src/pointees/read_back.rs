//! Reads the closed classes back as types of the IR.
//!
//! Each class has an *erased* type, whose pointers are opaque, and a *typed* one, whose pointers have their pointees.
//! Classes that point to each other form a strongly connected component, and become recursive structs.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_ir::{Components, Layout, Member, Module, StructName, StructType, Type, TypeId, Types};

use super::terms::Terms;
use crate::adjacency::Adjacency;
use crate::unify::{Closed, Label, Parts, Shape, Var};

pub struct Reader<'a> {
    module: &'a mut Module,
    terms: &'a mut Terms,
    /// The type of a class of which nothing is known.
    fallback: TypeId,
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
    pub fn new(module: &'a mut Module, terms: &'a mut Terms, fallback: TypeId) -> Self {
        let (erased, typed, anonymous_structs, built_structs, recursive_structs, erased_forms) = Default::default();
        Self {
            module,
            terms,
            fallback,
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
                Label::Fallback => TypeId::I8,
                Label::Built(hint) => self.built(class, closed, hint.map(StructName::from_u32)),
            },
        };
        self.erased[class] = ty.into();
        ty
    }

    fn built(&mut self, class: Var, closed: Closed, hint: Option<StructName>) -> TypeId {
        match closed.parts {
            Parts::Elements(element) => {
                let element = self.erased(element);
                self.module.types.array(element, closed.size / self.module.types.size(element))
            }
            Parts::Members(row) => {
                let row = self.terms.table.row(row).clone();
                let members =
                    row.into_iter().map(|(at, it)| Member { ty: self.erased(it.var), offset: at as u64 }).collect();
                let layout = Layout { size: closed.size, align: closed.align.into() };
                let name = hint.map(|name| self.struct_name(name));
                if name.is_none() {
                    self.built_structs.push(class);
                }
                self.module.types.structure(StructType { name, members, layout, block: false })
            }
            Parts::Scalar | Parts::Pointee(_) | Parts::Lanes(_) => unreachable!("only structs and arrays are built"),
        }
    }

    fn struct_name(&mut self, name: StructName) -> Box<str> {
        if self.module.struct_names[name].is_empty() {
            self.anonymous_structs += 1;
            return format!("anon.{}", self.anonymous_structs).into();
        }
        format!("struct.{}", self.module.struct_names[name]).into()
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
        for var in self.terms.table.vars() {
            if self.class(var) == var {
                let erased = self.erased(var);
                if self.module.types.has_pointers(erased) {
                    numbers[var] = Var::new(classes.len()).into();
                    classes.push(var);
                }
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
        let ty = self.module.types.intern(ty);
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
            (Type::Struct(mut fields), Parts::Members(row)) => {
                for member in &mut fields.members {
                    let var = self.terms.table.row(row)[&(member.offset as i64)].var;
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

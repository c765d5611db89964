//! Hindley-Milner type inference for pointees. `unify` is its core, and this module applies that to the IR.
//!
//! | Step | Order | In |
//! |---|---|---|
//! | generate a function's constraints, apply them, and generalise its signature | callees first | `generate`, `schedule` |
//! | copy the functions that are used at several types | callers first | `instances` |
//! | type what a callback leaves unused | | `callbacks` |
//! | close the rows that are still open, and read the types back | | `unify::close`, `read_back` |
//!
//! The answers need only be good, and never sound: a use that does not fit its pointer's type gets a cast.

mod callbacks;
pub(crate) mod constraints;
mod generate;
mod instances;
mod order;
mod read_back;
mod schedule;
mod terms;

use constraints::{Constraints, Node, Subject};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use generate::{Calls, Generator, Signatures, Vars};
use order::SolveOrder;
use read_back::Reader;
pub use read_back::with_fallback_pointees;
use rustc_hash::FxHashMap;
use spv_infer_ir::{FuncId, GlobalId, Module, TypeId, Value};
pub(crate) use terms::is_mere_bytes;
pub use terms::is_untyped;
use terms::{Terms, is_initialiser_layout};

use crate::unify::{Closed, Gaps, Parts, Shape, Strength, Var};
use crate::{Addressing, Site};

/// What the answers are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// A pointee for every pointer, even those in memory, as physical addressing needs.
    TypedPointers,
    /// What each object holds, as logical addressing needs. Pointers in memory stay opaque, and an object that is
    /// declared as mere bytes gets the type of its contents.
    Storage,
    /// Like `TypedPointers`, and the functions' schemes are kept.
    Report(Addressing),
}

/// A function, or one of its copies.
#[derive(Clone, Default)]
struct Instance {
    /// The function whose constraints it has.
    source: PackedOption<FuncId>,
    vars: Vars,
}

/// The signature of a polymorphic function, in which each variable is a type that has a letter for its name.
pub(crate) struct SignatureScheme {
    pub letters: Vec<String>,
    /// A variable for each parameter that has pointers, and then for the result if it has.
    pub signature: Vec<Var>,
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub ty: TypeId,
    /// Two nodes with the same class were unified.
    pub class: Var,
    pub is_fallback: bool,
}

struct Solver {
    goal: Goal,
    terms: Terms,
    globals: SecondaryMap<GlobalId, PackedOption<Var>>,
    constraints: SecondaryMap<FuncId, Constraints>,
    instances: SecondaryMap<FuncId, Instance>,
    schemes: FxHashMap<FuncId, SignatureScheme>,
}

/// A pointee for each pointer of a module.
pub struct Pointees {
    globals: SecondaryMap<GlobalId, PackedOption<Var>>,
    constraints: SecondaryMap<FuncId, Constraints>,
    instances: SecondaryMap<FuncId, Instance>,
    pub(crate) schemes: FxHashMap<FuncId, SignatureScheme>,
    answers: PrimaryMap<Var, Answer>,
    erased_forms: FxHashMap<TypeId, TypeId>,
    unnamed_structs: Vec<TypeId>,
}

impl Pointees {
    /// Adds to the module the types of the answers, and the instances of its polymorphic functions.
    pub fn solve(module: &mut Module, goal: Goal) -> Self {
        let order = SolveOrder::new(module, &module.call_graph());
        let (globals, constraints, instances, schemes) = Default::default();
        let mut solver = Solver { goal, terms: Terms::new(module), globals, constraints, instances, schemes };
        solver.solve_globals(module, &order);
        let mut signatures = Signatures::default();
        // These are called before they are solved. Their own evidence must not come after that of their callers.
        for &function in &order.cycle_heads {
            let generator = Generator::new(module, &mut solver.terms, &solver.globals);
            let (mut constraints, vars) = generator.function(function, &order, &mut signatures, Calls::Ignored);
            schedule::apply(&mut solver.terms.table, &mut constraints, &vars);
        }
        for &function in &order.functions {
            solver.solve_function(module, function, &order, &mut signatures);
        }
        // A member that has grown over its neighbours joins their pointees, which may decide an instance.
        solver.terms.table.nest_overlaps();
        solver.monomorphise(module, &order.functions);
        solver.type_callbacks(module, &order.functions);
        if goal != Goal::Storage {
            solver.restore_byte_objects(module);
        }
        solver.terms.table.close_rows(if goal == Goal::Storage { Gaps::Padding } else { Gaps::Filled });
        solver.read_back(module)
    }

    /// What a pointer points to. For an aggregate that holds pointers, its own type with those typed.
    #[inline]
    pub fn of_value(&self, site: Site) -> Option<TypeId> {
        Some(self.answer_for(site)?.ty)
    }

    pub fn of_param(&self, function: FuncId, position: usize) -> Option<TypeId> {
        Some(self.answer(function, self.constraints(function)?.params[position]?).ty)
    }

    pub fn of_result(&self, function: FuncId) -> Option<TypeId> {
        Some(self.answer(function, self.constraints(function)?.result?).ty)
    }

    pub fn of_global(&self, global: GlobalId) -> TypeId {
        self.answer_for_global(global).ty
    }

    /// What an operand points to, unless that is a fallback.
    pub(crate) fn known_pointee(&self, module: &Module, function: FuncId, pointer: Value) -> Option<TypeId> {
        let answer = self.answer_for_operand(module, function, pointer)?;
        if answer.is_fallback { None } else { Some(answer.ty) }
    }

    /// A pointee, with the pointers inside it opaque again.
    pub fn erased(&self, ty: TypeId) -> TypeId {
        self.erased_forms.get(&ty).copied().unwrap_or(ty)
    }

    /// `None` for a function that was removed, or added after the solve.
    #[inline]
    pub(crate) fn constraints(&self, function: FuncId) -> Option<&Constraints> {
        Some(&self.constraints[self.instances[function].source.expand()?])
    }

    /// The function that this one was copied from for its types, or else itself.
    pub(crate) fn source(&self, function: FuncId) -> FuncId {
        self.instances[function].source.expand().unwrap_or(function)
    }

    #[inline]
    pub(crate) fn answer(&self, function: FuncId, node: Node) -> Answer {
        self.answers[self.instances[function].vars[node]]
    }

    #[inline]
    pub(crate) fn answer_for(&self, (function, inst): Site) -> Option<Answer> {
        Some(self.answer(function, self.constraints(function)?.node_of(inst)?))
    }

    pub(crate) fn answer_for_global(&self, global: GlobalId) -> Answer {
        self.answers[self.globals[global].expect("every global has a variable")]
    }

    pub(crate) fn answer_for_operand(&self, module: &Module, function: FuncId, value: Value) -> Option<Answer> {
        match value.as_inst() {
            Some(inst) => self.answer_for((function, inst)),
            None => module.as_global(value).map(|global| self.answer_for_global(global)),
        }
    }

    /// The structs that no declaration names, since the solver built them or made them recursive.
    pub(crate) fn unnamed_structs(&self) -> &[TypeId] {
        &self.unnamed_structs
    }

    pub(crate) fn of_var(&self, var: Var) -> TypeId {
        self.answers[var].ty
    }
}

impl Solver {
    fn solve_globals(&mut self, module: &Module, order: &SolveOrder) {
        for &id in &order.globals {
            let types = &module.types;
            let ty = module.globals[id].ty;
            let is_declared = !is_untyped(types, ty) && !is_initialiser_layout(types, ty);
            let var = if is_declared { self.terms.of(types, ty) } else { self.terms.table.unbound() };
            self.terms.table.share(var);
            self.globals[id] = var.into();
        }
        let (mut constraints, vars) =
            Generator::new(module, &mut self.terms, &self.globals).declarations(&order.globals);
        schedule::apply(&mut self.terms.table, &mut constraints, &vars);
    }

    fn solve_function(&mut self, module: &Module, function: FuncId, order: &SolveOrder, signatures: &mut Signatures) {
        let generator = Generator::new(module, &mut self.terms, &self.globals);
        let (mut constraints, mut vars) = generator.function(function, order, signatures, Calls::Followed);
        schedule::apply(&mut self.terms.table, &mut constraints, &vars);
        for &var in &signatures.generalise(&mut self.terms.table, function).quantified {
            constraints.subjects.push(Subject::Quantified);
            constraints.quantified.push(vars.push(var));
        }
        self.constraints[function] = constraints;
        self.instances[function] = Instance { source: function.into(), vars };
    }

    /// An object whose type says nothing of its contents is still emitted as it was declared. If nothing was found in it, it does hold bytes.
    fn restore_byte_objects(&mut self, module: &Module) {
        let types = &module.types;
        let terms = &mut self.terms;
        let mut restore = |contents: Var, declared: TypeId| {
            if terms.table.strength(contents) == Strength::Unbound {
                let byte = terms.of(types, TypeId::I8);
                terms.table.unify(contents, byte).expect("an unbound variable takes any type");
            }
            // The pointers in it have the pointees that were found for its contents.
            let var = terms.of(types, declared);
            if let Shape::Closed(Closed { parts: Parts::Members(row), .. }) = terms.table.shape(var) {
                for (offset, member) in terms.table.row(row).clone() {
                    if !matches!(terms.table.shape(member.var), Shape::Closed(Closed { is_raw: true, .. })) {
                        let _ = terms.table.select(contents, offset, member);
                    }
                }
            }
            var
        };
        for (id, global) in &module.globals {
            if is_initialiser_layout(types, global.ty) {
                self.globals[id] = restore(self.globals[id].expect("every global has a variable"), global.ty).into();
            }
        }
        for instance in self.instances.values_mut() {
            let Some(source) = instance.source.expand() else { continue };
            for &(node, declared) in &self.constraints[source].byte_objects {
                instance.vars[node] = restore(instance.vars[node], declared);
            }
            for (&id, &node) in &self.constraints[source].globals {
                instance.vars[node] = self.globals[id].expect("every global has a variable");
            }
        }
    }

    fn read_back(mut self, module: &mut Module) -> Pointees {
        let fallback = match self.goal {
            Goal::TypedPointers | Goal::Report(Addressing::Physical) => TypeId::I8,
            // Logical addressing has no bytes: where nothing is known, memory is words.
            Goal::Storage | Goal::Report(Addressing::Logical) => TypeId::I32,
        };
        let vars = self.terms.table.vars();
        let mut reader = Reader::new(module, &mut self.terms, fallback);
        if self.goal != Goal::Storage {
            reader.type_pointers();
        }
        let answer =
            |var| Answer { ty: reader.typed(var), class: reader.class(var), is_fallback: reader.is_fallback(var) };
        let answers = vars.map(answer).collect();
        let unnamed_structs = reader.unnamed_structs();
        let erased_forms = reader.erased_forms;
        let Self { globals, constraints, instances, schemes, .. } = self;
        Pointees { globals, constraints, instances, schemes, answers, erased_forms, unnamed_structs }
    }
}

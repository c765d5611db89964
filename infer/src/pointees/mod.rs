//! Hindley-Milner type inference for pointees. `unify` is its core, and this module applies that to the IR.
//!
//! | Step | Order | In |
//! |---|---|---|
//! | generate a function's constraints, apply them, and generalise its signature | callees first | `generate`, `schedule` |
//! | unify the structs that a function is called with, and copy it for those that conflict | callers first | `instances` |
//! | unify the structs that are likely to be one | | `guesses`, `callbacks` |
//! | close the rows that are still open, and read the types back | | `unify::close`, `read_back` |
//!
//! The answers need only be good, and never sound: a use that does not fit its pointer's type gets a cast.

mod callbacks;
pub(crate) mod constraints;
pub(crate) mod facts;
mod generate;
mod guesses;
mod instances;
mod member_names;
mod order;
mod read_back;
mod schedule;
mod sources;
mod terms;

use constraints::{Constraints, Node, Subject};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use facts::Facts;
use generate::{Calls, Generator, Signatures, Vars};
use order::SolveOrder;
use read_back::Reader;
pub use read_back::with_fallback_pointees;
use rustc_hash::FxHashMap;
use sources::Sources;
pub(crate) use sources::without_clangs_prefix;
use spv_infer_ir::{FuncId, GlobalId, Module, TypeId, Value};
pub(crate) use terms::is_mere_bytes;
pub use terms::is_untyped;
use terms::{Terms, is_initialiser_layout};

use crate::unify::{Closed, Closing, Evidence, Member, Open, Parts, Shape, Table, Var};
use crate::{Addressing, Site};

/// What the answers are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// A pointee for every pointer, even those in memory, as physical addressing needs.
    TypedPointers,
    /// What each object holds, as logical addressing needs. Pointers in memory stay opaque, and an object that is
    /// declared as mere bytes gets the type of its contents.
    Storage,
    /// The answers of `TypedPointers`, and the functions' schemes too.
    EmittedTypes,
    /// All that the evidence shows of each type, and nothing else. No code is made from it.
    Report(Addressing),
}

impl Goal {
    fn is_report(self) -> bool {
        matches!(self, Self::Report(_))
    }

    fn keeps_schemes(self) -> bool {
        self != Self::TypedPointers && self != Self::Storage
    }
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
    /// Those of them that are rows, each with the name of the variable for its other members.
    pub rows: Vec<(Var, String)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub ty: TypeId,
    /// Two nodes with the same class were unified.
    pub class: Var,
    pub is_fallback: bool,
    /// Whether its only evidence would suit other types too.
    pub is_guessed: bool,
}

struct Solver {
    goal: Goal,
    terms: Terms,
    sources: Sources,
    globals: SecondaryMap<GlobalId, PackedOption<Var>>,
    constraints: SecondaryMap<FuncId, Constraints>,
    instances: SecondaryMap<FuncId, Instance>,
    schemes: FxHashMap<FuncId, SignatureScheme>,
    /// The variables that were made only to show the schemes.
    in_schemes: EntitySet<Var>,
    /// The results of the functions that nothing calls. One that is still unbound stands for any type.
    free_results: Vec<Var>,
    /// How many functions have fewer instances than their calls have types.
    merged_instances: usize,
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
    pub(crate) facts: Facts,
}

impl Pointees {
    /// Adds to the module the types of the answers, and the instances of its polymorphic functions.
    pub fn solve(module: &mut Module, goal: Goal) -> Self {
        let order = SolveOrder::new(module, &module.call_graph());
        let (globals, constraints, instances, schemes, in_schemes, free_results) = Default::default();
        let mut terms = Terms::new(goal.is_report(), module.is_from_rust());
        let sources = Sources::new(module, &mut terms, goal.is_report());
        let mut solver = Solver {
            goal,
            terms,
            sources,
            globals,
            constraints,
            instances,
            schemes,
            in_schemes,
            free_results,
            merged_instances: 0,
        };
        solver.solve_globals(module, &order);
        let mut signatures = Signatures::default();
        // These are called before they are solved. Their own evidence must not come after that of their callers.
        for &function in &order.cycle_heads {
            let generator = solver.generator(module);
            let (mut constraints, vars) = generator.function(function, &order, &mut signatures, Calls::Ignored);
            schedule::apply(&mut solver.terms.table, &mut constraints, &vars);
        }
        for &function in &order.functions {
            solver.solve_function(module, function, &order, &mut signatures);
        }
        solver.monomorphise(module, &order.functions);
        solver.guess(module, &order);
        if goal != Goal::Storage {
            solver.restore_byte_objects(module);
        }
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

    /// Whether nothing showed what the global holds, so that its type is only a stand-in.
    pub fn is_fallback(&self, global: GlobalId) -> bool {
        self.answer_for_global(global).is_fallback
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
    fn generator<'a>(&'a mut self, module: &'a Module) -> Generator<'a> {
        Generator::new(module, &mut self.terms, &mut self.sources, self.goal.is_report(), &self.globals)
    }

    fn solve_globals(&mut self, module: &Module, order: &SolveOrder) {
        for &id in &order.globals {
            let types = &module.types;
            let ty = module.globals[id].ty;
            // A vtable is declared as an array, though each of its slots has its own type.
            let is_vtable = self.goal.is_report() && module.globals[id].name.starts_with("_ZTV");
            let is_declared = !is_untyped(types, ty) && !is_initialiser_layout(types, ty) && !is_vtable;
            let var = if is_declared { self.terms.of(types, ty) } else { self.terms.table.unbound() };
            self.terms.table.share(var);
            self.globals[id] = var.into();
        }
        let (mut constraints, vars) = self.generator(module).declarations(&order.globals);
        schedule::apply(&mut self.terms.table, &mut constraints, &vars);
    }

    fn solve_function(&mut self, module: &Module, function: FuncId, order: &SolveOrder, signatures: &mut Signatures) {
        let generator = self.generator(module);
        let (mut constraints, mut vars) = generator.function(function, order, signatures, Calls::Followed);
        schedule::apply(&mut self.terms.table, &mut constraints, &vars);
        for &var in &signatures.generalise(&mut self.terms.table, function, !self.goal.is_report()).quantified {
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
        let is_report = self.goal.is_report();
        let mut restore = |contents: Var, declared: TypeId, is_global: bool| {
            let core = terms.table.core(contents);
            if let Shape::Open(Open { first: None, others: None, hint: None, .. }) = terms.table.shape(core) {
                let byte = terms.of(types, TypeId::I8);
                let _ = terms.table.select(contents, 0, Member::new(byte, Evidence::GUESSED));
            }
            if is_report && !is_global {
                if has_only_bytes(&mut terms.table, contents) {
                    let bytes = terms.of(types, declared);
                    let _ = terms.table.unify(contents, bytes);
                }
                return contents;
            }
            // The pointers in it have the pointees that were found for its contents.
            let var = terms.of(types, declared);
            if let Shape::Closed(Closed { parts: Parts::Members(_), .. }) = terms.table.shape(var) {
                for (offset, member) in terms.table.struct_members(var) {
                    if !matches!(terms.table.shape(member.var), Shape::Closed(Closed { is_raw: true, .. })) {
                        let _ = terms.table.select(contents, offset, member);
                    }
                }
            }
            var
        };
        for (id, global) in &module.globals {
            if is_initialiser_layout(types, global.ty) {
                self.globals[id] =
                    restore(self.globals[id].expect("every global has a variable"), global.ty, true).into();
            }
        }
        for instance in self.instances.values_mut() {
            let Some(source) = instance.source.expand() else { continue };
            for &(node, declared) in &self.constraints[source].byte_objects {
                instance.vars[node] = restore(instance.vars[node], declared, false);
            }
            for (&id, &node) in &self.constraints[source].globals {
                instance.vars[node] = self.globals[id].expect("every global has a variable");
            }
        }
    }

    fn caps(&self) -> Vec<(&'static str, usize)> {
        let caps = self.terms.table.caps;
        let all = [
            ("attempts", caps.attempts),
            ("schemes", caps.schemes),
            ("instances", self.merged_instances),
            ("shared-structs", self.terms.shared_structs),
            ("members", caps.members),
        ];
        all.into_iter().filter(|&(_, count)| count != 0).collect()
    }

    fn read_back(mut self, module: &mut Module) -> Pointees {
        let table = &mut self.terms.table;
        let is_report = self.goal.is_report();
        // Closing makes one class of all the rows that are one number.
        let classes: PrimaryMap<Var, Var> = table.vars().map(|var| table.find(var)).collect();
        let roots: Vec<(Var, bool)> =
            table.roots().into_iter().map(|root| (root, is_report && table.is_guess(root))).collect();
        table.close_rows(match self.goal {
            Goal::TypedPointers | Goal::EmittedTypes => Closing::Pointers,
            Goal::Storage => Closing::Storage,
            Goal::Report(_) => Closing::Report { has_hints: module.has_tbaa },
        });
        let mut functions = FxHashMap::<Var, Vec<FuncId>>::default();
        for (function, address) in self.terms.addresses() {
            functions.entry(classes[address]).or_default().push(function);
        }
        let number = match self.goal {
            Goal::TypedPointers | Goal::EmittedTypes | Goal::Report(Addressing::Physical) => TypeId::I8,
            // Logical addressing has no bytes: where nothing is known, memory is words.
            Goal::Storage | Goal::Report(Addressing::Logical) => TypeId::I32,
        };
        let unknown = is_report.then(|| module.types.reserve(number));
        let caps = self.caps();
        let mut reader = Reader::new(module, &mut self.terms, unknown.unwrap_or(number), is_report);
        if self.goal != Goal::Storage {
            reader.type_pointers();
        }
        let mut of_roots = SecondaryMap::<Var, Option<Answer>>::with_capacity(classes.len());
        for (class, is_guessed) in roots {
            let is_fallback = reader.is_fallback(class);
            of_roots[class] = Some(Answer { ty: reader.typed(class), class, is_fallback, is_guessed });
        }
        let answers = classes.values().map(|&class| of_roots[class].expect("each class has a root")).collect();
        let unnamed_structs = reader.unnamed_structs();
        let structs = if self.goal == Goal::TypedPointers { FxHashMap::default() } else { reader.struct_facts() };
        let erased_forms = reader.erased_forms;
        let Self { globals, constraints, instances, schemes, sources, .. } = self;
        let facts = Facts { structs, names: sources.names, unknown, functions, caps };
        Pointees { globals, constraints, instances, schemes, answers, erased_forms, unnamed_structs, facts }
    }
}

fn has_only_bytes(table: &mut Table, var: Var) -> bool {
    let Shape::Open(open @ Open { hint: None, .. }) = table.shape(var) else { return false };
    table.members(open).into_iter().all(|(_, member)| table.extent(member.var) <= 1)
}

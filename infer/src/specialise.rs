//! Copies a function for each set of *derivations* that its pointer arguments have: context sensitivity by cloning.
//!
//! Types need no such copies, because the solver generalises them. Two things that are no part of a pointee do:
//!
//! - under logical addressing, a function must name the objects that it accesses;
//! - host IR has no address spaces, and a function that is given two would need the slow generic one.
//!
//! So `scale(a)` and `scale(b)` are two functions on Vulkan, and on OpenCL one unless `a` and `b` are in different
//! spaces. Copies that come out the same are merged again.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_infer_ir::edit::inline::has_large_kernel;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

use crate::locate::MemberPath;

/// What a function costs beside its instructions, counted as that many more.
const FUNCTION_OVERHEAD: usize = 16;
/// A library calls its large functions on dozens of temporaries. Once the versions of one have `MOST_COPIED` instructions, its
/// other calls share one more, so that the output stays in proportion to the input.
const LARGE_HELPER: usize = 100;
const MOST_COPIED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Physical,
    Logical,
}

/// Where a pointer comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum PointerSource {
    Global(GlobalId),
    /// An alloca of an original function, which is one variable for all the copies that serve an entry point.
    Variable {
        entry: Option<FuncId>,
        function: FuncId,
        alloca: InstId,
    },
    /// Any other pointer that a copy computes or is given.
    Unknown {
        function: FuncId,
        value: InstId,
    },
    /// Any object in a space, which is all that physical addressing asks.
    Space(Space),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Derivation {
    source: PointerSource,
    /// The source's type, if it has one whose members are told apart.
    declared: Option<TypeId>,
    member_offset: i64,
}

impl Derivation {
    fn whole(source: PointerSource) -> Self {
        Self { source, declared: None, member_offset: 0 }
    }
}

/// A pointer with more derivations than fit inline counts as unknown.
type Derivations = SmallVec<[Derivation; 4]>;

/// What one copy of a function is for.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CallContext {
    callee: FuncId,
    /// Under logical addressing entry points never share a copy, since one would then name the other's bindings.
    entry: Option<FuncId>,
    arguments: Vec<Derivations>,
}

#[derive(Clone, Copy, Default)]
struct FunctionState {
    needs_copies: bool,
    /// Whether it, or a function that it calls, gets pointers from somewhere other than its parameters.
    finds_pointers: bool,
    /// Whether some context has the original, so that the next needs a copy.
    is_taken: bool,
    entry: Option<FuncId>,
}

#[derive(Default)]
struct Versions {
    latest: Option<FuncId>,
    /// Of them all together.
    instructions: usize,
}

struct Specialiser<'m> {
    module: &'m mut Module,
    addressing: Addressing,
    functions: SecondaryMap<FuncId, FunctionState>,
    copies: FxHashMap<CallContext, FuncId>,
    /// The functions whose calls are still to be given copies, each with the derivations of its parameters.
    pending: Vec<(FuncId, Vec<Derivations>)>,
    /// The versions of each helper that serve one entry point.
    versions: FxHashMap<(FuncId, Option<FuncId>), Versions>,
    /// How many more instructions may be copied.
    budget: usize,
    /// How many were copied past the budget, because entry points cannot share them.
    overdraft: usize,
    is_large_program: bool,
}

pub fn specialise(module: &mut Module, addressing: Addressing) -> Result<()> {
    let functions = classify(module, &module.call_graph(), addressing);
    if !functions.values().any(|state| state.needs_copies) {
        return Ok(());
    }
    let budget = limits::growth_budget(module);
    let (copies, pending, versions) = Default::default();
    let is_large_program = has_large_kernel(module);
    let mut all = Specialiser {
        module,
        addressing,
        functions,
        copies,
        pending,
        versions,
        budget,
        overdraft: 0,
        is_large_program,
    };
    for id in all.module.definitions() {
        let function = &all.module.functions[id];
        let state = &mut all.functions[id];
        if !state.needs_copies || function.is_root() {
            if addressing == Addressing::Logical && function.entry.is_some() {
                state.entry = Some(id);
            }
            state.is_taken = true;
            all.pending.push((id, Vec::new()));
        }
    }
    while !all.pending.is_empty() {
        for (id, params) in std::mem::take(&mut all.pending) {
            all.specialise_calls(id, params);
            let what = "the size of the entry points' copies of helpers";
            limits::within(all.overdraft, limits::UNSHARED_INSTRUCTIONS, what)
                .map_err(|error| error.help("compile fewer entry points at a time, with --entry"))?;
        }
    }
    Ok(())
}

fn classify(module: &Module, calls: &CallGraph, addressing: Addressing) -> SecondaryMap<FuncId, FunctionState> {
    let mut is_called = SecondaryMap::<FuncId, bool>::new();
    for &callee in calls.callees.values().flatten() {
        is_called[callee] = true;
    }
    let mut functions = SecondaryMap::<FuncId, FunctionState>::new();
    for id in calls.bottom_up().filter(|&id| is_called[id] && !calls.is_recursive(id)) {
        let function = &module.functions[id];
        let types = &module.types;
        let Some(body) = &function.body else { continue };
        let finds_pointers = addressing == Addressing::Logical
            && body.code().any(|(_, inst)| match inst.op {
                Op::Load { .. } | Op::Atomic(..) | Op::Cast(CastOp::IntToPtr) => types.has_pointers(inst.ty),
                Op::Call(callee) => functions[callee].finds_pointers,
                _ => false,
            });
        let needs_copies = finds_pointers || function.params.iter().any(|param| types.has_pointers(param.ty));
        functions[id] = FunctionState { needs_copies, finds_pointers, ..FunctionState::default() };
    }
    functions
}

impl Specialiser<'_> {
    fn specialise_calls(&mut self, caller: FuncId, params: Vec<Derivations>) {
        let mut calls = Vec::new();
        for (id, inst) in self.module.body(caller).code() {
            if let Op::Call(callee) = inst.op
                && self.functions[self.module.original(callee)].needs_copies
            {
                calls.push((id, self.module.original(callee)));
            }
        }
        if calls.is_empty() {
            return;
        }
        let known = self.derivations(caller, params, &calls);
        for (call, callee) in calls {
            let arguments =
                self.module.body(caller)[call].args.iter().map(|&arg| self.derivations_of(&known, arg)).collect();
            let copy = self.copy_for(CallContext { callee, entry: self.functions[caller].entry, arguments });
            self.module.body_mut(caller)[call].op = Op::Call(copy);
        }
    }

    fn copy_for(&mut self, mut context: CallContext) -> FuncId {
        let size = self.module.body(context.callee).insts.len();
        // Past the growth limit, the calls of one entry point share a copy. That costs tags or generic pointers.
        let versions = self.versions.entry((context.callee, context.entry)).or_default();
        let is_limited = self.addressing == Addressing::Logical && self.module.has_flat_pointers && size > LARGE_HELPER;
        let is_spent = self.budget < size || is_limited && versions.instructions > MOST_COPIED;
        if is_spent && !self.copies.contains_key(&context) {
            context.arguments.clear();
        }
        if let Some(&known) = self.copies.get(&context) {
            return known;
        }
        // Even one more copy of each function would double a large program.
        let is_too_large = self.budget < size || is_limited && self.is_large_program;
        if let Some(latest) = versions.latest.filter(|_| is_too_large && self.module.has_flat_pointers) {
            return latest;
        }
        let mut copy = context.callee;
        if std::mem::replace(&mut self.functions[copy].is_taken, true) {
            if self.budget < size {
                self.overdraft += size + FUNCTION_OVERHEAD;
            }
            self.budget = self.budget.saturating_sub(size);
            copy = self.module.copy_function(context.callee);
        }
        *versions = Versions { latest: Some(copy), instructions: versions.instructions + size };
        self.functions[copy].entry = context.entry;
        self.pending.push((copy, context.arguments.clone()));
        self.copies.insert(context, copy);
        copy
    }

    fn derivations_of(&self, known: &FxHashMap<InstId, Derivations>, value: Value) -> Derivations {
        let Some(id) = self.module.as_global(value) else {
            return value.as_inst().and_then(|id| known.get(&id).cloned()).unwrap_or_default();
        };
        let global = &self.module.globals[id];
        let derivation = match self.addressing {
            Addressing::Logical => {
                Derivation { source: PointerSource::Global(id), declared: Some(global.ty), member_offset: 0 }
            }
            Addressing::Physical if global.is_constant => Derivation::whole(PointerSource::Space(Space::CONSTANT)),
            Addressing::Physical => Derivation::whole(PointerSource::Space(global.space)),
        };
        Derivations::from_elem(derivation, 1)
    }

    /// One pass in order, which leaves out what comes round a loop. It only decides which calls share a copy.
    fn derivations(
        &self,
        function: FuncId,
        params: Vec<Derivations>,
        calls: &[(InstId, FuncId)],
    ) -> FxHashMap<InstId, Derivations> {
        let body = self.module.body(function);
        let types = &self.module.types;
        let mut known: FxHashMap<InstId, Derivations> =
            body.params.iter().copied().zip(params).filter(|(_, derivations)| !derivations.is_empty()).collect();
        let pointer_operands = |id: InstId| {
            let sources = if body[id].op.is_access() { &[] } else { &body[id].args[..] };
            sources.iter().filter_map(|arg| arg.as_inst()).filter(|&arg| types.has_pointers(body[arg].ty))
        };
        let arguments = calls.iter().flat_map(|&(call, _)| pointer_operands(call));
        let needed = entity_set(reachable(arguments, |_| true, pointer_operands));
        for (id, inst) in body.values().filter(|&(id, _)| needed.contains(id)) {
            let mut derivations = Derivations::new();
            let is_derived = match inst.op {
                Op::Param if known.contains_key(&id) => continue,
                Op::Alloca { ty, .. } => {
                    derivations.push(self.variable(function, id, ty));
                    false
                }
                Op::Call(callee) => !self.functions[self.module.original(callee)].finds_pointers,
                Op::Param | Op::Load { .. } | Op::Atomic(..) => false,
                _ => true,
            };
            if is_derived {
                derivations.extend(inst.args.iter().flat_map(|&arg| self.derivations_of(&known, arg)));
            }
            if let Op::Offset(offset) = &inst.op {
                for derivation in &mut derivations {
                    let Some(declared) = derivation.declared else { continue };
                    derivation.member_offset =
                        member_offset(types, declared, derivation.member_offset.wrapping_add(offset.constant));
                }
            }
            derivations.sort_unstable();
            derivations.dedup();
            if derivations.is_empty() || derivations.len() > derivations.inline_size() {
                let source = match self.addressing {
                    Addressing::Logical => PointerSource::Unknown { function, value: id },
                    Addressing::Physical => PointerSource::Space(types.space(inst.ty).unwrap_or(Space::GENERIC)),
                };
                derivations = Derivations::from_elem(Derivation::whole(source), 1);
            }
            known.insert(id, derivations);
        }
        known
    }

    fn variable(&self, copy: FuncId, alloca: InstId, ty: TypeId) -> Derivation {
        if self.addressing == Addressing::Physical {
            return Derivation::whole(PointerSource::Space(Space::FUNCTION));
        }
        let source =
            PointerSource::Variable { entry: self.functions[copy].entry, function: self.module.original(copy), alloca };
        Derivation { source, declared: Some(ty), member_offset: 0 }
    }
}

/// An offset with every array index left out, so that a helper is copied for each member but never for each element.
fn member_offset(types: &Types, mut ty: TypeId, offset: i64) -> i64 {
    let Some(path) = MemberPath::to_offset(types, ty, offset, &[]) else { return 0 };
    let mut total = 0;
    for index in &path.indices {
        let member = types.member(ty, if types.as_struct(ty).is_some() { index.constant as u64 } else { 0 });
        ty = member.ty;
        total += member.offset as i64;
    }
    total
}

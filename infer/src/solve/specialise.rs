//! Instantiates helpers at their calls, so that one caller cannot pollute another.
//!
//! A helper is copied for each distinct set of objects that its arguments come from. The solver then treats each
//! copy as it would any function, and copies that come out the same are merged again.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::locate::Path;
use crate::ir::*;
use crate::{Result, limits};

/// What a function costs beside its instructions, counted as that many more.
const FUNCTION_OVERHEAD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Physical,
    Logical,
}

/// Where a pointer comes from. Variables are named by the original function, and so are one for all its copies.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Root {
    Global(GlobalId),
    Variable(Option<FuncId>, FuncId, InstId),
    /// Anything else that an instance computes or is given.
    Unknown(FuncId, InstId),
}

/// Roots, each with its declared type and the offset in it. Past the inline size, a pointer is its own root.
type Origins = SmallVec<[(Root, Option<TypeId>, i64); 4]>;
type Key = (FuncId, Option<FuncId>, Vec<Origins>);

struct Specialiser<'m> {
    module: &'m mut Module,
    addressing: Addressing,
    is_generic: SecondaryMap<FuncId, bool>,
    /// Whether a function, or one that it calls, gets pointers from somewhere other than its parameters.
    finds_pointers: SecondaryMap<FuncId, bool>,
    instances: FxHashMap<Key, FuncId>,
    /// Under logical addressing, the entry point that each function was copied for. Entry points never share a copy,
    /// since one would then name the other's bindings.
    entries: SecondaryMap<FuncId, Option<FuncId>>,
    is_taken: SecondaryMap<FuncId, bool>,
    pending: Vec<(FuncId, Vec<Origins>)>,
    /// In instructions.
    budget: usize,
    overdraft: usize,
}

pub fn specialise(module: &mut Module, calls: &CallGraph, addressing: Addressing) -> Result<()> {
    let (mut is_generic, mut finds_pointers) = (SecondaryMap::new(), SecondaryMap::new());
    let mut is_called = SecondaryMap::<FuncId, bool>::new();
    calls.callees.values().flatten().for_each(|&callee| is_called[callee] = true);
    for id in calls.bottom_up().filter(|&id| is_called[id] && !calls.is_recursive(id)) {
        let (function, types) = (&module.functions[id], &module.types);
        let Some(body) = &function.body else { continue };
        let takes_pointers = function.params.iter().any(|param| types.has_pointers(param.ty));
        is_generic[id] = match addressing {
            Addressing::Physical => {
                takes_pointers && (module.has_flat_pointers || leaves_types_open(module, id, &is_generic))
            }
            Addressing::Logical => {
                finds_pointers[id] = body.code().any(|(_, inst)| match inst.op {
                    Op::Load { .. } | Op::Atomic(..) | Op::Cast(CastOp::IntToPtr) => types.has_pointers(inst.ty),
                    Op::Call(callee) => finds_pointers[callee],
                    _ => false,
                });
                takes_pointers || finds_pointers[id]
            }
        };
    }
    if !is_generic.values().any(|&is_generic| is_generic) {
        return Ok(());
    }
    let size: usize = module.bodies().map(|(_, body)| body.insts.len()).sum();
    let budget = limits::GROWTH_ALLOWANCE + limits::GROWTH_FACTOR * size;
    let (instances, entries, is_taken, pending) = Default::default();
    let mut all = Specialiser {
        module,
        addressing,
        is_generic,
        finds_pointers,
        instances,
        entries,
        is_taken,
        pending,
        budget,
        overdraft: 0,
    };
    for id in all.module.definitions() {
        if !all.is_generic[id] || all.module.functions[id].is_root() {
            all.entries[id] =
                (addressing == Addressing::Logical && all.module.functions[id].entry.is_some()).then_some(id);
            all.is_taken[id] = true;
            all.pending.push((id, Vec::new()));
        }
    }
    while !all.pending.is_empty() {
        for (id, params) in std::mem::take(&mut all.pending) {
            all.instantiate_calls(id, params);
            limits::within(
                all.overdraft,
                limits::UNSHARED_INSTRUCTIONS,
                "the size of the entry points' copies of helpers",
            )
            .map_err(|error| error.help("compile fewer entry points at a time, with --entry"))?;
        }
    }
    Ok(())
}

/// Whether the callers have a say in a function's types: it passes a pointer on, or never accesses a parameter.
fn leaves_types_open(module: &Module, function: FuncId, is_generic: &SecondaryMap<FuncId, bool>) -> bool {
    let (body, types) = (module.body(function), &module.types);
    let mut is_accessed = vec![false; body.insts.len()];
    let mut mark = |value: &Value, only_if: Option<InstId>| {
        let counts = only_if.is_none_or(|user| is_accessed[user.as_u32() as usize]);
        value.as_inst().into_iter().for_each(|id| is_accessed[id.as_u32() as usize] |= counts);
    };
    let is_variable = |value| body.definition(value).is_some_and(|inst| matches!(inst.op, Op::Alloca { .. }));
    let mut passes_pointers = types.has_pointers(module.functions[function].result);
    for (id, inst) in body.code().rev() {
        match inst.op {
            Op::Store { .. } if types.has_pointers(module.type_of(body, inst.args[1])) => {
                passes_pointers |= !is_variable(inst.args[0]);
                inst.args.iter().for_each(|arg| mark(arg, None));
            }
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) | Op::View(_) => mark(&inst.args[0], None),
            Op::Call(callee) if !is_generic[callee] => inst.args.iter().for_each(|arg| mark(arg, None)),
            Op::Offset(_) | Op::Phi(_) | Op::Select | Op::Cast(_) => {
                inst.args.iter().for_each(|arg| mark(arg, Some(id)))
            }
            _ => {}
        }
    }
    passes_pointers
        || body.params.iter().any(|&param| types.has_pointers(body[param].ty) && !is_accessed[param.as_u32() as usize])
}

impl Specialiser<'_> {
    fn instantiate_calls(&mut self, caller: FuncId, params: Vec<Origins>) {
        let body = self.module.body(caller);
        let generic_call = |(id, inst): (InstId, &Inst)| match inst.op {
            Op::Call(callee) if self.is_generic[self.module.original(callee)] => {
                Some((id, self.module.original(callee)))
            }
            _ => None,
        };
        let calls: Vec<_> = body.code().filter_map(generic_call).collect();
        if calls.is_empty() {
            return;
        }
        let origins = self.origins(caller, params);
        for (call, callee) in calls {
            let args = self.module.body(caller)[call].args.iter().map(|&arg| self.origins_of(&origins, arg)).collect();
            let instance = self.instance(callee, self.entries[caller], args);
            self.module.body_mut(caller)[call].op = Op::Call(instance);
        }
    }

    fn instance(&mut self, callee: FuncId, entry: Option<FuncId>, mut args: Vec<Origins>) -> FuncId {
        let size = self.module.body(callee).insts.len();
        // Past the growth limit, the calls of one entry point share a copy. That costs casts or tags.
        if self.budget < size && !self.instances.contains_key(&(callee, entry, args.clone())) {
            args = Vec::new();
        }
        let key = (callee, entry, args);
        if let Some(&known) = self.instances.get(&key) {
            return known;
        }
        let mut instance = callee;
        if std::mem::replace(&mut self.is_taken[callee], true) {
            self.overdraft += if self.budget < size { size + FUNCTION_OVERHEAD } else { 0 };
            self.budget = self.budget.saturating_sub(size);
            let copy = self.module.functions[callee].clone();
            instance = self.module.functions.push(Function {
                instance_of: Some(callee),
                entry: None,
                linkage: Linkage::Internal,
                ..copy
            });
        }
        self.entries[instance] = entry;
        self.pending.push((instance, key.2.clone()));
        self.instances.insert(key, instance);
        instance
    }

    fn origins_of(&self, known: &FxHashMap<InstId, Origins>, value: Value) -> Origins {
        match self.module.as_global(value) {
            Some(global) => Origins::from_elem((Root::Global(global), Some(self.module.globals[global].ty), 0), 1),
            None => value.as_inst().and_then(|id| known.get(&id).cloned()).unwrap_or_default(),
        }
    }

    /// One pass in order, which leaves out what comes round a loop. It only decides which calls share a copy.
    fn origins(&self, function: FuncId, params: Vec<Origins>) -> FxHashMap<InstId, Origins> {
        let (body, types) = (self.module.body(function), &self.module.types);
        let mut known: FxHashMap<InstId, Origins> =
            body.params.iter().copied().zip(params).filter(|(_, origins)| !origins.is_empty()).collect();
        for (id, inst) in body.values().filter(|(_, inst)| types.has_pointers(inst.ty)) {
            let mut origins = Origins::new();
            let is_derived = match inst.op {
                Op::Param if known.contains_key(&id) => continue,
                Op::Alloca { ty, .. } => {
                    origins.push((
                        Root::Variable(self.entries[function], self.module.original(function), id),
                        Some(ty),
                        0,
                    ));
                    true
                }
                Op::Call(callee) => {
                    self.addressing == Addressing::Physical || !self.finds_pointers[self.module.original(callee)]
                }
                Op::Param | Op::Load { .. } | Op::Atomic(..) => false,
                _ => true,
            };
            if is_derived {
                origins.extend(inst.args.iter().flat_map(|&arg| self.origins_of(&known, arg)));
            }
            if let Op::Offset(offset) = &inst.op {
                origins
                    .iter_mut()
                    .for_each(|(_, ty, at)| *at = member_offset(types, *ty, at.wrapping_add(offset.constant)));
            }
            origins.sort_unstable();
            origins.dedup();
            if origins.is_empty() || origins.len() > origins.inline_size() {
                origins = Origins::from_elem((Root::Unknown(function, id), None, 0), 1);
            }
            known.insert(id, origins);
        }
        known
    }
}

/// An offset with every array index left out, so that a helper is copied for each member but never for each element.
fn member_offset(types: &Types, ty: Option<TypeId>, offset: i64) -> i64 {
    let Some((mut ty, path)) = ty.and_then(|ty| Some((ty, Path::to_offset(types, ty, offset, &[])?))) else { return 0 };
    let member = |index: &super::Index| {
        let member = types.member(ty, if types.as_struct(ty).is_some() { index.constant as u64 } else { 0 });
        ty = member.ty;
        member.offset as i64
    };
    path.indices.iter().map(member).sum()
}

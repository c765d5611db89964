//! Joins a run of accesses to neighbouring numbers into one access to an array of them.
//!
//! A host's optimiser copies with wide vectors, which legalisation has split into lanes. Each lane would otherwise get
//! its own switch on the pointer's tag, and each byte its own word:
//!
//! ```text
//! %a = load i8, ptr %p                 %run = load [4 x i8], ptr %p
//! %b = load i8, ptr (%p + 1)     =>    %a = extractvalue %run, 0
//! ...                                  ...
//! ```
//!
//! This follows the choice of storage types, and so has no say in it.

use cranelift_entity::SecondaryMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::gcd;
use spv_infer_core::solve::regions::Form;
use spv_infer_core::solve::storage::{Encoding, Planner, Solution};

/// A run's members are all held in registers at once.
const MOST_MEMBERS: usize = 32;

struct Run {
    members: Vec<InstId>,
    is_store: bool,
    element: TypeId,
    /// These are of the first member.
    form: Form,
    align: u32,
}

pub fn join(module: &mut Module, solution: &Solution) -> Result<()> {
    for function in module.definitions() {
        let mut runs = find(module, solution, function);
        runs.retain(|run| run.members.len() > 1 && run.has_plans(&mut module.types, solution));
        if !runs.is_empty() {
            replace(&mut Builder::new(module, function), &runs)?;
        }
    }
    Ok(())
}

fn find(module: &Module, solution: &Solution, function: FuncId) -> Vec<Run> {
    let (mut runs, mut is_open) = (Vec::<Run>::new(), false);
    for (id, inst) in module.body(function).code() {
        let may_use_memory = inst.op.is_access() || matches!(inst.op, Op::Call(_) | Op::Native(_));
        if !may_use_memory && !inst.has_effect() && !inst.op.is_terminator() {
            continue;
        }
        let Some(next) = Run::of_one(module, solution, function, id) else {
            is_open = false;
            continue;
        };
        match runs.last_mut() {
            Some(run) if is_open && run.goes_on_with(&module.types, &next) => run.members.push(id),
            _ => runs.push(next),
        }
        is_open = true;
    }
    runs
}

impl Run {
    /// `None` unless the instruction is a load or a store that a run would make shorter.
    fn of_one(module: &Module, solution: &Solution, function: FuncId, id: InstId) -> Option<Self> {
        let (body, types) = (module.body(function), &module.types);
        let inst = &body[id];
        if !matches!(inst.op, Op::Load { .. } | Op::Store { .. }) || inst.flags.has(Flags::VOLATILE) {
            return None;
        }
        let element = inst.stored_value().map_or(inst.ty, |value| module.type_of(body, value));
        if !matches!(types[element], Type::Int(_) | Type::Float(_)) {
            return None;
        }
        let form = solution.regions.of_value(module, function, inst.pointer())?;
        let (align, is_store) = (inst.access_align(types, element), inst.stored_value().is_some());
        let gains = match solution.regions.region(&form).targets[..] {
            [] => false,
            [(object, _)] => {
                let is_words = matches!(types[solution.storage[object].ty], Type::Array(TypeId::I32, _));
                is_words && types.size(element).min(align.into()) < 4
            }
            _ => true,
        };
        let is_typed =
            matches!(solution.encoding(form.root), Encoding::Typed { space, .. } if space != Space::FUNCTION);
        (gains && !is_typed).then(|| Self { members: vec![id], is_store, element, form: form.into_owned(), align })
    }

    fn goes_on_with(&self, types: &Types, next: &Self) -> bool {
        let bytes = types.size(self.element) * self.members.len() as u64;
        let terms = |run: &Self| run.form.terms.iter().map(|term| (term.index, term.stride)).collect::<Vec<_>>();
        self.members.len() < MOST_MEMBERS
            && (self.is_store, self.element, self.form.base) == (next.is_store, next.element, next.form.base)
            && next.form.constant == self.form.constant.wrapping_add_unsigned(bytes)
            && terms(self) == terms(next)
            // Its plan may rest on its alignment, which must therefore follow from the run's.
            && u64::from(next.align) <= gcd(self.align.into(), bytes)
    }

    fn ty(&self, types: &mut Types) -> TypeId {
        types.array(self.element, self.members.len() as u64)
    }

    fn has_plans(&self, types: &mut Types, solution: &Solution) -> bool {
        let ty = self.ty(types);
        solution.regions.region(&self.form).targets.iter().all(|&(object, start)| {
            let storage = &solution.storage[object];
            let (offset, _) = solution.byte_offset(&self.form, start, self.align, storage.memory);
            let planner = Planner { types, storage: storage.ty, is_relative: false };
            !storage.memory.holds_data() || planner.plan(&offset, ty).is_some()
        })
    }
}

/// A run of loads is made at its first member, and a run of stores at its last.
fn replace(b: &mut Builder, runs: &[Run]) -> Result<()> {
    let mut places = SecondaryMap::<InstId, Option<(&Run, usize)>>::new();
    for run in runs {
        for (position, &id) in run.members.iter().enumerate() {
            places[id] = Some((run, position));
        }
    }
    let (mut loaded, mut stored) = (None, Vec::new());
    b.rewrite(|b, id| {
        let Some((run, position)) = places[id] else { return Ok(Rewrite::Keep) };
        let (pointer, ty) = (b.body[run.members[0]].pointer(), run.ty(&mut b.types));
        if run.is_store {
            stored.extend(b.body[id].stored_value());
            if stored.len() == run.members.len() {
                let whole = b.construct(ty, &std::mem::take(&mut stored));
                b.store(pointer, whole, run.align);
            }
            return Ok(Rewrite::Remove);
        }
        if position == 0 {
            loaded = Some(b.load(ty, pointer, run.align));
        }
        Ok(Rewrite::Replace(b.extract(loaded.expect("the first member has loaded the run"), position as u32)))
    })
}

//! Joins a run of accesses to neighbouring numbers into one access to an array of them.
//!
//! A host's optimiser copies with wide vectors, which legalisation has split into lanes. Each lane would otherwise get
//! its own switch on the pointer's tag, and each byte its own word. This follows the choice of storage types, and so has
//! no say in it.

use spv_infer_core::storage::{Encoding, Planner, Solution};
use spv_infer_core::{Stored, gcd};
use spv_infer_ir::*;
use spv_infer_targets::Context;

use super::neighbours::{self, AccessRole, Joined, Neighbour, Neighbours};

/// A run's members are all held in registers at once.
const MOST_MEMBERS: usize = 32;

pub fn join(stored: &mut Stored, context: &mut Context) -> Result<()> {
    let (module, solution) = stored.edit();
    if context.config.profile.follows_addresses(module, solution) {
        return Ok(());
    }
    for function in module.definitions() {
        let groups = neighbours::find(module, module.body(function), |inst| role(module, solution, function, inst));
        if !groups.is_empty() {
            let b = &mut Builder::new(module, function);
            let mut runs: Vec<Joined> = groups.iter().flat_map(|group| runs_in(b, group)).collect();
            runs.retain(|run| has_plans(b, solution, run));
            neighbours::join(b, &runs)?;
        }
    }
    Ok(())
}

/// An access is a member only if a run would make it shorter.
fn role(
    module: &Module,
    solution: &Solution,
    function: FuncId,
    inst: &Inst,
) -> AccessRole<impl Eq + std::hash::Hash + use<>> {
    let types = &module.types;
    let element = accessed_type(module, module.body(function), inst);
    let Some(form) = solution.regions.of_value(module, function, inst.pointer()) else { return AccessRole::Barrier };
    let gains = match solution.regions.region(&form).targets[..] {
        [] => false,
        [(object, _)] => {
            let is_words = matches!(types[solution.storage[object].ty], Type::Array(TypeId::I32, _));
            is_words && types.size(element).min(inst.access_align(types, element).into()) < 4
        }
        _ => true,
    };
    let is_typed = matches!(solution.encoding(form.root), Encoding::Typed { space, .. } if space != Space::FUNCTION);
    if !gains || is_typed || !matches!(types[element], Type::Int(_) | Type::Float(_)) {
        return AccessRole::Barrier;
    }
    let terms: Vec<_> = form.terms.iter().map(|term| (term.index, term.stride)).collect();
    AccessRole::Member((element, form.base, terms), form.constant)
}

/// Each run's first member is also its earliest, since no pointer may be added now.
fn runs_in(b: &mut Builder, group: &Neighbours) -> Vec<Joined> {
    let mut runs = Vec::new();
    let mut rest = group.iter().peekable();
    while let Some((&start, &first)) = rest.next() {
        let element = accessed_type(b, &b.body, &b.body[first.id]);
        let align_of = |member: &Neighbour| b.body[member.id].access_align(&b.types, element);
        let align = align_of(&first);
        let mut members = vec![first];
        while let Some((_, &next)) = rest.next_if(|&(&offset, next)| {
            let bytes = b.types.size(element) * members.len() as u64;
            // Its plan may rest on its alignment, which must therefore follow from the run's.
            members.len() < MOST_MEMBERS
                && offset == start.wrapping_add_unsigned(bytes)
                && next.position > first.position
                && u64::from(align_of(next)) <= gcd(align.into(), bytes)
        }) {
            members.push(next);
        }
        if members.len() > 1 {
            // Bytes that pass from a load to a store then stay in their words.
            let bytes = b.types.size(element) * members.len() as u64;
            let is_in_words = b.types.is_int(element) && b.types.size(element) < 4 && bytes.is_multiple_of(4);
            let ty = if is_in_words {
                b.types.array(TypeId::I32, bytes / 4)
            } else {
                b.types.array(element, members.len() as u64)
            };
            runs.push(Joined { members, ty, align, flags: Flags::NONE });
        }
    }
    runs
}

fn has_plans(b: &Builder, solution: &Solution, run: &Joined) -> bool {
    let form =
        solution.regions.of_value(b, b.function, b.body[run.members[0].id].pointer()).expect("a member has a form");
    solution.regions.region(&form).targets.iter().all(|&(object, start)| {
        let storage = &solution.storage[object];
        let (offset, _) = solution.byte_offset(&form, start, run.align, storage.memory);
        let planner = Planner { types: &b.types, storage: storage.ty, is_relative: false };
        !storage.memory.holds_data() || planner.plan(&offset, run.ty).is_some()
    })
}

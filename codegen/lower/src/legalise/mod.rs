//! Rewrites what a target lacks in terms of what it has, before the solve.
//!
//! Afterwards an integer has 1, 8, 16, 32 or 64 bits, and `i1` is never in memory. A vector has a length that the
//! target has, and holds numbers. No type has size zero, apart from an array whose length the host decides. Each
//! step may produce what a later one removes:
//!
//! 1. `operations` replaces single instructions, at the types that they have;
//! 2. `storage` gives memory types of the same size that the target has;
//! 3. `vectors` turns other vectors into arrays of lanes;
//! 4. `integers` widens odd integers, and turns long ones into arrays of words.
//!
//! Those four widths stay even if the device lacks some, because the solver and the lowering of pointers work in them:
//! a byte that is loaded from a word is an `i8`. `remove_missing_integers` takes them out once pointers are lowered.

mod accesses;
mod atomics;
mod blocks;
mod halves;
mod integer_functions;
mod integers;
mod kernel_params;
mod long_arithmetic;
mod long_atomics;
mod operations;
mod orders;
mod phis;
mod printing;
pub mod refusals;
mod rejoin;
mod rules;
mod storage;
#[cfg(test)]
mod tests;
mod variables;
mod vectors;
mod words;

pub use accesses::lower_doubtful_claims;
pub use atomics::place_atomics;
pub use halves::remove_missing as remove_missing_halves;
pub use long_atomics::split as split_long_atomics;
pub use printing::choose_constant_strings;
use rules::{Rules, is_empty};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported, Sizes, Typed};

/// No function may grow past this many instructions, which is more than SPIR-V has ids for.
const MAX_INSTRUCTIONS: usize = 1 << 22;
/// The whole module may not make more than this many, which bounds the compiler's memory.
const MAX_BUILT: usize = 1 << 23;

pub fn legalise(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let rules = Rules { profile: &config.profile, widths: Sizes::INTEGER_WIDTHS };
    blocks::copy_by_value_params(module, rules);
    if !config.profile.memory.helpers_see_workgroup_variables {
        variables::pass_local_variables(module);
    }
    if !config.profile.memory.has_private_globals {
        variables::allocate_thread_locals(module)?;
    }
    kernel_params::retype(module)?;
    orders::lower(module, &config.profile)?;
    phis::retype(module)?;
    operations::lower(module, rules)?;
    storage::retype(module, rules)?;
    vectors::split(module, rules)?;
    integers::resize(module, rules)
}

/// Computes in the device's own widths of integer. It changes values and never memory, so it may follow the lowering
/// of pointers. The solver has stored the missing widths as words.
pub fn remove_missing_integers(module: &mut Typed, Context { config, .. }: &mut Context) -> Result<()> {
    let rules = Rules { profile: &config.profile, widths: config.profile.integers.widths };
    if rules.widths == Sizes::INTEGER_WIDTHS {
        return Ok(());
    }
    integer_functions::expand(module, rules)?;
    operations::lower_values(module, rules)?;
    vectors::split(module, rules)?;
    integers::resize(module, rules)
}

/// Removes what the lowerings have left unused, so that it is never refused.
pub fn remove_dead_code(module: &mut Imported, _: &mut Context) -> Result<()> {
    module.remove_dead_code();
    module.remove_unreachable();
    Ok(())
}

fn check_growth(b: &Builder) -> Result<()> {
    let message = if b.body.insts.len() > MAX_INSTRUCTIONS {
        format!("legalisation takes a function past the limit of {MAX_INSTRUCTIONS} instructions")
    } else if b.instructions_built() > MAX_BUILT {
        format!("legalisation takes the module past the limit of {MAX_BUILT} instructions")
    } else {
        return Ok(());
    };
    Err(Diagnostic::of(ErrorKind::Limit, message).in_function(b, b.function))
}

/// An instruction whose types have been replaced, with the types that it had.
struct Retyped<'a> {
    id: InstId,
    inst: Inst,
    old: TypeId,
    old_args: &'a [TypeId],
}

/// The map for values: a struct whose members change is laid out afresh, as it is never in memory.
fn value_map(types: &mut Types, mut replace: impl FnMut(&mut Types, TypeId) -> Option<TypeId>) -> TypeMap {
    TypeMap::new(types, |types, map, ty| {
        replace(types, ty).or_else(|| {
            let members = &types.as_struct(ty)?.members;
            let changes = members.iter().any(|member| map.changes(member.ty));
            let members: Vec<TypeId> = members.iter().map(|member| map.get(member.ty)).collect();
            changes.then(|| types.tuple(&members))
        })
    })
}

/// Replaces the types of values, and shows `lower` each instruction that takes or gives one that changed.
fn retype_values(
    module: &mut Module,
    map: &TypeMap,
    convert: impl FnMut(&mut Module, ConstId, TypeId) -> Option<Value>,
    mut lower: impl FnMut(&mut Builder, &Retyped) -> Result<Rewrite>,
) -> Result<()> {
    let mut affected = Vec::new();
    for (function, body) in module.bodies() {
        let mut changed = rustc_hash::FxHashMap::default();
        for (id, inst) in body.code() {
            let args = inst.args.iter().map(|&arg| module.type_of(body, arg));
            if map.changes(inst.ty) || args.clone().any(|ty| map.changes(ty)) {
                changed.insert(id, (inst.ty, args.collect::<smallvec::SmallVec<[TypeId; 4]>>()));
            }
        }
        affected.extend((!changed.is_empty()).then_some((function, changed)));
    }
    module.retype_values(map, convert);
    for (function, changed) in affected {
        let mut b = Builder::new(module, function);
        b.rewrite(|b, id| match changed.get(&id) {
            Some((old, old_args)) => {
                check_growth(b)?;
                lower(b, &Retyped { id, inst: b.body[id].clone(), old: *old, old_args })
            }
            None => Ok(Rewrite::Keep),
        })?;
        b.body.remove_dead_code();
    }
    Ok(())
}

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

mod accesses;
mod atomics;
mod blocks;
mod integers;
mod long_arithmetic;
mod operations;
pub mod refusals;
mod shared;
mod storage;
mod vectors;
mod words;

pub(crate) use atomics::apply as atomic_result;
pub use atomics::private_atomics;
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, ErrorKind, Result};

use crate::target::Config;

/// No function may grow past this many instructions, which is more than SPIR-V has ids for.
const MAX_INSTRUCTIONS: usize = 1 << 22;

pub fn legalise(module: &mut Module, config: &Config) -> Result<()> {
    let rules = Rules { is_vulkan: config.is_vulkan() };
    blocks::copy_by_value_params(module, rules);
    if !rules.is_vulkan {
        shared::pass_local_variables(module);
    }
    operations::lower(module, rules)?;
    storage::retype(module, rules)?;
    vectors::split(module, rules)?;
    integers::resize(module, rules)
}

/// Which types the target has.
#[derive(Clone, Copy)]
struct Rules {
    is_vulkan: bool,
}

impl Rules {
    #[inline]
    fn is_odd_int(self, types: &Types, ty: TypeId) -> bool {
        matches!(types[ty], Type::Int(bits) if !matches!(bits, 1 | 8 | 16 | 32 | 64))
    }

    #[inline]
    fn is_odd_vector(self, types: &Types, ty: TypeId) -> bool {
        let Type::Vector(lane, count) = types[ty] else { return false };
        let has_length = matches!(count, 2..=4) || !self.is_vulkan && matches!(count, 8 | 16);
        !has_length || !matches!(types[lane], Type::Int(1 | 8 | 16 | 32 | 64) | Type::Float(_))
    }

    /// Whether a scalar or a vector cannot be in memory as it is.
    fn is_odd_in_memory(self, types: &Types, ty: TypeId) -> bool {
        let lane = types.lane(ty);
        let natural_size = types.store_size(lane) * u64::from(types.lanes(ty).next_power_of_two());
        let is_number = matches!(types[lane], Type::Int(_) | Type::Float(_));
        lane == TypeId::BOOL
            || self.is_odd_int(types, ty)
            || self.is_odd_vector(types, ty)
            || is_number && !self.is_vulkan && types.size(ty) != natural_size
    }
}

fn is_empty(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array(..) | Type::Struct(_)) && types.size(ty) == 0
}

fn check_growth(b: &Builder) -> Result<()> {
    if b.body.insts.len() <= MAX_INSTRUCTIONS {
        return Ok(());
    }
    let message = format!("legalisation takes a function past the limit of {MAX_INSTRUCTIONS} instructions");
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

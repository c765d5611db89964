//! Makes one vector access of the accesses to the members of an aligned struct, such as CUDA's `float4`.
//!
//! A variable whose address goes nowhere can overlap nothing else, and what is stored in it is passed straight to its
//! loads, so a copy through a temporary is joined too.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_infer_core::Solved;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Profile};

use super::neighbours::{self, AccessRole, Joined, Neighbour, Neighbours};

const LANE_BYTES: i64 = 4;
/// How many GEPs deep an address is followed.
const DEPTH: usize = 8;

/// An address less its constant offset.
#[derive(Clone, PartialEq, Eq, Hash)]
struct AddressBase {
    root: Value,
    terms: SmallVec<[(Value, i64); 2]>,
}

pub fn join(solved: &mut Solved, Context { config, .. }: &mut Context) -> Result<()> {
    let (module, _) = solved.edit();
    let profile = &config.profile;
    if !profile.memory.alias_widths.contains(32) {
        return Ok(());
    }
    for function in module.definitions() {
        let body = module.body(function);
        let may_lead = |inst: &Inst| {
            matches!(inst.op, Op::Load { align: 8.. } | Op::Store { align: 8.. })
                && is_lane(module, body, inst)
                && may_have_aliases(module, body, address(module, body, inst.pointer()).0.root, profile)
        };
        if body.code().any(|(_, inst)| may_lead(inst)) {
            let b = &mut Builder::new(module, function);
            let temporaries = temporaries(b, &b.body);
            forward_stores(b, &temporaries)?;
            let groups = neighbours::find(b, &b.body, |inst| role(b, inst, &temporaries, profile));
            let vectors: Vec<Joined> = groups.iter().flat_map(|group| vectors_in(b, group)).collect();
            neighbours::join(b, &vectors)?;
        }
    }
    Ok(())
}

fn is_lane(module: &Module, body: &Body, inst: &Inst) -> bool {
    matches!(accessed_type(module, body, inst), TypeId::I32 | TypeId::F32) && !inst.flags.has(Flags::VOLATILE)
}

/// Any other memory would serve the vector lane by lane.
fn may_have_aliases(module: &Module, body: &Body, root: Value, profile: &Profile) -> bool {
    if let Some(global) = module.as_global(root).map(|id| &module.globals[id]) {
        return global.kernel.is_some() || global.space == Space::WORKGROUP && profile.memory.has_workgroup_layout;
    }
    let is_private = module.types.space(module.type_of(body, root)) == Some(Space::FUNCTION);
    !is_private && body.definition(root).is_some_and(|inst| matches!(inst.op, Op::Phi(_) | Op::Param | Op::Select))
}

fn address(module: &Module, body: &Body, pointer: Value) -> (AddressBase, i64) {
    let (mut root, mut constant) = base_and_offset(module, body, pointer);
    let mut terms = SmallVec::new();
    for _ in 0..DEPTH {
        let Some(Inst { op: Op::Offset(offset), args, .. }) = body.definition(root) else { break };
        terms.extend(args[1..].iter().copied().zip(offset.strides.iter().copied()));
        let (inner, more) = base_and_offset(module, body, args[0]);
        root = inner;
        constant = constant.wrapping_add(offset.constant).wrapping_add(more);
    }
    (AddressBase { root, terms }, constant)
}

/// The allocas that are only loaded and stored, at constant offsets.
fn temporaries(module: &Module, body: &Body) -> FxHashSet<Value> {
    let allocas = body.code().filter(|(_, inst)| matches!(inst.op, Op::Alloca { .. }));
    let mut found: FxHashSet<Value> = allocas.map(|(id, _)| id.into()).collect();
    for (id, inst) in body.code() {
        for (position, &arg) in inst.args.iter().enumerate() {
            if found.is_empty() || !module.types.is_pointer(module.type_of(body, arg)) {
                continue;
            }
            let (base, _) = base_and_offset(module, body, arg);
            let is_plain = matches!(inst.op, Op::Load { .. } | Op::Store { .. }) && !inst.flags.has(Flags::VOLATILE);
            if !(is_plain && position == 0) && base_and_offset(module, body, id.into()).0 != base {
                found.remove(&base);
            }
        }
    }
    found
}

/// Replaces each load of a word from a temporary with what the same block last stored there.
fn forward_stores(b: &mut Builder, temporaries: &FxHashSet<Value>) -> Result<()> {
    let mut stored = FxHashMap::<(BlockId, Value), FxHashMap<i64, Value>>::default();
    b.rewrite(|b, id| {
        let inst = &b.body[id];
        if !matches!(inst.op, Op::Load { .. } | Op::Store { .. }) {
            return Ok(Rewrite::Keep);
        }
        let (base, offset) = base_and_offset(b, &b.body, inst.pointer());
        if !temporaries.contains(&base) {
            return Ok(Rewrite::Keep);
        }
        let words = stored.entry((b.block, base)).or_default();
        let ty = inst.ty;
        let is_word = is_lane(b, &b.body, inst) && offset % LANE_BYTES == 0;
        match (inst.stored_value(), words.get(&offset)) {
            (Some(value), _) if is_word => _ = words.insert(offset, value),
            (Some(_), _) => *words = FxHashMap::default(),
            (None, Some(&value)) if is_word => return Ok(Rewrite::Replace(b.bitcast(value, ty))),
            (None, _) => {}
        }
        Ok(Rewrite::Keep)
    })
}

fn role(b: &Builder, inst: &Inst, temporaries: &FxHashSet<Value>, profile: &Profile) -> AccessRole<AddressBase> {
    let (base, offset) = address(b, &b.body, inst.pointer());
    if temporaries.contains(&base.root) {
        AccessRole::Apart
    } else if is_lane(b, &b.body, inst) && offset % LANE_BYTES == 0 && may_have_aliases(b, &b.body, base.root, profile)
    {
        AccessRole::Member(base, offset)
    } else {
        AccessRole::Barrier
    }
}

fn vectors_in(b: &mut Builder, group: &Neighbours) -> Vec<Joined> {
    let mut vectors = Vec::new();
    let mut taken_until = i64::MIN;
    for (&start, leader) in group {
        let align = b.body[leader.id].access_align(&b.types, TypeId::I32);
        let lanes = |count| (0..count).map(|lane| group.get(&start.wrapping_add(lane * LANE_BYTES)).copied()).collect();
        let counts = [4, 2].into_iter().filter(|count| start >= taken_until && count * LANE_BYTES <= align.into());
        let Some(members): Option<Vec<Neighbour>> = counts.filter_map(lanes).next() else { continue };
        taken_until = start.saturating_add(members.len() as i64 * LANE_BYTES);
        let is_float = |member: &Neighbour| accessed_type(b, &b.body, &b.body[member.id]) == TypeId::F32;
        let lane = if members.iter().all(is_float) { TypeId::F32 } else { TypeId::I32 };
        let ty = b.types.vector(lane, members.len() as u32);
        // As a part of a copy would, the vector leaves the choice of the object's type to the other accesses.
        vectors.push(Joined { members, ty, align: b.types.size(ty) as u32, flags: Flags::BULK });
    }
    vectors
}

//! Makes one vector access of the accesses to the members of an aligned struct, such as CUDA's `float4`.
//!
//! ```text
//! %x = load float, ptr %p, align 16                   %v = load <4 x float>, ptr %p, align 16
//! %y = load float, ptr (%p + 4), and so on      =>    %x = extract %v, 0, and so on
//! ```
//!
//! This is load and store vectorisation, within a block. Loads move up to the first of them and stores down to the
//! last, and never past an access that could overlap. A variable whose address goes nowhere can overlap nothing else,
//! and what is stored in it is passed straight to its loads, so a copy through a temporary is merged too.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use crate::support::addresses::base_and_offset;
use crate::target::Profile;

const LANE_BYTES: i64 = 4;
/// How many GEPs deep an address is followed.
const DEPTH: usize = 8;

/// An address less its constant offset.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Base {
    root: Value,
    terms: SmallVec<[(Value, i64); 2]>,
}

/// Accesses of one base that may be reordered, by their offsets, each with its position in the block.
type Run = BTreeMap<i64, (usize, InstId)>;

struct Vector {
    lanes: SmallVec<[InstId; 4]>,
    /// The lane whose instruction becomes the vector's.
    site: usize,
}

pub fn merge_accesses(module: &mut Module, profile: &Profile) -> Result<()> {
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
            let vectors = find_vectors(b, &b.body, &temporaries, profile);
            replace(b, &vectors)?;
        }
    }
    Ok(())
}

fn is_lane(module: &Module, body: &Body, inst: &Inst) -> bool {
    let ty = inst.stored_value().map_or(inst.ty, |value| module.type_of(body, value));
    matches!(ty, TypeId::I32 | TypeId::F32) && !inst.flags.has(Flags::VOLATILE)
}

/// Any other memory would serve the vector lane by lane.
fn may_have_aliases(module: &Module, body: &Body, root: Value, profile: &Profile) -> bool {
    if let Some(global) = module.as_global(root).map(|id| &module.globals[id]) {
        return global.kernel.is_some() || global.space == Space::WORKGROUP && profile.memory.has_workgroup_layout;
    }
    let is_private = module.types.space(module.type_of(body, root)) == Some(Space::FUNCTION);
    !is_private && body.definition(root).is_some_and(|inst| matches!(inst.op, Op::Phi(_) | Op::Param | Op::Select))
}

fn address(module: &Module, body: &Body, pointer: Value) -> (Base, i64) {
    let (mut root, mut constant) = base_and_offset(module, body, pointer);
    let mut terms = SmallVec::new();
    for _ in 0..DEPTH {
        let Some(Inst { op: Op::Offset(offset), args, .. }) = body.definition(root) else { break };
        terms.extend(args[1..].iter().copied().zip(offset.strides.iter().copied()));
        let (inner, more) = base_and_offset(module, body, args[0]);
        (root, constant) = (inner, constant.wrapping_add(offset.constant).wrapping_add(more));
    }
    (Base { root, terms }, constant)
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
        let (words, ty) = (stored.entry((b.block, base)).or_default(), inst.ty);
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

fn find_vectors(module: &Module, body: &Body, temporaries: &FxHashSet<Value>, profile: &Profile) -> Vec<Vector> {
    let (mut loads, mut stores) = (FxHashMap::<Base, Run>::default(), FxHashMap::<Base, Run>::default());
    let mut vectors = Vec::new();
    // A terminator has an effect, so each run ends with its block.
    for (position, (id, inst)) in body.code().enumerate() {
        let mut end = |runs: &mut FxHashMap<Base, Run>| {
            std::mem::take(runs).into_values().for_each(|run| vectors_in(body, &run, &mut vectors));
        };
        if !matches!(inst.op, Op::Load { .. } | Op::Store { .. }) || inst.flags.has(Flags::VOLATILE) {
            if inst.has_effect() || inst.op.is_terminator() || inst.op.is_access() {
                end(&mut loads);
                end(&mut stores);
            }
            continue;
        }
        let (base, offset) = address(module, body, inst.pointer());
        if temporaries.contains(&base.root) {
            continue;
        }
        let joins = is_lane(module, body, inst)
            && offset % LANE_BYTES == 0
            && may_have_aliases(module, body, base.root, profile);
        let is_store = inst.stored_value().is_some();
        let is_apart = joins && stores.get(&base).is_some_and(|run| !run.contains_key(&offset));
        if !is_store || !is_apart {
            end(&mut stores);
        }
        if is_store {
            end(&mut loads);
        }
        if joins {
            let runs = if is_store { &mut stores } else { &mut loads };
            runs.entry(base).or_default().entry(offset).or_insert((position, id));
        }
    }
    vectors
}

fn vectors_in(body: &Body, run: &Run, vectors: &mut Vec<Vector>) {
    let mut taken_until = i64::MIN;
    for (&start, &(_, leader)) in run {
        let (Op::Load { align } | Op::Store { align }) = body[leader].op else { unreachable!("a run holds accesses") };
        let members = |count| (0..count).map(|lane| run.get(&start.wrapping_add(lane * LANE_BYTES)).copied()).collect();
        let counts = [4, 2].into_iter().filter(|count| start >= taken_until && count * LANE_BYTES <= align.into());
        let Some(members): Option<Vec<(usize, InstId)>> = counts.filter_map(members).next() else { continue };
        let in_order = (0..members.len()).map(|lane| (members[lane], lane));
        let site = if body[leader].stored_value().is_some() { in_order.max() } else { in_order.min() };
        taken_until = start.saturating_add(members.len() as i64 * LANE_BYTES);
        let (_, site) = site.expect("a vector has lanes");
        vectors.push(Vector { lanes: members.iter().map(|&(_, id)| id).collect(), site });
    }
}

fn replace(b: &mut Builder, vectors: &[Vector]) -> Result<()> {
    let mut places = FxHashMap::<InstId, (usize, usize)>::default();
    for (index, vector) in vectors.iter().enumerate() {
        places.extend(vector.lanes.iter().enumerate().map(|(lane, &id)| (id, (index, lane))));
    }
    let mut loaded = vec![None; vectors.len()];
    b.rewrite(|b, id| {
        let Some(&(index, lane)) = places.get(&id) else { return Ok(Rewrite::Keep) };
        if lane == vectors[index].site {
            // As a part of a copy would, the vector leaves the choice of the object's type to the other accesses.
            loaded[index] = b.with_flags(Flags::BULK, |b| access(b, &vectors[index]));
        }
        let Some(vector) = loaded[index] else { return Ok(Rewrite::Remove) };
        let value = b.extract(vector, lane as u32);
        Ok(Rewrite::Replace(b.bitcast(value, b.body[id].ty)))
    })
}

/// Emits the vector's load or store, and gives what a load gives.
fn access(b: &mut Builder, &Vector { ref lanes, site }: &Vector) -> Option<Value> {
    let stored: Option<Vec<Value>> = lanes.iter().map(|&id| b.body[id].stored_value()).collect();
    let is_float = |&id: &InstId| super::accesses::accessed_type(b, &b.body[id]) == TypeId::F32;
    let lane = if lanes.iter().all(is_float) { TypeId::F32 } else { TypeId::I32 };
    let (ty, own) = (b.types.vector(lane, lanes.len() as u32), b.body[lanes[site]].pointer());
    let first = b.with_flags(Flags::IN_BOUNDS, |b| b.offset(own, -LANE_BYTES * site as i64, &[]));
    let align = b.types.size(ty) as u32;
    let Some(stored) = stored else { return Some(b.load(ty, first, align)) };
    let values: Vec<Value> = stored.into_iter().map(|value| b.bitcast(value, lane)).collect();
    let vector = b.construct(ty, &values);
    b.store(first, vector, align);
    None
}

//! Divides a segment into the units that are laid out one after another.
//!
//! A *flat* unit is a block with a few harmless instructions. Every invocation runs it, and its branch becomes
//! predicates. A *guarded* unit is any other code, which keeps its control flow and is skipped unless its predicate holds.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::edit::edges::{Cut, cut};
use spv_infer_ir::edit::ssa::{defining_blocks, for_each_use};
use spv_infer_ir::*;

/// A flat block costs this many instructions at most, for the invocations that would not have run it.
const MOST_SPECULATED: usize = 8;
/// How far a use may be from its definition, in blocks, and still be seen to be in the same round.
const NEARBY: usize = 8;

pub enum RowUnit {
    Flat(BlockId),
    /// The other ends of its cuts are flat.
    Guarded {
        entries: Vec<Cut>,
        exits: Vec<Cut>,
    },
}

fn is_harmless(b: &Builder, inst: &Inst) -> bool {
    use BinOp::*;
    match inst.op {
        Op::Binary(op) => !matches!(op, UDiv | SDiv | URem | SRem | FDiv | FRem),
        Op::Load { .. } => b.as_global(inst.pointer()).is_some_and(|global| b.globals[global].space == Space::INPUT),
        Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_) | Op::Select | Op::Phi(_) | Op::Offset(_) | Op::Lane => true,
        Op::Extract(_) | Op::Insert(_) | Op::Construct | Op::Jump(_) | Op::Branch(_) | Op::Unreachable => true,
        _ => false,
    }
}

/// The values that may be used in a later round than the one that computes them. Invocations may wait for a round at the
/// start of each of the `pauses`.
pub fn lasting_values(body: &Body, cfg: &Cfg, pauses: &EntitySet<BlockId>) -> EntitySet<InstId> {
    let defined_in = defining_blocks(body);
    let only_predecessor = |&block: &BlockId| match cfg.predecessors[block][..] {
        [only] if !pauses.contains(block) => Some(only),
        _ => None,
    };
    let mut found = EntitySet::new();
    for_each_use(body, |value, used| {
        let mut way_back = std::iter::successors(Some(used.block), only_predecessor).take(NEARBY);
        found.extend(way_back.all(|block| defined_in[value] != block.into()).then_some(value));
    });
    found
}

/// Moves to the end of `entry` the `lasting` values of a zone that are harmless to compute there, such as an address
/// that depends only on the invocation's id. They then need no phi to get past the code that an invocation skips.
pub fn hoist(
    b: &mut Builder,
    zone: &[BlockId],
    entry: BlockId,
    lasting: &EntitySet<InstId>,
    pinned: &EntitySet<InstId>,
) {
    let code: Vec<InstId> = zone.iter().flat_map(|&block| &b.body.blocks[block].insts).copied().collect();
    let mut fixed: FxHashSet<InstId> = code.iter().copied().collect();
    for &id in &code {
        let inst = &b.body[id];
        let is_invariant = inst.args.iter().filter_map(|arg| arg.as_inst()).all(|arg| !fixed.contains(&arg));
        if inst.ty != TypeId::VOID
            && !matches!(inst.op, Op::Phi(_))
            && is_invariant
            && !pinned.contains(id)
            && is_harmless(b, inst)
        {
            fixed.remove(&id);
        }
    }
    let mut needed = FxHashSet::default();
    let mut moved = Vec::new();
    for &id in code.iter().rev().filter(|id| !fixed.contains(id)) {
        if lasting.contains(id) || needed.contains(&id) {
            needed.extend(b.body[id].args.iter().filter_map(|arg| arg.as_inst()).chain([id]));
            moved.push(id);
        }
    }
    zone.iter().for_each(|&block| b.body.blocks[block].insts.retain(|id| !needed.contains(id)));
    b.before_terminator(entry, |b| b.body.blocks[entry].insts.extend(moved.iter().rev()));
}

/// `blocks` are those of one segment without its sites. The units are in an order in which every edge between them leads forward.
pub fn divide(b: &mut Builder, cfg: &Cfg, blocks: &[BlockId], lasting: &EntitySet<InstId>) -> Vec<RowUnit> {
    let mut components = strong_components(&b.body, blocks);
    let mut is_light = FxHashSet::default();
    // Those that are not light, or lead to one that is not.
    let mut before_work = FxHashSet::default();
    for component in &components {
        let first = component[0];
        let code = || b.body.blocks[first].insts.iter().map(|&id| &b.body[id]);
        let is_cycle = component.len() > 1 || b.body.successors(first).contains(&first);
        let is_short = code().filter(|inst| !matches!(inst.op, Op::Phi(_))).count() <= MOST_SPECULATED;
        // The next round would overwrite such a value, in an invocation that is not there.
        let is_kept = b.body.blocks[first].insts.iter().any(|&id| lasting.contains(id));
        if !is_cycle && is_short && !is_kept && code().all(|inst| is_harmless(b, inst)) {
            is_light.insert(first);
        }
        if !is_light.contains(&first) || b.body.successors(first).iter().any(|next| before_work.contains(next)) {
            before_work.extend(component.iter().copied());
        }
    }
    components.reverse();

    // Each group starts with the component that it is entered by, and takes in those that only it leads to.
    let mut groups = Vec::<Vec<BlockId>>::new();
    let mut guard_of = FxHashMap::<BlockId, usize>::default();
    for component in components {
        let members = entity_set(component.iter().copied());
        let sources = component.iter().flat_map(|&block| &cfg.predecessors[block]).filter(|&&it| !members.contains(it));
        let mut guards = sources.map(|source| guard_of.get(source).copied());
        let first = guards.next().flatten();
        let shared = first.filter(|_| guards.all(|other| other == first) && before_work.contains(&component[0]));
        let group = shared.unwrap_or(groups.len());
        if shared.is_some() || !is_light.contains(&component[0]) {
            guard_of.extend(component.iter().map(|&block| (block, group)));
        }
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].extend(component);
    }

    let mut units = Vec::new();
    let mut moved = FxHashMap::<(BlockId, BlockId), BlockId>::default();
    for (index, group) in groups.iter().enumerate() {
        if !guard_of.contains_key(&group[0]) {
            units.push(RowUnit::Flat(group[0]));
            continue;
        }
        let is_outside = |block: &BlockId| guard_of.get(block) != Some(&index);
        let mut entries = Vec::new();
        let mut edges = Vec::new();
        for &block in group {
            let sources = cfg.predecessors[block].iter().copied().filter(is_outside);
            let mut sources: Vec<BlockId> = sources.map(|from| *moved.get(&(from, block)).unwrap_or(&from)).collect();
            sources.sort_unstable();
            sources.dedup();
            entries.extend((!sources.is_empty()).then(|| cut(b, &sources, block)));
            let targets = b.body.successors(block).iter().copied().filter(is_outside);
            edges.extend(targets.filter(|&target| !is_never_reached(&b.body, target)).map(|target| (target, block)));
        }
        edges.sort_unstable();
        edges.dedup();
        let mut exits = Vec::new();
        for edges in edges.chunk_by(|left, right| left.0 == right.0) {
            let (target, _) = edges[0];
            let exit = cut(b, &edges.iter().map(|&(_, source)| source).collect::<Vec<_>>(), target);
            moved.extend(edges.iter().map(|&(_, source)| ((source, target), exit.to)));
            exits.push(exit);
        }
        units.extend(entries.iter().map(|entry| RowUnit::Flat(entry.from)));
        let landings: Vec<RowUnit> = exits.iter().map(|exit| RowUnit::Flat(exit.to)).collect();
        units.push(RowUnit::Guarded { entries, exits });
        units.extend(landings);
    }
    units
}

/// Whether the block is only an `unreachable`, such as the default of a switch that lists every case.
pub fn is_never_reached(body: &Body, block: BlockId) -> bool {
    body[body.blocks[block].insts[0]].op == Op::Unreachable
}

//! Restores SSA form with phis, after new edges have let control reach a use without passing its definition.
//!
//! Every run must still pass the definition first. The paths that do not are never taken, and bring `undef`:
//!
//! ```text
//! if (a) x = f();                     if (a) x = f();
//! barrier();                  =>      y = phi(x, undef); barrier();
//! if (a) g(x);                        if (a) g(y);
//! ```
//!
//! A phi goes in each block of the definition's iterated dominance frontier that the value is live into, as in the
//! construction of Cytron and others.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::share_phis;
use super::walks::reachable;
use crate::*;

/// The graph before the new edges.
pub struct OldGraph {
    pub cfg: Cfg,
    /// The blocks at whose ends a value is needed only if it was then.
    pub blocks: FxHashSet<BlockId>,
}

/// A repair that has been put off, so that several changes to the graph cost only one set of phis.
#[derive(Clone, Default)]
pub struct Repair {
    /// For each value that has lost a use, the blocks at whose ends it is not needed, though a path leads on to a use.
    dead_ends: FxHashMap<InstId, FxHashSet<BlockId>>,
    /// Whether the new edges only skip forward, and leave each loop its header. No value is then needed round a loop that
    /// holds its definition, and the search for its phis stays between that and its uses.
    is_forward: bool,
}

/// One argument of one instruction. That of a phi is used in the block that it comes from.
#[derive(Clone, Copy)]
pub struct ValueUse {
    pub user: InstId,
    pub position: usize,
    pub block: BlockId,
}

impl ValueUse {
    /// The instruction that the value must be ready before.
    pub fn place(self, body: &Body) -> InstId {
        if matches!(body[self.user].op, Op::Phi(_)) { body.terminator(self.block) } else { self.user }
    }
}

/// A value with the uses that it does not dominate.
pub struct Broken {
    pub value: InstId,
    definer: BlockId,
    pub uses: Vec<ValueUse>,
}

/// What stands for the value at some point.
#[derive(Clone, Copy, PartialEq)]
enum Reaching {
    Undefined,
    Definition,
    /// Whatever does at the start of this block.
    StartOf(BlockId),
}

impl Repair {
    /// The values that are waiting for it.
    pub fn values(&self) -> EntitySet<InstId> {
        entity_set(self.dead_ends.keys().copied())
    }

    /// Follows each change, while what the graph was is still known.
    pub fn note(&mut self, body: &Body, old: &OldGraph) {
        let cfg = Cfg::new(body);
        for broken in broken_uses(body, &Dominators::new(body, &cfg)) {
            let dead_ends = self.dead_ends.entry(broken.value).or_default();
            let was_live = broken.live_out(&old.cfg, |block| dead_ends.contains(&block));
            // An earlier dead end may now be on a row that everyone passes, so they are all found anew.
            let is_dead =
                |block| old.blocks.contains(&block) && (dead_ends.contains(&block) || !was_live.contains(&block));
            *dead_ends = broken.live_out(&cfg, is_dead).into_iter().filter(|&it| is_dead(it)).collect();
        }
    }

    pub fn finish(self, b: &mut Builder) {
        if !self.dead_ends.is_empty() {
            self.add_phis(b.module, &mut b.body);
        }
    }

    /// Mends every use that its definition does not dominate, whether or not it was noted.
    pub fn add_phis(self, module: &mut Module, body: &mut Body) {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(body, &cfg);
        self.add_phis_with(module, body, &cfg, &dominators);
    }

    fn add_phis_with(self, module: &mut Module, body: &mut Body, cfg: &Cfg, dominators: &Dominators) {
        let order = body.order.clone();
        let positions = positions_in(&order);
        let frontiers = LazyCell::new(|| frontiers(&order, cfg, dominators));
        for broken in broken_uses(body, dominators) {
            let at_end = |block: BlockId| match dominators.dominates(broken.definer, block) {
                true => Reaching::Definition,
                false if self.is_forward && positions[block] < positions[broken.definer] => Reaching::Undefined,
                false if self.dead_ends.get(&broken.value).is_some_and(|it| it.contains(&block)) => Reaching::Undefined,
                false => Reaching::StartOf(block),
            };
            let mut joins = Joins::find(cfg, &broken.uses, at_end);
            joins.keep_frontier(&frontiers, dominators, broken.definer);
            joins.drop_trivial(dominators, broken.definer);
            joins.write(module, body, cfg, broken.value, &broken.uses);
        }
    }
}

/// Mends every use in a body whose pointers are typed. `old` is the graph as it was, unless the new edges only skip forward.
pub fn restore_dominance(module: &mut Module, body: &mut Body, old: Option<&OldGraph>) {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    recompute_pointers(module, body, &dominators);
    let mut repair = Repair { is_forward: old.is_none(), ..Repair::default() };
    if let Some(old) = old {
        repair.note(body, old);
    }
    repair.add_phis_with(module, body, &cfg, &dominators);
    share_phis(module, body);
}

/// Mends the uses of logical pointers and of handles, which neither a phi nor memory may hold.
pub fn recompute_pointers(module: &Module, body: &mut Body, dominators: &Dominators) {
    recompute(body, dominators, usize::MAX, |inst| match inst.op {
        Op::Load { .. } | Op::Native(_) => module.types.as_opaque(inst.ty).is_some(),
        _ => matches!(inst.op, Op::Chain { .. }),
    });
}

impl Broken {
    /// The blocks that are met on the way back from the uses to the definition, or to a block that `is_dead`.
    fn live_out(&self, cfg: &Cfg, is_dead: impl Fn(BlockId) -> bool) -> FxHashSet<BlockId> {
        let mut pending: Vec<BlockId> = self.uses.iter().map(|it| it.block).collect();
        let mut live = FxHashSet::default();
        while let Some(block) = pending.pop() {
            let predecessors = cfg.predecessors[block].iter().copied();
            pending.extend(predecessors.filter(|&from| live.insert(from) && from != self.definer && !is_dead(from)));
        }
        live
    }
}

/// For each block, the joins at which its dominance ends.
fn frontiers(order: &[BlockId], cfg: &Cfg, dominators: &Dominators) -> SecondaryMap<BlockId, Vec<BlockId>> {
    let mut frontiers = SecondaryMap::<BlockId, Vec<BlockId>>::new();
    for &join in order {
        for &from in &cfg.predecessors[join] {
            let mut at = Some(from);
            while let Some(block) =
                at.filter(|&it| Some(it) != dominators.parent(join) && frontiers[it].last() != Some(&join))
            {
                frontiers[block].push(join);
                at = dominators.parent(block);
            }
        }
    }
    frontiers
}

/// The block of each instruction that is in one.
pub fn defining_blocks(body: &Body) -> SecondaryMap<InstId, PackedOption<BlockId>> {
    let mut defined_in = SecondaryMap::with_capacity(body.insts.len());
    for (block, id) in body.placed_code() {
        defined_in[id] = block.into();
    }
    defined_in
}

/// Calls `visit` on each use of an instruction or a parameter.
pub fn for_each_use(body: &Body, mut visit: impl FnMut(InstId, ValueUse)) {
    for (own_block, user) in body.placed_code() {
        for (position, arg) in body[user].args.iter().enumerate() {
            let Some(value) = arg.as_inst() else { continue };
            let block = if let Op::Phi(sources) = &body[user].op { sources[position] } else { own_block };
            visit(value, ValueUse { user, position, block });
        }
    }
}

pub fn broken_uses(body: &Body, dominators: &Dominators) -> Vec<Broken> {
    broken_uses_of(body, dominators, |_| true)
}

fn broken_uses_of(body: &Body, dominators: &Dominators, wanted: impl Fn(&Inst) -> bool) -> Vec<Broken> {
    let defined_in = defining_blocks(body);
    let mut broken = BTreeMap::<(InstId, BlockId), Vec<ValueUse>>::new();
    for_each_use(body, |value, used| {
        if let Some(definer) = defined_in[value].expand().filter(|&it| !dominators.dominates(it, used.block))
            && wanted(&body[value])
        {
            broken.entry((value, definer)).or_default().push(used);
        }
    });
    broken.into_iter().map(|((value, definer), uses)| Broken { value, definer, uses }).collect()
}

/// Mends the uses of the instructions that are `wanted`, by computing those again in each block that misses them. A copy's
/// own operands may be out of reach too, and are followed for this many `rounds`.
pub fn recompute(body: &mut Body, dominators: &Dominators, rounds: usize, wanted: impl Fn(&Inst) -> bool) {
    for _ in 0..rounds {
        let first_copy = body.insts.len();
        let mut changed = EntitySet::new();
        let mut copies_before = FxHashMap::<InstId, Vec<InstId>>::default();
        for mut broken in broken_uses_of(body, dominators, &wanted) {
            let original = body[broken.value].clone();
            let mut copy_in = FxHashMap::default();
            // A phi's use is at the end of a block, so any other comes first.
            broken.uses.sort_by_key(|it| matches!(body[it.user].op, Op::Phi(_)));
            for missing in broken.uses {
                let copy = *copy_in.entry(missing.block).or_insert_with(|| {
                    changed.insert(missing.block);
                    copies_before.entry(missing.place(body)).or_default().push(body.insts.next_key());
                    body.insts.push(original.clone())
                });
                body[missing.user].args[missing.position] = copy.into();
            }
        }
        for block in changed.iter() {
            for id in std::mem::take(&mut body.blocks[block].insts) {
                body.blocks[block].insts.extend(copies_before.remove(&id).into_iter().flatten().chain([id]));
            }
        }
        // Only the copies' operands can be missing now.
        let operands = body.insts.values().skip(first_copy).flat_map(|copy| &copy.args);
        if !operands.filter_map(|&arg| body.definition(arg)).any(&wanted) {
            return;
        }
    }
}

/// The blocks that one value is live into.
struct Joins {
    /// Each that may need a phi, with what its predecessors bring.
    phis: Vec<(BlockId, Vec<Reaching>)>,
    /// What stands for the value at the start of each of the others.
    known: FxHashMap<BlockId, Reaching>,
}

impl Joins {
    fn find(cfg: &Cfg, uses: &[ValueUse], at_end: impl Fn(BlockId) -> Reaching) -> Self {
        let mut phis = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<BlockId> = uses.iter().map(|it| it.block).collect();
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                let incoming: Vec<Reaching> = cfg.predecessors[block].iter().map(|&from| at_end(from)).collect();
                for &source in &incoming {
                    if let Reaching::StartOf(earlier) = source {
                        pending.push(earlier);
                    }
                }
                phis.push((block, incoming));
            }
        }
        // The search went backward, and it is quicker to drop phis forward.
        phis.reverse();
        Self { phis, known: FxHashMap::default() }
    }

    /// A block outside the iterated frontier has what its immediate dominator ends with.
    fn keep_frontier(
        &mut self,
        frontiers: &SecondaryMap<BlockId, Vec<BlockId>>,
        dominators: &Dominators,
        definer: BlockId,
    ) {
        let frontier = |block: BlockId| frontiers[block].iter().copied();
        let iterated = FxHashSet::from_iter(reachable(frontier(definer), |_| true, frontier));
        let live: FxHashSet<BlockId> = self.phis.iter().map(|&(block, _)| block).collect();
        for (block, _) in self.phis.extract_if(.., |(block, _)| !iterated.contains(block)) {
            let source = match dominators.parent(block) {
                Some(parent) if dominators.dominates(definer, parent) => Reaching::Definition,
                Some(parent) if live.contains(&parent) => Reaching::StartOf(parent),
                _ => Reaching::Undefined,
            };
            self.known.insert(block, source);
        }
    }

    fn resolve(&self, mut source: Reaching) -> Reaching {
        while let Reaching::StartOf(block) = source
            && let Some(&known) = self.known.get(&block)
        {
            source = known;
        }
        source
    }

    /// A phi of one value and `undef` is that value too, where the value is available on every path.
    fn drop_trivial(&mut self, dominators: &Dominators, definer: BlockId) {
        loop {
            let count = self.phis.len();
            for (block, incoming) in std::mem::take(&mut self.phis) {
                let others = incoming.iter().map(|&it| self.resolve(it)).filter(|&it| it != Reaching::StartOf(block));
                let first = others.clone().find(|&it| it != Reaching::Undefined).unwrap_or(Reaching::Undefined);
                let is_available = match first {
                    Reaching::Undefined => true,
                    Reaching::Definition => definer != block && dominators.dominates(definer, block),
                    Reaching::StartOf(earlier) => dominators.dominates(earlier, block),
                };
                if others.into_iter().all(|other| other == first || other == Reaching::Undefined && is_available) {
                    self.known.insert(block, first);
                } else {
                    self.phis.push((block, incoming));
                }
            }
            if self.phis.len() == count {
                return;
            }
        }
    }

    fn write(&self, module: &mut Module, body: &mut Body, cfg: &Cfg, value: InstId, uses: &[ValueUse]) {
        let Inst { ty, origin, .. } = body[value];
        let undefined = module.undef(ty);
        let mut phi_of = FxHashMap::default();
        for &(block, _) in &self.phis {
            let sources = cfg.predecessors[block].iter().copied().collect();
            let phi = body.create(Op::Phi(sources), ty, Args::new(), origin);
            body.blocks[block].insts.insert(0, phi);
            phi_of.insert(block, phi);
        }
        let value_of = |source| match self.resolve(source) {
            Reaching::Undefined => undefined,
            Reaching::Definition => value.into(),
            Reaching::StartOf(block) => phi_of[&block].into(),
        };
        for (block, incoming) in &self.phis {
            body[phi_of[block]].args = incoming.iter().map(|&source| value_of(source)).collect();
        }
        for &ValueUse { user, position, block } in uses {
            body[user].args[position] = value_of(Reaching::StartOf(block));
        }
    }
}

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
//! Each join that the value is live into gets a phi, and those that merge only one value are dropped again, as in
//! Aycock and Horspool's construction.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_core::ir::*;

/// The graph before the new edges.
pub struct OldGraph {
    pub cfg: Cfg,
    /// The blocks at whose ends a value is needed only if it was then.
    pub blocks: FxHashSet<BlockId>,
}

impl OldGraph {
    /// The blocks at whose ends a value was live, if these are its uses.
    fn live_out(&self, definer: BlockId, uses: &[Use]) -> FxHashSet<BlockId> {
        let mut pending: Vec<BlockId> = uses.iter().map(|it| it.block).collect();
        let mut live = FxHashSet::default();
        while let Some(block) = pending.pop() {
            let predecessors = self.cfg.predecessors[block].iter().copied();
            pending.extend(predecessors.filter(|&from| live.insert(from) && from != definer));
        }
        live
    }
}

/// One argument of one instruction. That of a phi is used in the block that it comes from.
#[derive(Clone, Copy)]
struct Use {
    user: InstId,
    position: usize,
    block: BlockId,
}

/// What stands for the value at some point.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Undefined,
    Definition,
    /// Whatever does at the start of this block.
    StartOf(BlockId),
}

pub fn repair(b: &mut Builder, old: &OldGraph) {
    b.settle();
    let cfg = Cfg::new(&b.body);
    let dominators = Dominators::new(&b.body, &cfg);
    for (value, definer, uses) in broken_uses(&b.body, &dominators) {
        let live_out = old.live_out(definer, &uses);
        let at_end = |block: BlockId| {
            let is_dead = old.blocks.contains(&block) && !live_out.contains(&block);
            match (dominators.dominates(definer, block), is_dead) {
                (true, _) => Source::Definition,
                (false, true) => Source::Undefined,
                (false, false) => Source::StartOf(block),
            }
        };
        let mut joins = Joins::find(&cfg, &uses, at_end);
        joins.drop_trivial(&dominators, definer);
        joins.write(b, &cfg, value, &uses);
    }
}

/// Each value that has uses which it does not dominate, with its block and those uses.
fn broken_uses(body: &Body, dominators: &Dominators) -> Vec<(InstId, BlockId, Vec<Use>)> {
    let mut defined_in = SecondaryMap::<InstId, PackedOption<BlockId>>::with_capacity(body.insts.len());
    for (block, id) in body.placed_code() {
        defined_in[id] = block.into();
    }
    let mut broken = std::collections::BTreeMap::<(InstId, BlockId), Vec<Use>>::new();
    for (own_block, user) in body.placed_code() {
        for (position, arg) in body[user].args.iter().enumerate() {
            let block = if let Op::Phi(sources) = &body[user].op { sources[position] } else { own_block };
            if let Some(value) = arg.as_inst()
                && let Some(definer) = defined_in[value].expand()
                && !dominators.dominates(definer, block)
            {
                broken.entry((value, definer)).or_default().push(Use { user, position, block });
            }
        }
    }
    broken.into_iter().map(|((value, definer), uses)| (value, definer, uses)).collect()
}

/// The blocks that one value is live into.
struct Joins {
    /// Each that may need a phi, with what its predecessors bring.
    phis: Vec<(BlockId, Vec<Source>)>,
    /// What stands for the value at the start of each of the others.
    known: FxHashMap<BlockId, Source>,
}

impl Joins {
    fn find(cfg: &Cfg, uses: &[Use], at_end: impl Fn(BlockId) -> Source) -> Self {
        let mut phis = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending: Vec<BlockId> = uses.iter().map(|it| it.block).collect();
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                let incoming: Vec<Source> = cfg.predecessors[block].iter().map(|&from| at_end(from)).collect();
                for &source in &incoming {
                    if let Source::StartOf(earlier) = source {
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

    fn resolve(&self, mut source: Source) -> Source {
        while let Source::StartOf(block) = source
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
                let others = incoming.iter().map(|&it| self.resolve(it)).filter(|&it| it != Source::StartOf(block));
                let first = others.clone().find(|&it| it != Source::Undefined).unwrap_or(Source::Undefined);
                let is_available = match first {
                    Source::Undefined => true,
                    Source::Definition => definer != block && dominators.dominates(definer, block),
                    Source::StartOf(earlier) => dominators.dominates(earlier, block),
                };
                if others.into_iter().all(|other| other == first || other == Source::Undefined && is_available) {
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

    fn write(&self, b: &mut Builder, cfg: &Cfg, value: InstId, uses: &[Use]) {
        let Inst { ty, origin, .. } = b.body[value];
        let undefined = b.undef(ty);
        let mut phi_of = FxHashMap::default();
        for &(block, _) in &self.phis {
            let sources = cfg.predecessors[block].iter().copied().collect();
            let phi = b.body.create(Op::Phi(sources), ty, Args::new(), origin);
            b.body.blocks[block].insts.insert(0, phi);
            phi_of.insert(block, phi);
        }
        let value_of = |source| match self.resolve(source) {
            Source::Undefined => undefined,
            Source::Definition => value.into(),
            Source::StartOf(block) => phi_of[&block].into(),
        };
        for (block, incoming) in &self.phis {
            b.body[phi_of[block]].args = incoming.iter().map(|&source| value_of(source)).collect();
        }
        for &Use { user, position, block } in uses {
            b.body[user].args[position] = value_of(Source::StartOf(block));
        }
    }
}

//! Finds the loops that may wait for another invocation, and has each round of them yield.
//!
//! Lanes that run in step leave a loop together. So one that has taken a lock never gets to release it, while another
//! spins on it (ElTantawy and Aamodt, "MIMD Synchronization on SIMT Architectures", 2016):
//!
//! ```text
//! while (atomic_exchange(&lock, 1)) {}      =>      while (atomic_exchange(&lock, 1)) yield();
//! ```
//!
//! A loop *spins* if an exit depends on one of its own `polls`. A way round that only retries a failed
//! compare-and-exchange does not count, since it is taken only when another invocation has made progress.

use rustc_hash::FxHashSet;
use spv_infer_ir::edit::edges::gather;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{meet, native_scope, party_of};
use spv_infer_targets::{Context, Imported};

use super::named::is_for_all;
use super::polls::{Pollers, Polls, copied_loads};
use super::waits::Waits;

/// The runtime's own loops never wait.
pub fn yield_in_spin_loops(module: &mut Imported, _: &mut Context) -> Result<()> {
    let mut pollers = Pollers::default();
    let polls_in = |module: &Module, pollers: &Pollers, id: FuncId| {
        let function = &module.functions[id];
        !function.is_runtime && function.body.iter().any(|body| body.code().any(|it| pollers.may_poll(body, it.1)))
    };
    if !module.functions.keys().any(|id| polls_in(module, &pollers, id)) {
        return Ok(());
    }
    let graph = module.call_graph();
    let waits = Waits::new(module, &graph);
    for id in graph.bottom_up() {
        if !polls_in(module, &pollers, id) {
            continue;
        }
        let body = module.body(id);
        let returns = |block| body[body.terminator(block)].op == Op::Return;
        let joins = PostDominators::new(body, &Cfg::new(body), returns, |_| false);
        let polls = Polls { module, body, joins, pollers: &pollers, copied: copied_loads(body) };
        let spin = |cycle| Some((polls.spinning_edges(cycle)?, waits.is_wait(module, body, cycle)));
        let cycles = Cycles::among(body, &body.order);
        let spins: Vec<_> = cycles.iter().filter_map(spin).collect();
        let by_result = polls.is_in_result();
        let by_memory = polls.is_in_memory();
        pollers.by_result.extend(by_result.then_some(id));
        pollers.by_memory.extend(by_memory.then_some(id));
        let mut b = Builder::new(module, id);
        for ((latches, head), is_wait) in spins {
            let block = gather(&mut b, &latches, head);
            let emit = |b: &mut Builder| meet(b, Party::Yield, Exchange::Nothing, TypeId::VOID, &[]);
            b.before_terminator(block, |b| b.with_flags(Flags::VOLATILE.when(is_wait), emit));
        }
    }
    Ok(())
}

impl Polls<'_> {
    /// The sources of the back edges by which a cycle may spin, and its head.
    fn spinning_edges(&self, cycle: &[BlockId]) -> Option<(Vec<BlockId>, BlockId)> {
        let body = self.body;
        let dependence = self.dependence(cycle, cycle)?.values;
        let members: FxHashSet<BlockId> = cycle.iter().copied().collect();
        // A check that leads to a panic is no way out, unless there is no other.
        let is_exit = |next: &BlockId| {
            !members.contains(next) && self.joins.reaches_sink(*next) == self.joins.reaches_sink(cycle[0])
        };
        if !cycle.iter().any(|&block| dependence.branches_apart(block) && body.successors(block).iter().any(is_exit)) {
            return None;
        }
        let in_cycle: FxHashSet<InstId> = cycle.iter().flat_map(|&it| &body.blocks[it].insts).copied().collect();
        let mut latches = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![cycle[0]];
        while let Some(block) = pending.pop() {
            if !members.contains(&block) || !seen.insert(block) || self.has_barrier(block) {
                continue;
            }
            let onward: Vec<BlockId> = self.edges_without_progress(block, &in_cycle).collect();
            latches.extend(onward.contains(&cycle[0]).then_some(block));
            pending.extend(onward);
        }
        (!latches.is_empty()).then_some((latches, cycle[0]))
    }

    /// At a barrier of the workgroup, everyone else gets a turn anyway.
    fn has_barrier(&self, block: BlockId) -> bool {
        self.body.blocks[block].insts.iter().map(|&id| &self.body[id]).any(|inst| {
            party_of(inst) == Some(Party::Workgroup)
                || is_for_all(self.module, inst)
                || native_scope(self.module, inst) == Some(Scope::Workgroup)
        })
    }

    /// A block's successors, but for one that it takes only when another invocation has changed the word first.
    fn edges_without_progress(&self, block: BlockId, in_cycle: &FxHashSet<InstId>) -> impl Iterator<Item = BlockId> {
        let last = &self.body[self.body.terminator(block)];
        let is_retry = move |position| {
            matches!(last.op, Op::Branch(_)) && self.implies_race(last.args[0], position == 0, in_cycle)
        };
        last.op.targets().iter().enumerate().filter(move |&(position, _)| !is_retry(position)).map(|(_, &next)| next)
    }

    /// Whether `condition == outcome` shows that a compare-and-exchange found another value than was last seen there.
    fn implies_race(&self, condition: Value, outcome: bool, in_cycle: &FxHashSet<InstId>) -> bool {
        let Some(inst) = self.body.definition(self.plain(condition)) else { return false };
        match (&inst.op, &inst.args[..]) {
            (Op::Binary(BinOp::Xor), &[inner, mask]) if self.module.as_bits(mask) == Some(1) => {
                self.implies_race(inner, !outcome, in_cycle)
            }
            (Op::Binary(op @ (BinOp::And | BinOp::Or)), parts) if (*op == BinOp::And) == outcome => {
                parts.iter().any(|&part| {
                    self.body.definition(part).is_some_and(|it| !matches!(it.op, Op::Binary(_)))
                        && self.implies_race(part, outcome, in_cycle)
                })
            }
            (Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)), &[left, right]) => {
                let is_failure = |[found, expected]: [Value; 2]| {
                    self.body.definition(found).is_some_and(|exchange| {
                        matches!(exchange.op, Op::Atomic(AtomicOp::CompareExchange, ..))
                            && self.plain(exchange.args[1]) == expected
                            && expected.as_inst().is_some_and(|id| in_cycle.contains(&id))
                            && self.is_last_seen(expected, in_cycle, &mut FxHashSet::default())
                    })
                };
                let [left, right] = [left, right].map(|side| self.plain(side));
                (*predicate == IntPredicate::Ne) == outcome && (is_failure([left, right]) || is_failure([right, left]))
            }
            _ => false,
        }
    }

    /// Whether it is just what a read in the cycle gave, or a first guess from before the cycle.
    fn is_last_seen(&self, value: Value, in_cycle: &FxHashSet<InstId>, seen: &mut FxHashSet<InstId>) -> bool {
        let Some(id) = self.plain(value).as_inst().filter(|id| in_cycle.contains(id)) else { return false };
        match &self.body[id].op {
            Op::Atomic(AtomicOp::Load | AtomicOp::CompareExchange, ..) | Op::Load { .. } => true,
            Op::Phi(sources) if seen.insert(id) => sources.iter().zip(&self.body[id].args).all(|(&from, &incoming)| {
                !in_cycle.contains(&self.body.terminator(from)) || self.is_last_seen(incoming, in_cycle, seen)
            }),
            _ => false,
        }
    }

    /// The value under any bit casts, and outside any struct that was only made to be taken apart.
    fn plain(&self, mut value: Value) -> Value {
        while let Some(inst) = self.body.definition(value) {
            value = match (&inst.op, inst.args.first().and_then(|&first| self.body.definition(first))) {
                (Op::Cast(CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr), _) => inst.args[0],
                (Op::Extract(path), Some(Inst { op: Op::Construct, args, .. })) if path.len() == 1 => {
                    args[path[0] as usize]
                }
                _ => break,
            };
        }
        value
    }
}

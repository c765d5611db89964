//! Finds the loops that may wait for another invocation, and has each round of them yield.
//!
//! Lanes that run in step leave a loop together. So one that has taken a lock never gets to release it, while another
//! spins on it (ElTantawy and Aamodt, "MIMD Synchronization on SIMT Architectures", 2016):
//!
//! ```text
//! while (atomic_exchange(&lock, 1)) {}      =>      while (atomic_exchange(&lock, 1)) yield();
//! ```
//!
//! A loop *spins* if an exit depends on a *poll* inside it, which is an atomic or volatile read. Two common loops never
//! wait, and are left alone: one that takes tickets from a counter, and one that retries a failed compare-and-exchange.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use spv_infer_core::ir::*;

use super::divergence::{Divergence, Variance};
use super::named::is_for_all;
use crate::support::addresses::underlying_object;
use crate::support::edges::gather;
use crate::support::entity_set;
use crate::support::meetings::{meet, native_scope, party_of};

/// The runtime's own loops never wait.
pub fn yield_in_spin_loops(module: &mut Module) {
    let reads = |inst: &Inst| matches!(inst.op, Op::Atomic(..)) || inst.flags.has(Flags::VOLATILE);
    let is_own = |id: FuncId| !module.functions[id].is_runtime;
    if !module.bodies().any(|(id, body)| is_own(id) && body.code().any(|(_, inst)| reads(inst))) {
        return;
    }
    // The functions whose results depend on a poll.
    let mut pollers = EntitySet::new();
    for id in CallGraph::new(module).bottom_up() {
        let Some(body) = module.functions[id].body.as_ref().filter(|_| !module.functions[id].is_runtime) else {
            continue;
        };
        if !body.code().any(|(_, inst)| is_poll(body, inst, &pollers)) {
            continue;
        }
        let cfg = Cfg::new(body);
        let joins = PostDominators::new(body, &cfg, |block| body[body.terminator(block)].op == Op::Return, |_| false);
        let search = Search { module, body, joins, pollers: &pollers };
        let spins: Vec<_> =
            Cycles::among(body, &body.order).iter().filter_map(|it| search.spinning_edges(it)).collect();
        if search.gives_poll() {
            pollers.insert(id);
        }
        let mut b = Builder::new(module, id);
        for (latches, head) in spins {
            let block = gather(&mut b, &latches, head);
            b.before_terminator(block, |b| meet(b, Party::Yield, Exchange::Nothing, TypeId::VOID, &[]));
        }
    }
}

fn is_local(body: &Body, pointer: Value) -> bool {
    body.definition(underlying_object(body, pointer)).is_some_and(|inst| matches!(inst.op, Op::Alloca { .. }))
}

fn is_poll(body: &Body, inst: &Inst, pollers: &EntitySet<FuncId>) -> bool {
    match inst.op {
        Op::Atomic(op, ..) => op != AtomicOp::Store && !is_local(body, inst.pointer()),
        Op::Load { .. } => inst.flags.has(Flags::VOLATILE) && !is_local(body, inst.pointer()),
        Op::Call(callee) => pollers.contains(callee),
        _ => false,
    }
}

struct Search<'a> {
    module: &'a Module,
    body: &'a Body,
    joins: PostDominators,
    pollers: &'a EntitySet<FuncId>,
}

impl Search<'_> {
    fn code(&self, blocks: &[BlockId]) -> impl Iterator<Item = (BlockId, InstId)> {
        blocks.iter().flat_map(|&block| self.body.blocks[block].insts.iter().map(move |&id| (block, id)))
    }

    /// What depends on the polls in `blocks`, if there are any. A poll's result is followed through variables too.
    fn dependence(&self, blocks: &[BlockId]) -> Option<Divergence<'_>> {
        let body = self.body;
        let ids = || self.code(blocks).map(|(_, id)| id);
        let is_source = |&id: &InstId| is_poll(body, &body[id], self.pollers) && !self.takes_ticket(id, blocks);
        let mut sources = entity_set(ids().filter(is_source));
        while !sources.is_empty() {
            let variance = |id| if sources.contains(id) { Variance::Divergent } else { Variance::OfOperands };
            let found = Divergence::new(body, &self.joins, None, variance);
            let stores = self.code(blocks).filter(|&(block, id)| {
                matches!(body[id].op, Op::Store { .. })
                    && (found.is_parted(block) || found.diverges(body[id].args[1], block))
            });
            let written: FxHashSet<Value> = stores.map(|(_, id)| underlying_object(body, body[id].pointer())).collect();
            let reloads = |&id: &InstId| {
                matches!(body[id].op, Op::Load { .. })
                    && is_local(body, body[id].pointer())
                    && written.contains(&underlying_object(body, body[id].pointer()))
            };
            let more: Vec<InstId> = ids().filter(reloads).filter(|&id| !sources.contains(id)).collect();
            if more.is_empty() {
                return Some(found);
            }
            sources.extend(more);
        }
        None
    }

    /// Whether it moves a counter on, and nothing else in `blocks` moves that back.
    fn takes_ticket(&self, id: InstId, blocks: &[BlockId]) -> bool {
        let inst = &self.body[id];
        let Op::Atomic(AtomicOp::Add | AtomicOp::Sub | AtomicOp::UIncWrap, ..) = inst.op else { return false };
        let undoes = |other: &Inst| {
            matches!(other.op, Op::Atomic(..) | Op::Store { .. })
                && other.pointer() == inst.pointer()
                && (other.op != inst.op || other.args[1] != inst.args[1])
        };
        self.module.as_bits(inst.args[1]).is_some_and(|step| step != 0)
            && !self.code(blocks).any(|it| undoes(&self.body[it.1]))
    }

    fn gives_poll(&self) -> bool {
        let Some(dependence) = self.dependence(&self.body.order) else { return false };
        self.body.order.iter().any(|&block| {
            let last = &self.body[self.body.terminator(block)];
            let depends = |&result: &Value| dependence.is_parted(block) || dependence.diverges(result, block);
            last.op == Op::Return && last.args.iter().any(depends)
        })
    }

    /// The sources of the back edges by which a cycle may spin, and its head.
    fn spinning_edges(&self, cycle: &[BlockId]) -> Option<(Vec<BlockId>, BlockId)> {
        let body = self.body;
        let dependence = self.dependence(cycle)?;
        let members: FxHashSet<BlockId> = cycle.iter().copied().collect();
        // A check that leads to a panic is no way out, unless there is no other.
        let is_exit = |next: &BlockId| {
            !members.contains(next) && self.joins.reaches_sink(*next) == self.joins.reaches_sink(cycle[0])
        };
        if !cycle.iter().any(|&block| dependence.branches_apart(block) && body.successors(block).iter().any(is_exit)) {
            return None;
        }
        let mut latches = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![cycle[0]];
        while let Some(block) = pending.pop() {
            if !members.contains(&block) || !seen.insert(block) || self.has_barrier(block) {
                continue;
            }
            let onward: Vec<BlockId> = self.edges_without_progress(block, &members).collect();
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
    fn edges_without_progress(&self, block: BlockId, cycle: &FxHashSet<BlockId>) -> impl Iterator<Item = BlockId> {
        let last = &self.body[self.body.terminator(block)];
        let in_cycle: FxHashSet<InstId> = cycle.iter().flat_map(|&it| &self.body.blocks[it].insts).copied().collect();
        let is_retry = move |position| {
            matches!(last.op, Op::Branch(_)) && self.implies_race(last.args[0], position == 0, &in_cycle)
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

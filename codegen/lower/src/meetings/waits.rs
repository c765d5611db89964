//! Tells a loop that is there to wait from one that works and only polls in passing.
//!
//! To yield, a kernel inlines each function that leads to the loop. An interpreter that polls for an interrupt is too
//! large for that, and never waits. So such a kernel's progress is left to the driver, with a warning. A kernel with a loop
//! that may wait keeps its yields, and is refused if it is too large.

use std::cell::LazyCell;

use cranelift_entity::EntitySet;
use spv_infer_ir::edit::inline::inlined_sizes;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{is_meeting, party_of};

use super::polls::Pollers;

/// A loop or a function with more instructions than this, counting its callees', does more than try for a lock.
const MOST_INSTRUCTIONS_OF_A_TRY: usize = 256;

pub fn drop_unaffordable_yields(module: &mut Module) -> Result<()> {
    if !module.has_flat_pointers || !module.code().any(is_yield) {
        return Ok(());
    }
    let graph = module.call_graph();
    let with_yields = inlined_sizes(module, &graph, &graph.reaching(module, is_meeting));
    let without = inlined_sizes(module, &graph, &graph.reaching(module, |inst| is_meeting(inst) && !is_yield(inst)));
    let budget = limits::yield_budget(module);
    let waits = LazyCell::new(|| Waits::new(module, &graph));
    let is_large = |&&kernel: &&FuncId| {
        with_yields[kernel].saturating_sub(without[kernel]) > budget
            && !graph.reached_from(&[kernel]).into_iter().any(|function| waits.are_in(function))
    };
    let (large, small): (Vec<FuncId>, Vec<FuncId>) = module.entries().iter().partition(is_large);
    let kept = entity_set(graph.reached_from(&small));
    for function in graph.reached_from(&large).into_iter().filter(|&it| !kept.contains(it)) {
        if module.functions[function].body.iter().flat_map(Body::code).any(|(_, inst)| is_yield(inst)) {
            let remove = |b: &mut Builder, id| Ok(if is_yield(&b.body[id]) { Rewrite::Remove } else { Rewrite::Keep });
            Builder::new(module, function).rewrite(remove)?;
        }
    }
    for kernel in large {
        let warning = Diagnostic::new("this kernel is too large for its loops that poll memory to let others run");
        let warning = warning.note("if such a loop waits for an invocation of its own subgroup, it may never end");
        let warning = warning.in_function(module, kernel);
        module.warnings.push(warning);
    }
    Ok(())
}

fn is_yield(inst: &Inst) -> bool {
    party_of(inst) == Some(Party::Yield)
}

struct Waits<'a> {
    module: &'a Module,
    /// The small functions that poll, and those that update an atomic.
    polls: EntitySet<FuncId>,
    updates: EntitySet<FuncId>,
}

fn is_update(inst: &Inst) -> bool {
    matches!(inst.op, Op::Atomic(op, ..) if !matches!(op, AtomicOp::Load | AtomicOp::Store))
}

impl<'a> Waits<'a> {
    fn new(module: &'a Module, graph: &CallGraph) -> Self {
        let sizes = inlined_sizes(module, graph, &entity_set(module.definitions()));
        let small = |reaching: EntitySet<FuncId>| {
            entity_set(reaching.iter().filter(|&function| sizes[function] <= MOST_INSTRUCTIONS_OF_A_TRY))
        };
        let is_poll = |inst: &Inst| matches!(inst.op, Op::Atomic(..)) || inst.flags.has(Flags::VOLATILE);
        Self {
            module,
            polls: small(graph.reaching(module, is_poll)),
            updates: small(graph.reaching(module, is_update)),
        }
    }

    fn are_in(&self, function: FuncId) -> bool {
        let Some(body) = &self.module.functions[function].body else { return false };
        body.code().any(|(_, inst)| is_yield(inst))
            && Cycles::among(body, &body.order).iter().any(|cycle| self.is_wait(body, cycle))
    }

    /// A loop waits if only a poll ends it. So does a small one that tries for a lock, or that changes nothing,
    /// unless it gives up after a fixed number of rounds.
    fn is_wait(&self, body: &Body, cycle: &[BlockId]) -> bool {
        let ids = || cycle.iter().flat_map(|&block| &body.blocks[block].insts).copied();
        let insts = || ids().map(|id| &body[id]);
        if !insts().any(is_yield) || self.is_counted(body, cycle) {
            return false;
        }
        let tries = |inst: &Inst| is_update(inst) || matches!(inst.op, Op::Call(it) if self.updates.contains(it));
        let works = |inst: &Inst| matches!(inst.op, Op::Store { .. } | Op::Call(_) | Op::CallIndirect | Op::Phi(_));
        if insts().nth(MOST_INSTRUCTIONS_OF_A_TRY).is_none() && (insts().any(tries) || !insts().any(works)) {
            return true;
        }
        let blocks = entity_set(cycle.iter().copied());
        let code = entity_set(ids());
        // A check that leads to a panic is no way out.
        let is_exit = |&next: &BlockId| !blocks.contains(next) && body[body.terminator(next)].op != Op::Unreachable;
        let mut exits = cycle.iter().filter(|&&block| body.successors(block).iter().any(is_exit));
        exits.all(|&block| !self.changes_by_itself(body, &code, body[body.terminator(block)].args[0]))
    }

    /// Whether the loop leaves, before it yields, once a counter has reached a constant.
    fn is_counted(&self, body: &Body, cycle: &[BlockId]) -> bool {
        let counts = |next: Value| {
            let Some(Inst { op: Op::Binary(BinOp::Add), args, .. }) = body.definition(next) else { return false };
            let is_carried = body.phis(cycle[0]).any(|phi| args[0] == phi.into() && body[phi].args.contains(&next));
            is_carried && self.module.as_bits(args[1]).is_some_and(|step| step != 0)
        };
        let yields = |block: BlockId| body.blocks[block].insts.iter().any(|&id| is_yield(&body[id]));
        let leaves_by_count = |block: BlockId| {
            let last = &body[body.terminator(block)];
            let (Op::Branch(targets), Some(test)) = (&last.op, last.args.first().and_then(|&it| body.definition(it)))
            else {
                return false;
            };
            let is_last_round =
                matches!(test.op, Op::ICmp(_)) && counts(test.args[0]) && test.args[1].as_inst().is_none();
            is_last_round && targets.iter().any(|&it| yields(it)) && targets.iter().any(|it| !cycle.contains(it))
        };
        cycle.iter().any(|&block| leaves_by_count(block))
    }

    /// Whether a condition is computed in the loop, and from no poll.
    fn changes_by_itself(&self, body: &Body, code: &EntitySet<InstId>, condition: Value) -> bool {
        let pollers = Pollers::default();
        let mut seen = EntitySet::new();
        let mut pending = vec![condition];
        while let Some(value) = pending.pop() {
            let Some(id) = value.as_inst().filter(|&id| code.contains(id) && seen.insert(id)) else { continue };
            match body[id].op {
                Op::Call(callee) if self.polls.contains(callee) => return false,
                _ if pollers.may_poll(body, &body[id]) => return false,
                Op::Load { .. } | Op::Call(_) | Op::CallIndirect => {}
                _ => pending.extend(&body[id].args),
            }
        }
        !seen.is_empty()
    }
}

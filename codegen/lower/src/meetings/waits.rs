//! Tells a loop that is there to wait from one that works and only polls in passing.
//!
//! To yield, a kernel inlines each function that leads to the loop. An interpreter that polls for an interrupt is too
//! large for that, and never waits. So such a kernel's progress is left to the driver, with a warning. A kernel with a loop
//! that may wait keeps its yields, and is refused if it is too large. The yield of such a loop is marked as volatile.

use cranelift_entity::EntitySet;
use spv_infer_ir::edit::inline::inlined_sizes;
use spv_infer_ir::edit::walks::reachable;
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
    let waiting = graph.reaching(module, |inst| is_yield(inst) && inst.flags.has(Flags::VOLATILE));
    let is_large =
        |&&kernel: &&FuncId| with_yields[kernel].saturating_sub(without[kernel]) > budget && !waiting.contains(kernel);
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

pub struct Waits {
    /// The small functions that poll, and those that update an atomic.
    polls: EntitySet<FuncId>,
    updates: EntitySet<FuncId>,
}

fn is_atomic_or_volatile(inst: &Inst) -> bool {
    matches!(inst.op, Op::Atomic(..)) || inst.flags.has(Flags::VOLATILE)
}

fn is_update(inst: &Inst) -> bool {
    matches!(inst.op, Op::Atomic(op, ..) if !matches!(op, AtomicOp::Load | AtomicOp::Store))
}

impl Waits {
    pub fn new(module: &Module, graph: &CallGraph) -> Self {
        let sizes = inlined_sizes(module, graph, &entity_set(module.definitions()));
        let recurs = graph.reaching(module, |inst| matches!(inst.op, Op::Call(callee) if graph.is_recursive(callee)));
        let is_small = |&it: &FuncId| sizes[it] <= MOST_INSTRUCTIONS_OF_A_TRY && !recurs.contains(it);
        let small = |wanted: fn(&Inst) -> bool| entity_set(graph.reaching(module, wanted).iter().filter(is_small));
        Self { polls: small(is_atomic_or_volatile), updates: small(is_update) }
    }

    /// A loop that spins waits if only a poll ends it. So does a small one that tries for a lock, or that changes nothing,
    /// unless it gives up after a fixed number of rounds.
    pub fn is_wait(&self, module: &Module, body: &Body, cycle: &[BlockId]) -> bool {
        let is_counted = |phi: InstId| {
            let counter = Counter::of(module, body, phi);
            counter.is_some_and(|it| [phi.into(), it.next].contains(&it.tested) && it.bound.as_inst().is_none())
        };
        if body.phis(cycle[0]).any(is_counted) {
            return false;
        }
        let ids = || cycle.iter().flat_map(|&block| &body.blocks[block].insts).copied();
        let insts = || ids().map(|id| &body[id]);
        let blocks = entity_set(cycle.iter().copied());
        let code = entity_set(ids());
        // A check that leads to a panic is no way out.
        let is_exit = |&next: &BlockId| !blocks.contains(next) && body[body.terminator(next)].op != Op::Unreachable;
        let exits = cycle.iter().filter(|&&block| body.successors(block).iter().any(is_exit));
        let conditions: Vec<_> = exits.map(|&it| sources(body, &code, &body[body.terminator(it)].args[..1])).collect();
        // A loop that reads another place in each round makes progress of its own.
        let stays = |inst: &Inst| {
            sources(body, &code, &inst.args[..inst.args.len().min(1)]).iter().all(|it| !matches!(it.op, Op::Phi(_)))
        };
        let is_poll = |inst: &&Inst| {
            stays(inst)
                && (Pollers::default().may_poll(body, inst)
                    || matches!(inst.op, Op::Call(it) if self.polls.contains(it)))
        };
        let is_try = |inst: &&Inst| {
            stays(inst) && (is_update(inst) || matches!(inst.op, Op::Call(it) if self.updates.contains(it)))
        };
        let works = |inst: &Inst| matches!(inst.op, Op::Store { .. } | Op::Call(_) | Op::CallIndirect | Op::Phi(_));
        let is_small = insts().nth(MOST_INSTRUCTIONS_OF_A_TRY).is_none();
        conditions.iter().all(|sources| sources.is_empty() || sources.iter().any(is_poll))
            || is_small && (conditions.iter().flatten().any(is_try) || !insts().any(works))
    }
}

/// The instructions among `code` that some values are computed from, back as far as any that reads memory.
fn sources<'b>(body: &'b Body, code: &EntitySet<InstId>, values: &[Value]) -> Vec<&'b Inst> {
    let operands = |id: InstId| {
        let is_pure = !body[id].op.is_access() && !matches!(body[id].op, Op::Call(_) | Op::CallIndirect);
        body[id].args.iter().filter(move |_| is_pure).filter_map(|arg| arg.as_inst())
    };
    let starts = values.iter().filter_map(|value| value.as_inst());
    reachable(starts, |id| code.contains(id), operands).into_iter().map(|id| &body[id]).collect()
}

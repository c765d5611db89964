//! Has a barrier order buffers only if the kernel could tell. On some GPUs that ordering waits for the whole device.
//!
//! A kernel can tell if it accesses one buffer on both sides of the barrier, and one of the accesses writes. Where several
//! barriers lie between the two, one is enough:
//!
//! ```text
//! data[i] = x;
//! barrier();                              orders buffers and workgroup memory
//! for (...) { ...; barrier(); }           orders only workgroup memory
//! y = data[j];
//! ```

mod finished_loads;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use finished_loads::finished_loads;
use rustc_hash::FxHashMap;
use spirv::MemorySemantics as Semantics;
use spv_infer_core::Stored;
use spv_infer_core::regions::{Object, ObjectId, Region};
use spv_infer_core::storage::{MemoryKind, Solution};
use spv_infer_ir::*;
use spv_infer_targets::Context;
use spv_infer_targets::meetings::orders_resources;
use spv_infer_targets::native::{core_opcode, find_decoration};

/// A set of buffers. Buffers may share a bit, which only makes them seem to overlap.
type Buffers = u64;
/// Stands for all the arguments to which the host may bind one buffer.
const ALIASED: Buffers = 1 << 63;

/// What some code does to buffers.
#[derive(Clone, Copy, Default, PartialEq)]
struct Footprint {
    writes: Buffers,
    reads: Buffers,
    /// Those of the reads that a later write could disturb.
    unfinished_reads: Buffers,
}

impl Footprint {
    const EVERYTHING: Self = Self { writes: !0, reads: !0, unfinished_reads: !0 };

    fn join(self, other: Self) -> Self {
        Self {
            writes: self.writes | other.writes,
            reads: self.reads | other.reads,
            unfinished_reads: self.unfinished_reads | other.unfinished_reads,
        }
    }

    fn conflicts_with(self, later: Self) -> bool {
        self.writes & (later.reads | later.writes) != 0 || self.unfinished_reads & later.writes != 0
    }
}

/// What an instruction means to the analysis.
#[derive(Clone, Copy)]
enum Event {
    Access(Footprint),
    /// It orders buffers for its own workgroup or subgroup, and no further.
    Barrier {
        id: InstId,
        is_of_workgroup: bool,
    },
}

type Events = SecondaryMap<BlockId, Vec<Event>>;

pub fn narrow_barriers(stored: &mut Stored, _: &mut Context) -> Result<()> {
    let (module, solution) = stored.edit();
    narrow_atomics(module, solution);
    if !module.code().any(|inst| orders_own_buffers(module, inst)) {
        return Ok(());
    }
    let graph = module.call_graph();
    let called = graph.called();
    let mut footprints = SecondaryMap::<FuncId, Footprint>::new();
    let mut with_barriers = Vec::new();
    for function in graph.bottom_up().filter(|&it| module.functions[it].body.is_some()) {
        let events = events_of(module, solution, function, &footprints);
        for event in events.values().flatten() {
            if let &Event::Access(footprint) = event {
                footprints[function] = footprints[function].join(footprint);
            }
        }
        if events.values().flatten().any(|event| matches!(event, Event::Barrier { .. })) {
            with_barriers.push((function, events));
        }
    }
    let anywhere = footprints.values().fold(Footprint::default(), |all, &one| all.join(one));
    for (function, events) in with_barriers {
        let of_callers = if called.contains(function) { anywhere } else { Footprint::default() };
        let needed = needed_barriers(module.body(function), &events, of_callers);
        for event in events.values().flatten() {
            if let Event::Barrier { id, .. } = *event
                && !needed.contains(id)
            {
                stop_ordering_buffers(module, function, id);
            }
        }
    }
    Ok(())
}

/// No other workgroup can reach workgroup memory, so a relaxed atomic there needs no wider scope.
fn narrow_atomics(module: &mut Module, solution: &Solution) {
    for function in module.definitions() {
        let is_too_wide = |inst: &Inst| {
            matches!(inst.op, Op::Atomic(_, Ordering::Relaxed, Scope::Device | Scope::System))
                && is_in_workgroup_memory(solution, region_of(module, solution, function, inst))
        };
        let atomics: Vec<InstId> = module.body(function).code().filter(|it| is_too_wide(it.1)).map(|it| it.0).collect();
        for id in atomics {
            if let Op::Atomic(_, _, scope) = &mut module.body_mut(function)[id].op {
                *scope = Scope::Workgroup;
            }
        }
    }
}

fn region_of<'s>(module: &Module, solution: &'s Solution, function: FuncId, access: &Inst) -> &'s Region {
    let form = solution.regions.of_value(module, function, access.pointer()).expect("the solver saw every pointer");
    solution.regions.region(&form)
}

fn is_in_workgroup_memory(solution: &Solution, region: &Region) -> bool {
    !region.may_be_foreign() && region.objects().all(|it| solution.storage[it].memory == MemoryKind::Workgroup)
}

fn semantics_of(module: &Module, barrier: &Inst) -> Semantics {
    Semantics::from_bits_retain(module.as_bits(barrier.args[2]).unwrap_or(0) as u32)
}

fn orders_own_buffers(module: &Module, inst: &Inst) -> bool {
    core_opcode(inst) == Some(spirv::Op::ControlBarrier)
        && module.as_bits(inst.args[1]).is_some_and(|scope| scope >= spirv::Scope::Workgroup as u64)
        && semantics_of(module, inst).contains(Semantics::ACQUIRE_RELEASE | Semantics::UNIFORM_MEMORY)
}

fn stop_ordering_buffers(module: &mut Module, function: FuncId, barrier: InstId) {
    let rest = semantics_of(module, &module.body(function)[barrier]) - Semantics::UNIFORM_MEMORY;
    // Vulkan has no order without memory to apply it to.
    let semantics = if rest == Semantics::ACQUIRE_RELEASE { 0 } else { rest.bits() };
    module.body_mut(function)[barrier].args[2] = module.u32(semantics);
}

fn buffers_in(module: &Module, solution: &Solution, region: &Region) -> Buffers {
    let bits = |object: ObjectId| match solution.regions.objects[object] {
        Object::Global(id) if matches!(solution.storage[object].memory, MemoryKind::Buffer(Space::STORAGE)) => {
            let global = &module.globals[id];
            // Only a kernel's argument is ever known to have a buffer to itself.
            let is_apart =
                global.kernel.is_some() && find_decoration(&global.decorations, spirv::Decoration::Aliased).is_none();
            1 << (object.index() % 63) | if is_apart { 0 } else { ALIASED }
        }
        _ => 0,
    };
    if region.may_be_foreign() { !0 } else { region.objects().map(bits).fold(0, |all, one| all | one) }
}

fn events_of(
    module: &Module,
    solution: &Solution,
    function: FuncId,
    callees: &SecondaryMap<FuncId, Footprint>,
) -> Events {
    let body = module.body(function);
    let region = |access: &Inst| region_of(module, solution, function, access);
    let mut finished = EntitySet::new();
    let mut barriers = body.code().filter(|(_, inst)| orders_own_buffers(module, inst)).peekable();
    let waits_for_stores = |(_, inst)| semantics_of(module, inst).contains(Semantics::WORKGROUP_MEMORY);
    if barriers.peek().is_some() && barriers.all(waits_for_stores) {
        let is_load =
            |inst: &Inst| matches!(inst.op, Op::Load { .. }) && buffers_in(module, solution, region(inst)) != 0;
        let is_sink = |inst: &Inst| inst.op.is_access() && is_in_workgroup_memory(solution, region(inst));
        finished = finished_loads(body, is_load, is_sink);
    }
    let mut events = Events::new();
    for (block, id) in body.placed_code() {
        let inst = &body[id];
        let footprint = match inst.op {
            _ if orders_own_buffers(module, inst) => {
                let scopes = &inst.args[..2];
                let is_of_workgroup =
                    scopes.iter().all(|&it| module.as_bits(it) == Some(spirv::Scope::Workgroup as u64));
                events[block].push(Event::Barrier { id, is_of_workgroup });
                continue;
            }
            Op::Call(callee) => callees[callee],
            // These pass on what the rest of the workgroup did before a barrier, or take in what it will see after one.
            Op::Fence(..) => Footprint::EVERYTHING,
            Op::Atomic(_, order, _) if order != Ordering::Relaxed => Footprint::EVERYTHING,
            Op::Native(_) if orders_resources(module, inst) => Footprint::EVERYTHING,
            _ if inst.op.is_access() => {
                let buffers = buffers_in(module, solution, region(inst));
                match inst.stored_value() {
                    _ if buffers != 0 && inst.flags.has(Flags::VOLATILE) => Footprint::EVERYTHING,
                    Some(_) => Footprint { writes: buffers, ..Footprint::default() },
                    None if finished.contains(id) => {
                        Footprint { writes: 0, reads: buffers, unfinished_reads: buffers & !ALIASED }
                    }
                    None => Footprint { writes: 0, reads: buffers, unfinished_reads: buffers },
                }
            }
            _ => continue,
        };
        events[block].push(Event::Access(footprint));
    }
    events
}

/// A barrier outside all loops takes on every conflict that passes it. One in a loop leaves those that a later one can.
fn needed_barriers(body: &Body, events: &Events, of_callers: Footprint) -> EntitySet<InstId> {
    let cycles = strong_components(body, &body.order);
    let repeats = |blocks: &&Vec<BlockId>| blocks.len() > 1 || body.successors(blocks[0]).contains(&blocks[0]);
    let in_loops = entity_set(cycles.iter().filter(repeats).flatten().copied());
    let ever_after = footprints_after(body, events, of_callers, false);
    let next_after = footprints_after(body, events, of_callers, true);

    let mut needed = EntitySet::new();
    // What may have been done by the start of each block, and no barrier has ordered yet.
    let mut unordered = SecondaryMap::<BlockId, Footprint>::new();
    unordered[body.order[0]] = of_callers;
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &body.order {
            let mut pending = unordered[block];
            for &event in &events[block] {
                match event {
                    Event::Access(footprint) => pending = pending.join(footprint),
                    Event::Barrier { id, is_of_workgroup } => {
                        let after =
                            if is_of_workgroup && !in_loops.contains(block) { &ever_after } else { &next_after };
                        needed.extend(pending.conflicts_with(after[&id]).then_some(id));
                        if is_of_workgroup && needed.contains(id) {
                            pending = Footprint::default();
                        }
                    }
                }
            }
            for &next in body.successors(block) {
                let joined = unordered[next].join(pending);
                has_changed |= std::mem::replace(&mut unordered[next], joined) != joined;
            }
        }
    }
    needed
}

/// What may follow each barrier: all of it, or only as far as the workgroup's next barrier.
fn footprints_after(
    body: &Body,
    events: &Events,
    of_callers: Footprint,
    stops_at_barriers: bool,
) -> FxHashMap<InstId, Footprint> {
    let mut after = FxHashMap::default();
    let mut from_start = SecondaryMap::<BlockId, Footprint>::new();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in body.order.iter().rev() {
            let returns = body[body.terminator(block)].op == Op::Return;
            let last = if returns { of_callers } else { Footprint::default() };
            let mut later = body.successors(block).iter().fold(last, |all, &next| all.join(from_start[next]));
            for &event in events[block].iter().rev() {
                match event {
                    Event::Access(footprint) => later = later.join(footprint),
                    Event::Barrier { id, is_of_workgroup } => {
                        after.insert(id, later);
                        if is_of_workgroup && stops_at_barriers {
                            later = Footprint::default();
                        }
                    }
                }
            }
            has_changed |= std::mem::replace(&mut from_start[block], later) != later;
        }
    }
    after
}

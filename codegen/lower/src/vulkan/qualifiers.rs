//! Says of each buffer argument what regions know of it, so that a driver may cache and reorder its accesses.
//!
//! The kernel ABI has marked a buffer `Aliased` unless the source rules that out, and `Coherent` if its kernel orders
//! any memory. Here those become:
//!
//! | Decoration | Of a buffer that |
//! |---|---|
//! | `NonWritable` | nothing may write, by any of its names |
//! | `Aliased` | the host may also bind to another argument, where one of them is written; or that a device address may reach |
//! | `Restrict` | is otherwise reached by no other name |
//! | `Coherent` | may be written, by any of its names, in a kernel whose invocations pass data through buffers |

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use spirv::Decoration::{Aliased, Coherent, NonWritable, Restrict};
use spv_infer_core::Stored;
use spv_infer_core::regions::Object;
use spv_infer_core::storage::{MemoryKind, Solution};
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::meetings::orders_resources;
use spv_infer_targets::native::decoration;
use spv_infer_targets::{Context, native};

/// What a function or an instruction does to buffers, with its callees.
#[derive(Clone, Copy, Default)]
struct BufferEffects {
    writes: bool,
    has_barrier: bool,
    /// A write may come before a barrier, after which another invocation may read it.
    writes_before_barrier: bool,
    /// It has a volatile access, an ordered atomic or a fence. So even the host may be on the other side.
    synchronises: bool,
}

pub fn qualify_buffers(stored: &mut Stored, Context { config, .. }: &mut Context) -> Result<()> {
    let (module, solution) = stored.edit();
    let profile = &config.profile;
    let mut arguments = BTreeMap::<FuncId, Vec<(GlobalId, bool)>>::new();
    for (object, &subject) in &solution.regions.objects {
        if let Object::Global(id) = subject
            && let Global { kernel: Some(kernel), removed: false, .. } = module.globals[id]
        {
            arguments.entry(kernel).or_default().push((id, solution.is_written[object]));
        }
    }
    let has =
        |module: &Module, id: GlobalId, kind| native::find_decoration(&module.globals[id].decorations, kind).is_some();
    let is_any_coherent = arguments.values().flatten().any(|&(id, _)| has(module, id, Coherent));
    let summaries = if is_any_coherent { effects_of_functions(module, solution) } else { SecondaryMap::new() };
    // An address from the host may be that of any buffer.
    let has_foreign = profile.follows_addresses(module, solution);
    for (kernel, buffers) in arguments {
        let summary = summaries[kernel];
        let is_any_alias_written = buffers.iter().any(|&(id, is_written)| is_written && has(module, id, Aliased));
        for (id, is_written) in buffers {
            if has(module, id, NonWritable) {
                continue;
            }
            let is_aliased = has(module, id, Aliased) && is_any_alias_written || has_foreign;
            let may_change = is_written || is_aliased;
            // WebGPU refuses a launch in which a buffer that is written has a second binding.
            let is_writable = if profile.environment.keeps_to_wgsl { is_written } else { may_change };
            let is_shared = summary.synchronises || summary.writes_before_barrier && may_change;
            let qualities = [
                (NonWritable, !is_writable),
                (Aliased, is_aliased),
                (Restrict, !is_aliased),
                (Coherent, is_shared && has(module, id, Coherent)),
            ];
            let decorations = &mut module.globals[id].decorations;
            decorations.retain(|it| qualities.iter().all(|&(kind, _)| it.kind != kind as u32));
            decorations.extend(qualities.iter().filter(|(_, holds)| *holds).map(|&(kind, _)| decoration(kind, &[])));
        }
    }
    Ok(())
}

fn effects_of_functions(module: &Module, solution: &Solution) -> SecondaryMap<FuncId, BufferEffects> {
    let mut summaries = SecondaryMap::<FuncId, BufferEffects>::new();
    for function in module.call_graph().bottom_up() {
        let Some(body) = &module.functions[function].body else { continue };
        let mut whole = BufferEffects::default();
        let mut blocks = SecondaryMap::<BlockId, BufferEffects>::new();
        for &block in &body.order {
            for inst in body.blocks[block].insts.iter().map(|&id| &body[id]) {
                let next = match inst.op {
                    Op::Call(callee) => summaries[callee],
                    _ => of_instruction(module, solution, function, inst),
                };
                blocks[block] = blocks[block].then(next);
            }
            whole = whole.or(blocks[block]);
        }
        let writers = body.order.iter().filter(|&&block| whole.has_barrier && blocks[block].writes);
        let successors = |block| body.successors(block).iter().copied();
        let after_write = reachable(writers.copied().flat_map(successors), |_| true, successors);
        whole.writes_before_barrier |= after_write.iter().any(|&block| blocks[block].has_barrier);
        summaries[function] = whole;
    }
    summaries
}

/// Whether an instruction is an access that may be to a buffer.
fn reaches_buffer(module: &Module, solution: &Solution, function: FuncId, inst: &Inst) -> bool {
    if !inst.op.is_access() {
        return false;
    }
    let form = solution.regions.of_value(module, function, inst.pointer()).expect("the solver saw every pointer");
    let region = solution.regions.region(&form);
    let is_buffer = |object| matches!(solution.storage[object].memory, MemoryKind::Buffer(_));
    region.may_be_foreign() || region.objects().any(is_buffer)
}

fn of_instruction(module: &Module, solution: &Solution, function: FuncId, inst: &Inst) -> BufferEffects {
    let reaches_buffer = reaches_buffer(module, solution, function, inst);
    let is_barrier = spv_infer_targets::native::core_opcode(inst) == Some(spirv::Op::ControlBarrier);
    let orders = orders_resources(module, inst);
    // A volatile access to other memory says nothing about buffers.
    let is_elsewhere = matches!(inst.op, Op::Load { .. } | Op::Store { .. }) && !reaches_buffer;
    BufferEffects {
        writes: reaches_buffer && inst.stored_value().is_some(),
        has_barrier: orders && is_barrier,
        writes_before_barrier: false,
        synchronises: orders && !is_barrier && !is_elsewhere,
    }
}

impl BufferEffects {
    fn or(self, other: Self) -> Self {
        Self {
            writes: self.writes || other.writes,
            has_barrier: self.has_barrier || other.has_barrier,
            writes_before_barrier: self.writes_before_barrier || other.writes_before_barrier,
            synchronises: self.synchronises || other.synchronises,
        }
    }

    fn then(self, next: Self) -> Self {
        self.or(Self { writes_before_barrier: next.writes_before_barrier || self.writes && next.has_barrier, ..next })
    }
}

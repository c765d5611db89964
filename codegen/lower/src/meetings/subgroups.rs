//! Makes each warp of a kernel one subgroup, in the launches that allow it.
//!
//! A device may fill its subgroups in any order, and need not fill them. But if a block of 32 × n threads has only n
//! subgroups of 32, each is full. The kernel tests that, which a driver folds when it learns the block's size:
//!
//! ```text
//! if (subgroups are full) { threadIdx = 32 * subgroup + lane; warps as subgroups } else { warps through memory }
//! ```

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, ExecutionMode};
use spv_infer_front::cuda::block::{load, thread_count};
use spv_infer_front::cuda::warps::Warp;
use spv_infer_front::opencl::work_items::built_in_of;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::inline::{inline_calls, inlined_sizes};
use spv_infer_ir::*;
use spv_infer_targets::native;

use super::exchange;
use super::exchange::Medium;

/// The reflection and the emitter know a required size by OpenCL's attribute.
const REQUIRED_SIZE: &str = "intel_reqd_sub_group_size";

/// `schedule` makes the meetings of warps uniform, for one medium.
pub fn make_warps(b: &mut Builder, warp: &Warp, schedule: impl Fn(&mut Builder, Medium) -> Result<()>) -> Result<()> {
    require_size(b, warp.lanes);
    let original = b.body.clone();
    schedule(b, Medium::Memory)?;
    let through_memory = set_aside(b, original);

    schedule(b, Medium::Subgroup)?;
    inline_readers_of_ids(b)?;
    exchange::lower(b, warp, Medium::Subgroup)?;
    renumber_threads(b, warp);
    let mut empty = Body { insts: b.body.insts.clone(), params: b.body.params.clone(), ..Body::default() };
    empty.order.push(empty.blocks.push(Block::default()));
    let on_subgroups = set_aside(b, empty);

    b.block = b.body.order[0];
    let are_full = are_subgroups_full(b, warp);
    b.if_else(are_full, |b, are_full| {
        b.call(if are_full { on_subgroups } else { through_memory }, &b.params());
        Vec::new()
    });
    b.ret(None);
    b.settle();
    inline_calls(b, &entity_set([on_subgroups, through_memory]))
}

fn require_size(b: &mut Builder, lanes: u32) {
    let kernel = &mut b.module.functions[b.function];
    kernel.metadata.retain(|(name, _)| *name != REQUIRED_SIZE);
    kernel.metadata.push((REQUIRED_SIZE, Metadata::Node(vec![Metadata::Int(lanes.into())])));
    let modes = &mut kernel.entry.as_mut().expect("a kernel has an entry").modes;
    modes.retain(|mode| mode.kind != ExecutionMode::SubgroupSize as u32);
    modes.push(native::mode(ExecutionMode::SubgroupSize, &[lanes]));
}

/// Moves the kernel's body to a new function, and puts `next` in its place.
fn set_aside(b: &mut Builder, next: Body) -> FuncId {
    b.settle();
    let params: Vec<TypeId> = b.params().into_iter().map(|param| b.ty(param)).collect();
    let plain = Function::new(&b.functions[b.function].name, &params, TypeId::VOID);
    let body = Some(std::mem::replace(&mut b.body, next));
    b.functions.push(Function { body, ..plain })
}

fn are_subgroups_full(b: &mut Builder, warp: &Warp) -> Value {
    let size = load(b, &warp.profile, BuiltIn::SubgroupMaxSize);
    let has_size = b.icmp_imm(IntPredicate::Eq, size, warp.lanes.into());
    let count = load(b, &warp.profile, BuiltIn::NumSubgroups);
    let room = b.binary_imm(Mul, count, warp.lanes.into());
    let threads = thread_count(b, &warp.profile);
    let has_no_gap = b.icmp(IntPredicate::Eq, room, threads);
    // A block of less than a warp will do too, if it has the first lanes of one subgroup.
    let is_alone = b.icmp_imm(IntPredicate::Eq, count, 1);
    let is_short = b.icmp(IntPredicate::Ult, threads, room);
    let is_small = b.binary(And, is_alone, is_short);
    let fits =
        b.if_else(is_small, |b, is_small| vec![if is_small { has_first_lanes(b, warp, threads) } else { has_no_gap }]);
    b.binary(And, has_size, fits[0])
}

fn has_first_lanes(b: &mut Builder, warp: &Warp, threads: Value) -> Value {
    let lane = load(b, &warp.profile, BuiltIn::SubgroupLocalInvocationId);
    let is_past = b.icmp(IntPredicate::Uge, lane, threads);
    let past = exchange::subgroup_ballot(b, is_past);
    b.icmp_imm(IntPredicate::Eq, past, 0)
}

/// The built-in value that an instruction loads, if that depends on the thread's place in its block.
fn id_read_by(module: &Module, inst: &Inst) -> Option<BuiltIn> {
    use BuiltIn::*;
    let Op::Load { .. } = inst.op else { return None };
    let built_in = built_in_of(&module.globals[module.as_global(inst.pointer())?])?;
    matches!(built_in, LocalInvocationId | LocalInvocationIndex | GlobalInvocationId | GlobalLinearId)
        .then_some(built_in)
}

fn inline_readers_of_ids(b: &mut Builder) -> Result<()> {
    let graph = b.call_graph();
    let mut readers = graph.reaching(b, |inst| inst.op == Op::Lane || id_read_by(b, inst).is_some());
    // A later pass refuses recursion.
    for function in graph.bottom_up().filter(|&function| graph.is_recursive(function)) {
        readers.remove(function);
    }
    let sizes = inlined_sizes(b, &graph, &readers);
    let callees = b.body.code().filter_map(|(_, inst)| inst.callee());
    let added =
        callees.filter(|&callee| readers.contains(callee)).map(|callee| sizes[callee]).fold(0, usize::saturating_add);
    let what = "the size of this kernel, with every function that reads `threadIdx` inlined,";
    limits::within(added, limits::inlining_budget(b), what).map_err(|error| error.in_function(b, b.function))?;
    inline_calls(b, &readers)
}

fn renumber_threads(b: &mut Builder, warp: &Warp) {
    let reads: Vec<(InstId, BuiltIn)> =
        b.body.code().filter_map(|(id, inst)| Some((id, id_read_by(b, inst)?))).collect();
    let first_new = b.body.insts.next_key();
    let mut renumbered = FxHashMap::default();
    let mut replacements = FxHashMap::default();
    for (read, built_in) in reads {
        let new = *renumbered.entry(built_in).or_insert_with(|| b.at_entry(|b| renumber(b, read, built_in, warp)));
        replacements.insert(read.into(), new);
    }
    b.replace_uses(&replacements, first_new);
}

/// CUDA fills warps in the order of `threadIdx`, so a thread takes its ids from its place among the subgroups. The
/// driver knows the block's size, so these divisions are by constants.
fn renumber(b: &mut Builder, read: InstId, built_in: BuiltIn, warp: &Warp) -> Value {
    let profile = &warp.profile;
    let ty = b.body[read].ty;
    let number = load(b, profile, BuiltIn::SubgroupId);
    let lane = load(b, profile, BuiltIn::SubgroupLocalInvocationId);
    let first = b.binary_imm(Mul, number, warp.lanes.into());
    let index = b.binary(Add, first, lane);
    if built_in == BuiltIn::LocalInvocationIndex {
        return b.resize(index, ty, false);
    }
    let sizes = load(b, profile, BuiltIn::WorkgroupSize);
    let [width, height] = [0, 1].map(|axis| b.extract(sizes, axis));
    let row = b.binary(UDiv, index, width);
    let ids = [b.binary(URem, index, width), b.binary(URem, row, height), b.binary(UDiv, row, height)];
    let ids = b.construct(b.ty(sizes), &ids);
    if built_in == BuiltIn::LocalInvocationId {
        return b.resize(ids, ty, false);
    }
    // A global id moves as far as the local one does.
    let old_ids = load(b, profile, BuiltIn::LocalInvocationId);
    let moved = b.binary(Sub, ids, old_ids);
    let moved =
        if built_in == BuiltIn::GlobalLinearId { flatten(b, moved, ty, warp) } else { b.resize(moved, ty, true) };
    let old = b.emit_like(read, ty, &[b.body[read].pointer()]);
    b.binary(Add, old, moved)
}

/// A step in the launch's three axes, as a step of the linear id.
fn flatten(b: &mut Builder, step: Value, ty: TypeId, warp: &Warp) -> Value {
    let sizes = load(b, &warp.profile, BuiltIn::GlobalSize);
    let zero = b.zero(ty);
    (0..3).rev().fold(zero, |so_far, axis| {
        let [size, along] = [sizes, step].map(|vector| b.extract(vector, axis));
        let size = b.resize(size, ty, false);
        let along = b.resize(along, ty, true);
        b.multiply_add(so_far, size, along)
    })
}

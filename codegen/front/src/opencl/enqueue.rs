//! Pipes, and kernels that enqueue kernels.

use spirv::Op::{self as Opcode, *};
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::{Args, Builder, Const, Module, Op, TypeId, Value, leading};
use spv_infer_targets::native::{effect, unsupported};

use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};

/// Name, instruction and shape. The arguments go to the instruction as they are.
const FUNCTIONS: [(&str, Opcode, &str); 21] = [
    ("__read_pipe_2", ReadPipe, "i:hpii"),
    ("__write_pipe_2", WritePipe, "i:hpii"),
    ("__read_pipe_4", ReservedReadPipe, "i:hhipii"),
    ("__write_pipe_4", ReservedWritePipe, "i:hhipii"),
    ("__reserve_read_pipe", ReserveReadPipePackets, "h:hiii"),
    ("__reserve_write_pipe", ReserveWritePipePackets, "h:hiii"),
    ("__commit_read_pipe", CommitReadPipe, "v:hhii"),
    ("__commit_write_pipe", CommitWritePipe, "v:hhii"),
    ("__get_pipe_num_packets_ro", GetNumPipePackets, "i:hii"),
    ("__get_pipe_num_packets_wo", GetNumPipePackets, "i:hii"),
    ("__get_pipe_max_packets_ro", GetMaxPipePackets, "i:hii"),
    ("__get_pipe_max_packets_wo", GetMaxPipePackets, "i:hii"),
    ("is_valid_reserve_id", IsValidReserveId, "i:h"),
    ("get_default_queue", GetDefaultQueue, "h:"),
    ("enqueue_marker", EnqueueMarker, "i:hipp"),
    ("retain_event", RetainEvent, "v:h"),
    ("release_event", ReleaseEvent, "v:h"),
    ("create_user_event", CreateUserEvent, "h:"),
    ("is_valid_event", IsValidEvent, "i:h"),
    ("set_user_event_status", SetUserEventStatus, "v:hi"),
    ("capture_event_profiling_info", CaptureEventProfilingInfo, "v:hip"),
];

/// These follow `__work_group_` or `__sub_group_`, and take that scope first.
const GROUP_FUNCTIONS: [(&str, Opcode, &str); 4] = [
    ("reserve_read_pipe", GroupReserveReadPipePackets, "h:hiii"),
    ("reserve_write_pipe", GroupReserveWritePipePackets, "h:hiii"),
    ("commit_read_pipe", GroupCommitReadPipe, "v:hhii"),
    ("commit_write_pipe", GroupCommitWritePipe, "v:hhii"),
];

/// These end in a block: its function and what it captured.
const BLOCK_QUERIES: [(&str, Opcode, &str); 4] = [
    ("__get_kernel_work_group_size_impl", GetKernelWorkGroupSize, "i:pp"),
    ("__get_kernel_preferred_work_group_size_multiple_impl", GetKernelPreferredWorkGroupSizeMultiple, "i:pp"),
    ("__get_kernel_max_sub_group_size_for_ndrange_impl", GetKernelNDrangeMaxSubGroupSize, "i:ppp"),
    ("__get_kernel_sub_group_count_for_ndrange_impl", GetKernelNDrangeSubGroupCount, "i:ppp"),
];

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let find = |table: &[(&str, Opcode, &str)], name: &str| {
        let &(_, opcode, pattern) = table.iter().find(|function| function.0 == name)?;
        d.fits(pattern).map(|()| opcode)
    };
    if let Some(opcode) = find(&BLOCK_QUERIES, d.name) {
        return lowering(move |b, call| {
            let (range, block) = call.args.split_at(call.args.len() - 2);
            let args = range.iter().map(|&range| view_range(b, range)).collect();
            with_block(b, opcode, call.ty, args, block, &[])
        });
    }
    if d.name.starts_with("__enqueue_kernel_") {
        return d.fits("i:hippp i:hipppip i:hipipppp i:hipippppip").and(lowering(enqueue_kernel));
    }
    if let Some(axes @ ("1D" | "2D" | "3D")) = d.name.strip_prefix("ndrange_") {
        d.fits(if axes == "1D" { "v:pi v:pii v:piii" } else { "v:pp v:ppp v:pppp" })?;
        let axes = u64::from(axes.as_bytes()[0] - b'0');
        return lowering(move |b, call| build_range(b, call, axes));
    }
    let (opcode, scope) = match d.name.split_once("_group_") {
        Some(("__work", name)) => (find(&GROUP_FUNCTIONS, name)?, Some(spirv::Scope::Workgroup)),
        Some(("__sub", name)) => (find(&GROUP_FUNCTIONS, name)?, Some(spirv::Scope::Subgroup)),
        _ => (find(&FUNCTIONS, d.name)?, None),
    };
    let pointee = if opcode == EnqueueMarker { device_event(module) } else { TypeId::I8 };
    lowering(move |b, call| {
        let mut args: Args = scope.map(|scope| b.u32(scope as u32)).into_iter().collect();
        args.extend(
            call.args.iter().map(|&arg| if b.types.is_pointer(b.ty(arg)) { b.view(arg, pointee) } else { arg }),
        );
        if matches!(opcode, IsValidEvent | IsValidReserveId) {
            let valid = effect(b, opcode, TypeId::BOOL, &args);
            return b.resize(valid, call.ty, false);
        }
        effect(b, opcode, call.ty, &args)
    })
}

fn device_event(module: &mut Module) -> TypeId {
    module.types.opaque("spirv.DeviceEvent", &[], &[])
}

/// `ndrange_t`: the number of axes, then the offset, the global size and the local size.
fn range_type(module: &mut Module) -> TypeId {
    let sizes = module.types.array(module.types.size_t(), 3);
    let layout = module.types.tuple(&[TypeId::I32, sizes, sizes, sizes]);
    let fields = module.types.as_struct(layout).expect("a tuple is a struct").clone();
    module.types.structure(spv_infer_ir::StructType { name: Some("struct.ndrange_t".into()), ..fields })
}

fn view_range(b: &mut Builder, pointer: Value) -> Value {
    let ty = range_type(b);
    b.view(pointer, ty)
}

fn build_range(b: &mut Builder, call: &BuiltInCall, axes: u64) -> Value {
    let size = b.types.size_t();
    let ty = if axes == 1 { size } else { b.types.array(size, axes) };
    let align = b.types.align(size) as u32;
    let given: Vec<Value> =
        call.args[1..].iter().map(|&arg| if axes == 1 { arg } else { b.load(ty, arg, align) }).collect();
    let zero = b.zero(ty);
    let args = match given[..] {
        [offset, global, local] => [global, local, offset],
        [global, local] => [global, local, zero],
        _ => [given[0], zero, zero],
    };
    let range_type = range_type(b);
    let range = effect(b, BuildNDRange, range_type, &args);
    b.store(call.args[0], range, align);
    range
}

fn enqueue_kernel(b: &mut Builder, call: &BuiltInCall) -> Value {
    let event = device_event(b);
    let size = b.types.size_t();
    let (events, rest) = call.args[3..].split_at(if call.args.len() >= 8 { 3 } else { 0 });
    let (block, locals) = rest.split_at(2);
    let no_events = b.u32(0);
    let null = b.module.zero(b.ty(block[1]));
    let [count, waits, gives] = events.try_into().unwrap_or([no_events, null, null]);
    let [queue, flags, range] = leading(&call.args);
    let args = [queue, flags, view_range(b, range), count, b.view(waits, event), b.view(gives, event)];
    let mut sizes = Vec::new();
    if let &[count, list] = locals {
        let Some(count @ ..=255) = b.as_signed(count) else {
            return unsupported(b, call.ty, "an enqueued block must have a fixed number of local arguments");
        };
        for index in 0..count {
            let at = b.offset(list, index * b.types.size(size) as i64, &[]);
            sizes.push(b.view(at, size));
        }
    }
    with_block(b, EnqueueKernel, call.ty, args.into_iter().collect(), block, &sizes)
}

/// Emits an instruction whose `args` are followed by a block's function, captures, size and alignment, and by `last`.
fn with_block(b: &mut Builder, opcode: Opcode, ty: TypeId, mut args: Args, block: &[Value], last: &[Value]) -> Value {
    let [function, captures] = [0, 1].map(|index| base_and_offset(b, &b.body, block[index]).0);
    let held = match (b.body.definition(captures).map(|inst| &inst.op), b.as_global(captures)) {
        (Some(&Op::Alloca { ty, .. }), _) => Some(ty),
        (_, global) => global.map(|global| b.globals[global].ty),
    };
    let Some(&Const::Function(invoked)) = b.as_const(function) else {
        return unsupported(b, ty, "an enqueued block must be known at compile time");
    };
    if let Some(captures) = b.functions[invoked].params.first_mut() {
        captures.declared = Some(TypeId::I8);
    }
    // A block starts with its own size and alignment.
    let layout = match held.map(|held| b.types.layout(held)) {
        Some(layout) => [layout.size, layout.align].map(|bytes| b.u32(bytes as u32)),
        None => [0, 4].map(|offset| {
            let field = b.offset(block[1], offset, &[]);
            b.load(TypeId::I32, field, 4)
        }),
    };
    args.extend([function, b.view(block[1], TypeId::I8)].into_iter().chain(layout).chain(last.iter().copied()));
    effect(b, opcode, ty, &args)
}

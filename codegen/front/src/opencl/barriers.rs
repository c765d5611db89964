//! Barriers and fences, and OpenCL's numbers for memory orders and scopes.
//!
//! `barrier(CLK_LOCAL_MEM_FENCE)` becomes an `OpControlBarrier` of the workgroup, which orders workgroup memory.

use spirv::MemorySemantics as Semantics;
use spv_infer_ir::*;
use spv_infer_targets::native::effect;

use crate::call::{CallLowering, Declaration, lowering};

pub const BUFFERS_AND_SHARED: Semantics = Semantics::WORKGROUP_MEMORY.union(Semantics::CROSS_WORKGROUP_MEMORY);

pub fn resolve(_: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let barrier = |group: Scope| {
        d.fits("v:i v:ii")?;
        lowering(move |b, call| {
            let memory = call.args.get(1).map_or(group, |&memory| scope(b, memory));
            control_barrier(b, group, memory, storage(b, call.args[0]))
        })
    };
    let fence = |order| {
        d.fits("v:i v:ii")?;
        lowering(move |b, call| {
            let memory = call.args.get(1).map_or(Scope::Workgroup, |&memory| scope(b, memory));
            memory_barrier(b, memory, order, storage(b, call.args[0]))
        })
    };
    let has_split_barriers = d.profile.has_kernel_extension_for(spirv::Capability::SplitBarrierINTEL);
    let half_barrier = |opcode, order: Semantics| {
        d.fits("v:i v:ii")?;
        lowering(move |b, call| {
            let memory = call.args.get(1).map_or(Scope::Workgroup, |&memory| scope(b, memory));
            let semantics = storage(b, call.args[0]) | order;
            let args = [scope_operand(b, Scope::Workgroup), scope_operand(b, memory), b.u32(semantics.bits())];
            effect(b, opcode, TypeId::VOID, &args)
        })
    };
    match d.name {
        "intel_work_group_barrier_arrive" if has_split_barriers => {
            half_barrier(spirv::Op::ControlBarrierArriveINTEL, Semantics::RELEASE)
        }
        "intel_work_group_barrier_wait" if has_split_barriers => {
            half_barrier(spirv::Op::ControlBarrierWaitINTEL, Semantics::ACQUIRE)
        }
        // A whole barrier in place of the second half orders all that the two halves do.
        "intel_work_group_barrier_arrive" => fence(Ordering::Release),
        "intel_work_group_barrier_wait" => barrier(Scope::Workgroup),
        "barrier" | "work_group_barrier" => barrier(Scope::Workgroup),
        "sub_group_barrier" => barrier(Scope::Subgroup),
        "mem_fence" => fence(Ordering::AcquireRelease),
        "read_mem_fence" => fence(Ordering::Acquire),
        "write_mem_fence" => fence(Ordering::Release),
        "atomic_work_item_fence" => {
            d.fits("v:iii")?;
            lowering(|b, call| {
                let [flags, order, reach] = leading(&call.args);
                memory_barrier(b, scope(b, reach), ordering(b, order), storage(b, flags))
            })
        }
        _ => None,
    }
}

// An order, a scope or flags that are not constant get the strongest value, which is always correct.

pub fn ordering(module: &Module, order: Value) -> Ordering {
    match module.as_bits(order) {
        Some(0) => Ordering::Relaxed,
        Some(1 | 2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        Some(4) => Ordering::AcquireRelease,
        _ => Ordering::Sequential,
    }
}

pub fn scope(module: &Module, scope: Value) -> Scope {
    match module.as_bits(scope) {
        Some(0) => Scope::Invocation,
        Some(1) => Scope::Workgroup,
        Some(2) => Scope::Device,
        Some(4) => Scope::Subgroup,
        _ => Scope::System,
    }
}

fn storage(module: &Module, flags: Value) -> Semantics {
    let flags = module.as_bits(flags).unwrap_or(u64::MAX);
    let classes = [Semantics::WORKGROUP_MEMORY, Semantics::CROSS_WORKGROUP_MEMORY, Semantics::IMAGE_MEMORY];
    classes.into_iter().zip(0..).filter(|(_, bit)| flags >> bit & 1 != 0).map(|(class, _)| class).collect()
}

/// In the order of SPIR-V's numbers for them.
pub const SPIRV_SCOPES: [Scope; 5] =
    [Scope::System, Scope::Device, Scope::Workgroup, Scope::Subgroup, Scope::Invocation];

/// SPIR-V's bits for each order, the strongest first.
pub const SPIRV_ORDERS: [(Semantics, Ordering); 4] = [
    (Semantics::SEQUENTIALLY_CONSISTENT, Ordering::Sequential),
    (Semantics::ACQUIRE_RELEASE, Ordering::AcquireRelease),
    (Semantics::RELEASE, Ordering::Release),
    (Semantics::ACQUIRE, Ordering::Acquire),
];

pub fn scope_operand(module: &mut Module, scope: Scope) -> Value {
    module.u32(SPIRV_SCOPES.iter().position(|&known| known == scope).expect("each scope is listed") as u32)
}

pub fn control_barrier(b: &mut Builder, group: Scope, memory: Scope, storage: Semantics) -> Value {
    let semantics = b.u32((storage | Semantics::SEQUENTIALLY_CONSISTENT).bits());
    let args = [scope_operand(b, group), scope_operand(b, memory), semantics];
    effect(b, spirv::Op::ControlBarrier, TypeId::VOID, &args)
}

pub fn memory_barrier(b: &mut Builder, scope: Scope, order: Ordering, storage: Semantics) -> Value {
    let order = SPIRV_ORDERS.iter().find(|row| row.1 == order).map_or(Semantics::empty(), |row| row.0);
    let args = [scope_operand(b, scope), b.u32((storage | order).bits())];
    effect(b, spirv::Op::MemoryBarrier, TypeId::VOID, &args)
}

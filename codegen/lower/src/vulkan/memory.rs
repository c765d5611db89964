//! Vector loads and stores, asynchronous copies and barriers.
//!
//! `vload4(i, p)` becomes four loads from `p + 4 × i` on. An asynchronous copy is a loop that the group shares, and to
//! wait for it is a barrier.

use spirv::OpenclStd100Op::{self as Std, *};
use spirv::{BuiltIn, FPRoundingMode, MemorySemantics as Semantics};
use spv_infer_ir::edit::addresses::unviewed;
use spv_infer_ir::*;
use spv_infer_targets::Floats;
use spv_infer_targets::native::{effect, literal};

use super::maths::{half_to_float, narrow_to_half_bits};
use super::work_items;
use crate::async_copy::copy_elements;

pub(super) fn extended(b: &mut Builder, opcode: Std, inst: &Inst, device: Floats) -> Option<Value> {
    let (stored, rest) = match opcode {
        prefetch => return Some(inst.args[0]),
        vloadn | vload_half | vload_halfn | vloada_halfn => (None, &inst.args[..]),
        vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => {
            (Some(inst.args[0]), &inst.args[1..])
        }
        _ => return None,
    };
    let ty = stored.map_or(inst.ty, |value| b.ty(value));
    let lanes = b.types.lanes(ty);
    let halves = !matches!(opcode, vloadn | vstoren);
    // Halves move as integers, so that the device needs no arithmetic on them.
    let element = if halves { TypeId::I16 } else { b.types.lane(ty) };
    let is_aligned = matches!(opcode, vloada_halfn | vstorea_halfn | vstorea_halfn_r);
    let size = b.types.size(element) as i64;
    let spacing = if is_aligned { lanes.next_power_of_two() } else { lanes };
    let base = unviewed(b, rest[1]);
    let address = |b: &mut Builder, lane: i64| b.offset(base, lane * size, &[(rest[0], size * i64::from(spacing))]);
    let Some(mut value) = stored else {
        let load = |lane: u32| {
            let at = address(b, lane.into());
            let loaded = b.load(element, at, size as u32);
            if halves { half_to_float(b, loaded, b.types.lane(ty), device) } else { loaded }
        };
        let loaded: Vec<Value> = (0..lanes).map(load).collect();
        return Some(b.join_lanes(ty, &loaded));
    };
    if halves {
        let mode = rest.get(2).and_then(|&mode| FPRoundingMode::from_u32(literal(b, mode)?));
        value = narrow_to_half_bits(b, value, mode.unwrap_or(FPRoundingMode::RTE));
    }
    for (lane, index) in b.split_lanes(value).into_iter().zip(0..) {
        let at = address(b, index);
        b.store(at, lane, size as u32);
    }
    Some(value)
}

pub(super) fn core(b: &mut Builder, opcode: spirv::Op, inst: &Inst) -> Option<Value> {
    match (opcode, &inst.args[..]) {
        (spirv::Op::ControlBarrier, &[group, scope, semantics]) => {
            let [scope, semantics] = for_shaders(b, scope, semantics);
            Some(effect(b, opcode, TypeId::VOID, &[group, scope, semantics]))
        }
        (spirv::Op::MemoryBarrier, &[scope, semantics]) => {
            let args = for_shaders(b, scope, semantics);
            Some(if b.as_bits(args[1]) == Some(0) { scope } else { effect(b, opcode, TypeId::VOID, &args) })
        }
        (spirv::Op::GroupWaitEvents, &[group, ..]) => {
            Some(barrier(b, group, Semantics::WORKGROUP_MEMORY | Semantics::UNIFORM_MEMORY))
        }
        (spirv::Op::GroupAsyncCopy, &[group, ..]) => {
            copy_together(b, group, inst)?;
            Some(b.undef(inst.ty))
        }
        _ => None,
    }
}

pub(super) fn barrier(b: &mut Builder, group: Value, storage: Semantics) -> Value {
    let semantics = b.u32((storage | Semantics::ACQUIRE_RELEASE).bits());
    effect(b, spirv::Op::ControlBarrier, TypeId::VOID, &[group, group, semantics])
}

/// Vulkan has nothing wider than a device, no sequential order, and no order without memory to apply it to.
fn for_shaders(module: &mut Module, scope: Value, semantics: Value) -> [Value; 2] {
    let given = Semantics::from_bits_truncate(module.as_bits(semantics).map_or(u32::MAX, |bits| bits as u32));
    let scope = module.as_bits(scope).unwrap_or(0).max(spirv::Scope::Device as u64) as u32;
    let mut storage = given & (Semantics::UNIFORM_MEMORY | Semantics::WORKGROUP_MEMORY | Semantics::IMAGE_MEMORY);
    if given.contains(Semantics::CROSS_WORKGROUP_MEMORY) {
        storage |= Semantics::UNIFORM_MEMORY;
    }
    let both = given.intersects(Semantics::SEQUENTIALLY_CONSISTENT | Semantics::ACQUIRE_RELEASE);
    let order = if both { Semantics::ACQUIRE_RELEASE } else { given & (Semantics::ACQUIRE | Semantics::RELEASE) };
    let orders_nothing = storage.is_empty() || order.is_empty() || scope == spirv::Scope::Invocation as u32;
    [scope, if orders_nothing { 0 } else { (order | storage).bits() }].map(|word| module.u32(word))
}

/// Each work item copies its share at once. Waiting for the event is then a barrier.
fn copy_together(b: &mut Builder, group: Value, copy: &Inst) -> Option<()> {
    let (first, workers) = if b.as_bits(group) == Some(spirv::Scope::Subgroup as u64) {
        (work_items::load(b, BuiltIn::SubgroupLocalInvocationId), work_items::load(b, BuiltIn::SubgroupSize))
    } else {
        work_items::index_and_count(b)
    };
    copy_elements(b, copy, first, workers)
}

//! HIP, as clang writes it for `amdgcn` and for `spirv64`: AMDGPU's intrinsics, and the libraries OCKL and OCML.

mod dispatch;
mod ocml;
mod permutations;
mod waves;

pub use dispatch::read_dispatch_packets;
use spirv::{BuiltIn, OpenclStd100Op as Std};
use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;
use spv_infer_targets::meetings::{meet, meet_workgroup};

use super::operations::types::PtxType;
use super::operations::{Float, Integer, Operation, computed};
use super::unsupported::refusal;
use super::warps::Warp;
use super::{block, nvvm, ptx};
use crate::call::{CallLowering, Declaration, lowering};
use crate::opencl::maths::extended;
use crate::opencl::{maths, work_items};
use crate::tables::{AXES, look_up};

/// The intrinsics and OCKL's functions that NVIDIA's GPUs have too.
fn operation(name: &str) -> Option<Operation> {
    Some(match name {
        "rcp.f32" => Operation::approximate(Float::Reciprocal, PtxType::F32),
        "rcp.f64" => Operation::approximate(Float::Reciprocal, PtxType::F64),
        "rsq.f32" => Operation::approximate(Float::Rsqrt, PtxType::F32),
        "rsq.f64" => Operation::approximate(Float::Rsqrt, PtxType::F64),
        "sqrt.f32" => Operation::approximate(Float::Sqrt, PtxType::F32),
        "exp2.f32" => Operation::approximate(Float::Exp2, PtxType::F32),
        "log.f32" => Operation::approximate(Float::Log2, PtxType::F32),
        "mul24_i32" => Operation::Runtime("ptx.mul24.lo.s32".into()),
        "mul24_u32" => Operation::Runtime("ptx.mul24.lo.u32".into()),
        "mul_hi_i32" => Operation::Integer(Integer::MulHigh, PtxType::S32),
        "mul_hi_u32" => Operation::Integer(Integer::MulHigh, PtxType::U32),
        "sadd_u32" => Operation::Integer(Integer::AddDifference, PtxType::U32),
        _ => return None,
    })
}

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    if let Some(name) = d.name.strip_prefix("__ocml_") {
        return ocml::resolve(module, d, name);
    }
    let name = d.name.strip_prefix("llvm.amdgcn.").or_else(|| d.name.strip_prefix("__ockl_"))?;
    if let Some(operation) = operation(name) {
        return operation.lowering(d);
    }
    let axis = |name| look_up(&AXES, name);
    match name.split('.').collect::<Vec<_>>()[..] {
        ["workitem", "id", along] => work_items::query(module, d, BuiltIn::LocalInvocationId, Some(axis(along)?)),
        ["workgroup", "id", along] => work_items::query(module, d, BuiltIn::WorkgroupId, Some(axis(along)?)),
        ["get_local_size"] => work_items::query(module, d, block::size_built_in(d.profile), None),
        ["s", "barrier"] => d.fits("v:").and(lowering(|b, _| meet_workgroup(b))),
        ["is", "shared"] => nvvm::test_space(d, Space::WORKGROUP),
        ["is", "private"] => nvvm::test_space(d, Space::FUNCTION),
        ["s", "sleep"] => nvvm::hint(d),
        ["wgred_add_i32"] => reduce_over_block(d, AtomicOp::Add),
        ["wgred_or_i32"] => reduce_over_block(d, AtomicOp::Or),
        ["wgred_and_i32"] => reduce_over_block(d, AtomicOp::And),
        ["sdot4"] => dot_product(d, "ptx.dp4a.s32.s32", Std::s_add_sat),
        ["udot4"] => dot_product(d, "ptx.dp4a.u32.u32", Std::u_add_sat),
        ["ldexp", ..] => maths::by_name(module, d, "ldexp"),
        ["mfma" | "wmma" | "smfmac" | "swmmac", ..] => refusal(d.name, ptx::reason_to_refuse("mma.")?),
        _ if let Some(query) = name.strip_prefix("get_") => work_items::by_name(module, d, query),
        ref parts => across_wavefront(module, d, parts),
    }
}

fn across_wavefront(module: &Module, d: &Declaration, parts: &[&str]) -> Option<CallLowering> {
    let can_permute = d.params.first().is_some_and(|&ty| [16, 32, 64].contains(&module.types.bits(ty)));
    let permutation = permutations::operation(parts).filter(|_| can_permute);
    let (shape, operation) = permutation.or_else(|| waves::operation(module, d, parts))?;
    d.fits(shape)?;
    let warp = Warp::of(module, d.profile);
    lowering(move |b, call| {
        let result = operation(b, &warp, call);
        if b.types.is_int(call.ty) { b.resize(result, call.ty, false) } else { result }
    })
}

/// HIP's `__syncthreads_count` and its kin call these.
fn reduce_over_block(d: &Declaration, op: AtomicOp) -> Option<CallLowering> {
    d.fits("i:=").filter(|()| d.result == TypeId::I32)?;
    lowering(move |b, call| meet(b, Party::Workgroup, Exchange::Reduce(op), TypeId::I32, &call.args))
}

/// The last operand says whether the sum saturates.
fn dot_product(d: &Declaration, symbol: &str, saturating_add: Std) -> Option<CallLowering> {
    d.fits("i:**=i").filter(|()| d.result == TypeId::I32)?;
    let dot = Operation::Runtime(symbol.into());
    computed(d, move |b, args| {
        let zero = b.u32(0);
        let product = dot.apply(b, &[args[0], args[1], zero])?;
        let wrapped = b.binary(BinOp::Add, product, args[2]);
        let saturated = extended(b, saturating_add, &[product, args[2]]);
        let saturates = truth(b, args[3]);
        Some(b.select(saturates, saturated, wrapped))
    })
}

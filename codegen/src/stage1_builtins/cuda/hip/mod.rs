//! HIP, as clang writes it for `amdgcn` and for `spirv64`: AMDGPU's intrinsics, and the libraries OCKL and OCML.

mod dispatch;
mod ocml;
mod waves;

use spirv::{BuiltIn, OpenclStd100Op as Std};
use spv_infer_core::ir::*;

use super::{block, ptx, refusal};
use crate::stage1_builtins::call::{Declaration, Lowering, lowering};
use crate::stage1_builtins::opencl::maths::{self, extended};
use crate::stage1_builtins::opencl::work_items;
use crate::support::lanes::truth;
use crate::support::meetings::{meet, meet_workgroup};
pub use dispatch::read_dispatch_packets;

/// The intrinsics and OCKL's functions that are an instruction of PTX too.
const AS_PTX: [(&str, &str); 13] = [
    ("rcp.f32", "rcp.approx.f32 $0, $1"),
    ("rcp.f64", "rcp.approx.f64 $0, $1"),
    ("rsq.f32", "rsqrt.approx.f32 $0, $1"),
    ("rsq.f64", "rsqrt.approx.f64 $0, $1"),
    ("sqrt.f32", "sqrt.approx.f32 $0, $1"),
    ("exp2.f32", "ex2.approx.f32 $0, $1"),
    ("log.f32", "lg2.approx.f32 $0, $1"),
    ("mul24_i32", "mul24.lo.s32 $0, $1, $2"),
    ("mul24_u32", "mul24.lo.u32 $0, $1, $2"),
    ("mul_hi_i32", "mul.hi.s32 $0, $1, $2"),
    ("mul_hi_u32", "mul.hi.u32 $0, $1, $2"),
    ("sadd_u32", "sad.u32 $0, $1, $2, $3"),
    ("s.sleep", "nanosleep.u32 $0"),
];

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<Lowering> {
    if let Some(name) = d.name.strip_prefix("__ocml_") {
        return ocml::resolve(module, d, name);
    }
    let name = d.name.strip_prefix("llvm.amdgcn.").or_else(|| d.name.strip_prefix("__ockl_"))?;
    if let Some((_, text)) = AS_PTX.iter().find(|row| row.0 == name) {
        return ptx::translation(d, text);
    }
    let axis = |axis| ["x", "y", "z"].iter().position(|&known| known == axis).map(|axis| axis as u32);
    match name.split('.').collect::<Vec<_>>()[..] {
        ["workitem", "id", along] => work_items::query(module, d, BuiltIn::LocalInvocationId, Some(axis(along)?)),
        ["workgroup", "id", along] => work_items::query(module, d, BuiltIn::WorkgroupId, Some(axis(along)?)),
        ["get_local_size"] => work_items::query(module, d, block::size_built_in(d.profile), None),
        ["s", "barrier"] => d.fits("v:").and(lowering(|b, _| meet_workgroup(b))),
        ["is", "shared"] => ptx::translation(d, "isspacep.shared $0, $1"),
        ["is", "private"] => ptx::translation(d, "isspacep.local $0, $1"),
        ["wgred_add_i32"] => reduce_over_block(d, AtomicOp::Add),
        ["wgred_or_i32"] => reduce_over_block(d, AtomicOp::Or),
        ["wgred_and_i32"] => reduce_over_block(d, AtomicOp::And),
        ["sdot4"] => dot_product(d, "dp4a.s32.s32", Std::s_add_sat),
        ["udot4"] => dot_product(d, "dp4a.u32.u32", Std::u_add_sat),
        ["ldexp", ..] => maths::by_name(module, d, "ldexp"),
        ["mfma" | "wmma" | "smfmac" | "swmmac", ..] => refusal(d.name, ptx::reason_to_refuse("mma.")?),
        _ if let Some(query) = name.strip_prefix("get_") => work_items::by_name(module, d, query),
        _ => waves::resolve(module, d, name),
    }
}

/// HIP's `__syncthreads_count` and its kin call these.
fn reduce_over_block(d: &Declaration, op: AtomicOp) -> Option<Lowering> {
    d.fits("i:=").filter(|()| d.result == TypeId::I32)?;
    lowering(move |b, call| meet(b, Party::Workgroup, Exchange::Reduce(op), TypeId::I32, &call.args))
}

/// The last operand says whether the sum saturates.
fn dot_product(d: &Declaration, opcode: &str, saturating_add: Std) -> Option<Lowering> {
    d.fits("i:**=i").filter(|()| d.result == TypeId::I32)?;
    let dot = ptx::translation(d, &format!("{opcode} $0, $1, $2, 0"))?;
    lowering(move |b, call| {
        let (terms, saturates) = ([dot(b, call), call.args[2]], truth(b, call.args[3]));
        let (wrapped, saturated) = (b.binary(BinOp::Add, terms[0], terms[1]), extended(b, saturating_add, &terms));
        b.select(saturates, saturated, wrapped)
    })
}

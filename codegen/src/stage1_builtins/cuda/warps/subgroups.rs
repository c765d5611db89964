//! Makes each warp of a kernel one subgroup.
//!
//! CUDA fills warps in the order of `threadIdx`. A device may fill its subgroups in any order, and some take tiles of
//! a block. So the kernel requires the size, and computes `threadIdx` from its place among the subgroups.

use spirv::{BuiltIn, ExecutionMode};
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::super::block::load;
use super::{Warp, separate_helpers};
use crate::stage1_builtins::opencl::work_items::built_in_of;
use crate::support::native;
use crate::target::Profile;

/// The reflection and the emitter know a required size by OpenCL's attribute.
const REQUIRED_SIZE: &str = "intel_reqd_sub_group_size";

pub fn make_warps(module: &mut Module, profile: &Profile, kernels: &[FuncId]) -> Result<()> {
    let warp = Warp::usual(profile);
    for &id in kernels {
        let kernel = &mut module.functions[id];
        kernel.metadata.retain(|(name, _)| *name != REQUIRED_SIZE);
        kernel.metadata.push((REQUIRED_SIZE, Metadata::Node(vec![Metadata::Int(warp.lanes.into())])));
        let modes = &mut kernel.entry.as_mut().expect("a kernel has an entry").modes;
        modes.retain(|mode| mode.kind != ExecutionMode::SubgroupSize as u32);
        modes.push(native::mode(ExecutionMode::SubgroupSize, &[warp.lanes]));
    }
    let helpers = separate_helpers(module, kernels, reads_thread_id);
    for &function in kernels.iter().chain(&helpers) {
        Builder::new(module, function).rewrite(|b, id| {
            if !reads_thread_id(b, &b.body[id]) {
                return Ok(Rewrite::Keep);
            }
            let (ty, ids) = (b.body[id].ty, thread_id(b, &warp));
            Ok(Rewrite::Replace(b.resize(ids, ty, false)))
        })?;
    }
    Ok(())
}

fn reads_thread_id(module: &Module, inst: &Inst) -> bool {
    let is_the_id = |global| built_in_of(&module.globals[global]) == Some(BuiltIn::LocalInvocationId);
    matches!(inst.op, Op::Load { .. }) && module.as_global(inst.pointer()).is_some_and(is_the_id)
}

/// The driver knows the block's size, so these divisions are by constants.
fn thread_id(b: &mut Builder, warp: &Warp) -> Value {
    let (number, lane) = (load(b, &warp.profile, BuiltIn::SubgroupId), warp.lane(b));
    let first = b.binary_imm(BinOp::Mul, number, warp.lanes.into());
    let (index, sizes) = (b.binary(BinOp::Add, first, lane), load(b, &warp.profile, BuiltIn::WorkgroupSize));
    let (width, height) = (b.extract(sizes, 0), b.extract(sizes, 1));
    let (x, row) = (b.binary(BinOp::URem, index, width), b.binary(BinOp::UDiv, index, width));
    let (y, z) = (b.binary(BinOp::URem, row, height), b.binary(BinOp::UDiv, row, height));
    b.construct(b.ty(sizes), &[x, y, z])
}

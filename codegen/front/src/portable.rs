//! The `spv_*` names, by which C, Rust or Zig that was compiled for a host can find its work item and wait for others.

use spv_infer_ir::*;
use spv_infer_targets::meetings::meet_workgroup;

use crate::call::{CallLowering, Declaration, lowering};
use crate::opencl::work_items;

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    match d.name.strip_prefix("spv_")? {
        "barrier" => d.fits("v: v:i").and(lowering(|b, _| meet_workgroup(b))),
        name => work_items::by_name(module, d, name),
    }
}

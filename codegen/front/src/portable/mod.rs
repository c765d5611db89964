//! The `spv_*` names, by which C, Rust or Zig that was compiled for a host reaches what a GPU has.
//!
//! They take only numbers and pointers, so that every processor's calling convention passes them as they are written.
//! `docs/external-names.md` lists them.

pub mod arguments;
mod resources;
mod stages;
mod subgroups;

use spv_infer_ir::*;
use spv_infer_targets::meetings::meet_workgroup;

use crate::call::{CallLowering, Declaration, lowering};
use crate::opencl::work_items;

pub(super) use stages::lower_varyings;

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    match d.name.strip_prefix("spv_")? {
        "barrier" => d.fits("v: v:i").and(lowering(|b, _| meet_workgroup(b))),
        name if let Some(name) = name.strip_prefix("subgroup_") => subgroups::resolve(module, d, name),
        name => (work_items::by_name(module, d, name))
            .or_else(|| stages::resolve(d, name))
            .or_else(|| resources::resolve(d, name)),
    }
}

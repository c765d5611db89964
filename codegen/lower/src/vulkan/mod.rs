//! What OpenCL has and Vulkan lacks: kernel arguments, built-in functions, and the reflection that tells a host how to
//! bind them. [`lower`] runs ahead of the solver.

mod arguments;
pub mod clspv;
mod clvk;
mod device_addresses;
mod groups;
pub mod handles;
pub mod identities;
pub mod images;
mod kernel;
pub mod maths;
mod memory;
pub mod panics;
mod plain_values;
mod printf;
pub mod qualifiers;
mod samplers;
pub mod stages;
pub mod transfers;
mod variables;
pub mod views;
mod work_items;

use spv_infer_ir::*;
use spv_infer_targets::native::{core_opcode, opencl_opcode, unsupported};
use spv_infer_targets::{Context, Imported};

pub fn lower(module: &mut Imported, Context { config, requests }: &mut Context) -> Result<()> {
    let own_ids = module.consts.iter().filter_map(|(_, constant)| match constant {
        Const::Specialised { id, .. } => Some(id.saturating_add(1)),
        _ => None,
    });
    requests.next_spec_id = own_ids.max().unwrap_or(0);
    let mut maths = maths::Maths::new(module, config);
    let mut printer = printf::PrintfRecords::new(module, config.profile.host)?;
    let mut scratch = groups::SharedArrays::default();
    let functions = module.definitions();
    maths.rewrite(module, functions, &mut |b, id, inst| match (core_opcode(inst), opencl_opcode(inst)) {
        (_, Some(spirv::OpenclStd100Op::printf)) => Some(printer.print(b, id)),
        (_, Some(opcode)) => memory::extended(b, opcode, inst, config.profile.floats),
        (Some(opcode), _) => (memory::core(b, opcode, inst))
            .or_else(|| groups::lower(b, opcode, inst, &mut scratch))
            .or_else(|| images::lower(b, opcode, inst, requests))
            .or_else(|| refuse_device_enqueue(b, opcode, inst)),
        _ => None,
    })?;
    maths.link(module)?;
    module.remove_unreachable();
    work_items::lower(module, requests, &config.profile)?;
    // Literal samplers take the first set.
    requests.next_set += u32::from(!requests.literal_samplers.is_empty());
    arguments::lower(module, requests, printer.buffer(), &config.profile)?;
    variables::merge(module, requests)?;
    printer.bind(module, requests);
    clvk::check_sets(requests)
}

fn refuse_device_enqueue(b: &mut Builder, opcode: spirv::Op, inst: &Inst) -> Option<Value> {
    let is_foreign = (spirv::Op::ReadPipe as u32..=spirv::Op::BuildNDRange as u32).contains(&(opcode as u32));
    is_foreign.then(|| unsupported(b, inst.ty, "Vulkan has no pipes, and its kernels cannot enqueue kernels"))
}

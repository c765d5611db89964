//! What OpenCL has and Vulkan lacks: kernel arguments, built-in functions, and the reflection that tells a runtime how
//! to bind them. `lower` runs ahead of the solver, and the other passes here once pointers are gone.

mod abi;
mod arguments;
pub(crate) mod clvk;
mod device_addresses;
mod groups;
mod images;
mod maths;
mod memory;
mod panics;
mod plain_values;
mod printf;
mod samplers;
mod variables;
mod views;
mod work_items;

use spv_infer_core::Result;
use spv_infer_core::ir::*;

use crate::support::host_facts::HostFacts;
use crate::support::native::{core_opcode, opencl_opcode, unsupported};
use crate::target::Config;
pub(crate) use abi::Abi;
pub(crate) use images::type_texels;
pub(crate) use maths::{enforce as enforce_float_guarantees, half_to_float, narrow};
pub(crate) use memory::orders_resources;
pub(crate) use panics::report as report_panics;
pub(crate) use views::apply_offsets;
pub(crate) use work_items::required_size;

pub(crate) fn lower(module: &mut Module, config: &Config, facts: HostFacts) -> Result<Abi> {
    let mut abi = Abi::new(module, config.profile.host, facts);
    let mut library = maths::Library::link(module, config)?;
    let (mut samplers, mut printer) =
        (samplers::Samplers::default(), printf::Printer::new(module, config.profile.host)?);
    let mut scratch = groups::Scratch::default();
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Native(_)) || maths::needs_lowering(&module.types, inst, &config.profile),
        |b, id| {
            let inst = b.body[id].clone();
            let flags = Flags(inst.flags.0 & Flags::FAST.0);
            let lowered = b.with_flags(flags, |b| match (core_opcode(&inst), opencl_opcode(&inst)) {
                (_, Some(spirv::OpenclStd100Op::printf)) => Some(printer.print(b, id)),
                (_, Some(opcode)) => {
                    memory::extended(b, opcode, &inst, config.profile.floats).or_else(|| library.lower(b, &inst))
                }
                (Some(opcode), _) => (memory::core(b, opcode, &inst))
                    .or_else(|| maths::classify(b, opcode, &inst))
                    .or_else(|| groups::lower(b, opcode, &inst, &mut scratch))
                    .or_else(|| images::lower(b, opcode, &inst, &mut samplers))
                    .or_else(|| refuse_device_enqueue(b, opcode, &inst)),
                _ => library.lower(b, &inst),
            });
            Ok(match lowered {
                None => Rewrite::Keep,
                Some(_) if inst.ty == TypeId::VOID => Rewrite::Remove,
                Some(value) => Rewrite::Replace(value),
            })
        },
    )?;
    module.remove_unreachable();
    work_items::lower(module, &mut abi, &config.profile)?;
    samplers.bind(&mut abi);
    arguments::lower(module, &mut abi, printer.buffer(), &config.profile)?;
    variables::merge(module, &mut abi)?;
    printer.bind(module, &mut abi);
    clvk::check_sets(&abi)?;
    Ok(abi)
}

fn refuse_device_enqueue(b: &mut Builder, opcode: spirv::Op, inst: &Inst) -> Option<Value> {
    let is_foreign = (spirv::Op::ReadPipe as u32..=spirv::Op::BuildNDRange as u32).contains(&(opcode as u32));
    is_foreign.then(|| unsupported(b, inst.ty, "Vulkan has no pipes, and its kernels cannot enqueue kernels"))
}

//! The kernel ABI, from a module's `NonSemantic.ClspvReflection` instructions.

use rustc_hash::FxHashMap;
use spirv::NonsemanticClspvreflectionOp as Reflect;

use super::records::Record;
use crate::{Argument, ArgumentKind, RuntimeItem};

#[derive(Default)]
pub struct KernelRecords {
    /// By the name of the kernel.
    pub arguments: FxHashMap<String, Vec<Argument>>,
    /// `None` if the module has no such instruction.
    pub runtime: Option<Vec<RuntimeItem>>,
    /// The instructions that ask something of the host which the model cannot say. Only other compilers write them.
    pub unknown: Vec<Reflect>,
}

pub fn read(records: &[Record]) -> KernelRecords {
    let mut listed = KernelRecords::default();
    for record in records {
        let runtime = listed.runtime.get_or_insert_default();
        if record.what == Reflect::Kernel {
            listed.arguments.entry(record.text(1)).or_default();
        } else if let Some(kind) = argument_kind(record) {
            // Each starts with its kernel and its index, and may end with a record that starts with its name.
            let kernel = record.inner(0).map(|kernel| kernel.text(1)).unwrap_or_default();
            let name = record.inner(record.operands.len() - 1).map(|information| information.text(0));
            listed.arguments.entry(kernel).or_default().push(Argument::new(record.number(1), name, kind));
        } else if let Some(item) = runtime_item(record) {
            runtime.push(item);
        } else if !matches!(record.what, Reflect::ArgumentInfo | Reflect::PropertyRequiredWorkgroupSize) {
            listed.unknown.push(record.what);
        }
    }
    for arguments in listed.arguments.values_mut() {
        arguments.sort_by_key(|argument| argument.index);
    }
    listed
}

fn argument_kind(record: &Record) -> Option<ArgumentKind> {
    use ArgumentKind::*;
    let numbers: Vec<u32> = record.numbers_from(2).collect();
    Some(match (record.what, &numbers[..]) {
        (Reflect::ArgumentStorageBuffer, &[set, binding]) => ArgumentKind::storage_buffer(set, binding, false),
        (Reflect::ArgumentSampledImage, &[set, binding]) => SampledImage { set, binding },
        (Reflect::ArgumentStorageImage, &[set, binding]) => StorageImage { set, binding },
        (Reflect::ArgumentUniformTexelBuffer, &[set, binding]) => UniformTexelBuffer { set, binding },
        (Reflect::ArgumentStorageTexelBuffer, &[set, binding]) => StorageTexelBuffer { set, binding },
        (Reflect::ArgumentSampler, &[set, binding]) => Sampler { set, binding, flags_spec_id: None },
        (Reflect::ArgumentPodPushConstant, &[offset, size]) => PushConstant { offset, size },
        (Reflect::ArgumentPodStorageBuffer, &[set, binding, offset, size]) => {
            ValueInBuffer { set, binding, offset, size }
        }
        (Reflect::ArgumentPodUniform, &[set, binding, offset, size]) => {
            ValueInUniformBuffer { set, binding, offset, size }
        }
        (Reflect::ArgumentWorkgroup, &[spec_id, element_size]) => Local { spec_id, element_size },
        (Reflect::ImageArgumentInfoChannelOrderPushConstant, &[offset, size]) => ChannelOrder { offset, size },
        (Reflect::ImageArgumentInfoChannelDataTypePushConstant, &[offset, size]) => ChannelDataType { offset, size },
        _ => return None,
    })
}

fn runtime_item(record: &Record) -> Option<RuntimeItem> {
    use RuntimeItem::*;
    let numbers: Vec<u32> = record.numbers_from(0).collect();
    Some(match (record.what, &numbers[..]) {
        (Reflect::SpecConstantWorkgroupSize, &[x, y, z]) => WorkgroupSize { spec_ids: [x, y, z] },
        (Reflect::SpecConstantGlobalOffset, &[x, y, z]) => GlobalOffset { spec_ids: [x, y, z] },
        (Reflect::SpecConstantWorkDim, &[id]) => WorkDim { spec_ids: [id] },
        (Reflect::LiteralSampler, &[set, binding, flags]) => LiteralSampler { set, binding, flags },
        (Reflect::ProgramScopeVariablesStorageBuffer, &[set, binding]) => {
            ProgramVariables { set, binding, contents: record.text(2) }
        }
        (Reflect::PrintfBufferStorageBuffer, &[set, binding, size]) => PrintfBuffer { set, binding, size },
        (Reflect::PrintfInfo, &[id]) => {
            PrintfString { id, text: record.text(1), argument_sizes: record.numbers_from(2).collect() }
        }
        _ => return None,
    })
}

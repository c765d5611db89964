//! The kernel ABI, from the `NonSemantic.ClspvReflection` instructions that stage 3 left in the module's trailer.

use rustc_hash::FxHashMap;
use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_core::ir::{Const, FuncId, Module, Native, NativeSet, Op, Value};

use super::model::{Argument, ArgumentKind, RuntimeItem};
use crate::stage7_emit::literal_text;

#[derive(Default)]
pub struct Abi {
    pub arguments: FxHashMap<FuncId, Vec<Argument>>,
    /// `None` if the module has no such instruction.
    pub runtime: Option<Vec<RuntimeItem>>,
}

pub fn read(module: &Module) -> Abi {
    let mut abi = Abi::default();
    for record in module.trailer.iter().filter_map(|&value| Record::new(module, value)) {
        let runtime = abi.runtime.get_or_insert_default();
        if record.what == Reflect::Kernel {
            abi.arguments.entry(record.function()).or_default();
        } else if let Some(kind) = argument_kind(&record) {
            // Each starts with its kernel and its index, and may end with a record that starts with its name.
            let kernel = record.inner(0).expect("an argument names its kernel").function();
            let name = record.inner(record.operands.len() - 1).map(|information| information.text(0));
            abi.arguments.entry(kernel).or_default().push(Argument { index: record.number(1), name, kind });
        } else {
            runtime.extend(runtime_item(&record));
        }
    }
    for arguments in abi.arguments.values_mut() {
        arguments.sort_by_key(|argument| argument.index);
    }
    abi
}

fn argument_kind(record: &Record) -> Option<ArgumentKind> {
    use ArgumentKind::*;
    let numbers: Vec<u32> = record.numbers_from(2).collect();
    Some(match (record.what, &numbers[..]) {
        (Reflect::ArgumentStorageBuffer, &[set, binding]) => StorageBuffer { set, binding },
        (Reflect::ArgumentSampledImage, &[set, binding]) => SampledImage { set, binding },
        (Reflect::ArgumentStorageImage, &[set, binding]) => StorageImage { set, binding },
        (Reflect::ArgumentUniformTexelBuffer, &[set, binding]) => UniformTexelBuffer { set, binding },
        (Reflect::ArgumentStorageTexelBuffer, &[set, binding]) => StorageTexelBuffer { set, binding },
        (Reflect::ArgumentSampler, &[set, binding]) => Sampler { set, binding },
        (Reflect::ArgumentPodPushConstant, &[offset, size]) => PushConstant { offset, size },
        (Reflect::ArgumentPodStorageBuffer, &[set, binding, offset, size]) => {
            ValueInBuffer { set, binding, offset, size }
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

/// One instruction of the set.
struct Record<'m> {
    module: &'m Module,
    what: Reflect,
    operands: &'m [Value],
}

impl<'m> Record<'m> {
    fn new(module: &'m Module, value: Value) -> Option<Self> {
        match module.as_const(value)? {
            Const::Expr(Op::Native(Native { set: NativeSet::Reflection, opcode, .. }), operands) => {
                Some(Self { module, what: Reflect::from_u32(*opcode)?, operands })
            }
            _ => None,
        }
    }

    fn inner(&self, position: usize) -> Option<Self> {
        Self::new(self.module, self.operands[position])
    }

    /// The operands from `start` on, up to the first that is not a number.
    fn numbers_from(&self, start: usize) -> impl Iterator<Item = u32> {
        self.operands.iter().skip(start).map_while(|&operand| self.module.as_bits(operand)).map(|bits| bits as u32)
    }

    fn number(&self, position: usize) -> u32 {
        self.numbers_from(position).next().expect("stage 3 put a number here")
    }

    fn text(&self, position: usize) -> String {
        match self.module.as_const(self.operands[position]) {
            Some(Const::Text(text)) => literal_text(text).to_owned(),
            _ => unreachable!("stage 3 put a string here"),
        }
    }

    /// The function that a `Kernel` record is about.
    fn function(&self) -> FuncId {
        match self.module.as_const(self.operands[0]) {
            Some(&Const::Function(function)) => function,
            _ => unreachable!("a kernel's record starts with its function"),
        }
    }
}

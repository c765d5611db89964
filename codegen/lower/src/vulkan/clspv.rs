//! Writes, as `NonSemantic.ClspvReflection`, all that those instructions can say of the reflection.
//!
//! `ArgumentKind::StorageBuffer { set: 0, binding: 1 }` becomes `ArgumentStorageBuffer %kernel %index %0 %1 %name`.

use rspirv::grammar::{ExtInstOp, NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE};
use spirv::NonsemanticClspvreflectionOp as Reflect;
use spv_infer_abi::{Argument, ArgumentKind, LaunchValue, RuntimeItem};
use spv_infer_ir::edit::addresses::typed_address;
use spv_infer_ir::*;
use spv_infer_targets::requests::BoundKernel;
use spv_infer_targets::{Context, Host, Typed, native};

use super::work_items::required_size;
use super::{clvk, variables};

const MAY_PRINT: u32 = 1;
const WORD_BYTES: u32 = 4;
const ATTRIBUTES: [&str; 3] = ["reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"];

/// Notes what depended on the solver's answers, such as the size of an element, and then writes it all.
pub fn write(module: &mut Typed, Context { requests, .. }: &mut Context) -> Result<()> {
    variables::describe(module, requests);
    for (&array, &[kernel, item]) in &requests.items {
        if let ArgumentKind::Local { element_size, .. } = &mut requests.kernels[kernel].arguments[item].kind
            && !requests.host.is_clvk
        {
            let element = module.types.member(module.globals[array].ty, 0).ty;
            *element_size = module.types.size(element).max(1) as u32;
        }
    }
    for kernel in &mut requests.kernels {
        kernel.arguments.sort_by_key(|argument| argument.index);
    }
    if let Some(size) = requests.workgroup_size {
        let words = [spirv::Decoration::BuiltIn as u32, spirv::BuiltIn::WorkgroupSize as u32];
        let [kind, built_in] = words.map(|word| module.literal(word));
        let decorate =
            Const::Expr(native::core(spirv::Op::Decorate, NativeKind::Effect), [size, kind, built_in].into());
        let decorate = module.constant(TypeId::VOID, decorate);
        module.trailer.push(decorate);
    }
    let mut writer = ClspvWriter { module, host: requests.host };
    requests.kernels.iter().for_each(|kernel| writer.kernel(kernel));
    requests.runtime.iter().for_each(|item| writer.runtime_item(item));
    if requests.host.is_clvk {
        writer.workgroup_variables();
    }
    Ok(())
}

struct ClspvWriter<'m> {
    module: &'m mut Module,
    host: Host,
}

impl ClspvWriter<'_> {
    /// Its operands are `before`, then the `numbers`, and then `after`.
    fn instruction(&mut self, what: Reflect, before: &[Value], numbers: &[u32], after: &[Value]) -> Value {
        let mut operands = before.to_vec();
        operands.extend(numbers.iter().map(|&number| self.module.u32(number)));
        operands.extend(after);
        let grammar = NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE.get(ExtInstOp::NonsemanticClspvreflection(what));
        let native =
            Native { set: NativeSet::Reflection, opcode: what as u32, name: &grammar.opname, kind: NativeKind::Effect };
        let written = self.module.constant(TypeId::VOID, Const::Expr(Op::Native(native), operands.into()));
        self.module.trailer.push(written);
        written
    }

    fn kernel(&mut self, kernel: &BoundKernel) {
        let function = &self.module.functions[kernel.function];
        let required = required_size(function);
        let texts = [function.name.to_string(), attributes(function)];
        let [name, attributes] = texts.map(|text| self.module.text(&text));
        let id = self.module.constant(TypeId::VOID, Const::Function(kernel.function));
        let count = kernel.arguments.last().map_or(0, |last| last.index + 1);
        let flags = if kernel.may_print { MAY_PRINT } else { 0 };
        let written = self.instruction(Reflect::Kernel, &[id, name], &[count, flags], &[attributes]);
        if let Some(size) = required {
            self.instruction(Reflect::PropertyRequiredWorkgroupSize, &[written], &size, &[]);
        }
        for argument in &kernel.arguments {
            let Some((what, mut numbers)) = of_argument(&argument.kind) else { continue };
            numbers.insert(0, argument.index);
            let information = self.information(kernel.function, argument);
            self.instruction(what, &[written], &numbers, information.as_slice());
        }
    }

    fn information(&mut self, kernel: FuncId, argument: &Argument) -> Option<Value> {
        let name = self.module.text(argument.name.as_ref()?);
        let details = clvk::argument_details(&self.module.functions[kernel], argument.index);
        Some(match details.filter(|_| self.host.is_clvk) {
            Some((type_name, qualifiers)) => {
                let type_name = self.module.text(&type_name);
                self.instruction(Reflect::ArgumentInfo, &[name, type_name], &qualifiers, &[])
            }
            None => self.instruction(Reflect::ArgumentInfo, &[name], &[], &[]),
        })
    }

    fn runtime_item(&mut self, item: &RuntimeItem) {
        use RuntimeItem::*;
        match *item {
            WorkgroupSize { spec_ids, .. } => self.instruction(Reflect::SpecConstantWorkgroupSize, &[], &spec_ids, &[]),
            GlobalOffset { spec_ids, .. } => self.instruction(Reflect::SpecConstantGlobalOffset, &[], &spec_ids, &[]),
            WorkDim { spec_ids, .. } => self.instruction(Reflect::SpecConstantWorkDim, &[], &spec_ids, &[]),
            LaunchValue { value, offset, .. } => {
                self.instruction(of_launch_value(value), &[], &[offset, 3 * WORD_BYTES], &[])
            }
            LiteralSampler { set, binding, flags, .. } => {
                self.instruction(Reflect::LiteralSampler, &[], &[set, binding, flags], &[])
            }
            ProgramVariables { set, binding, ref contents, .. } => {
                let contents = self.module.text(contents);
                self.instruction(Reflect::ProgramScopeVariablesStorageBuffer, &[], &[set, binding], &[contents])
            }
            // clvk knows only the buffer of constants, which it keeps from one launch to the next and lets kernels write.
            VariableBuffer { set, binding, size, ref contents, .. } if self.host.is_clvk => {
                let zeros = "00".repeat(size.max(WORD_BYTES.into()) as usize - contents.len() / 2);
                let contents = self.module.text(&format!("{contents}{zeros}"));
                self.instruction(Reflect::ConstantDataStorageBuffer, &[], &[set, binding], &[contents])
            }
            PrintfBuffer { set, binding, size, .. } => {
                self.instruction(Reflect::PrintfBufferStorageBuffer, &[], &[set, binding, size], &[])
            }
            PrintfString { id, ref text, ref argument_sizes, .. } => {
                let head = [self.module.u32(id), self.module.text(text)];
                self.instruction(Reflect::PrintfInfo, &head, argument_sizes, &[])
            }
            _ => return,
        };
    }

    fn workgroup_variables(&mut self) {
        for id in self.module.globals_reached_from(self.module.entries(), []) {
            let Global { space, ty, .. } = self.module.globals[id];
            if space == Space::WORKGROUP && !matches!(self.module.types[ty], Type::SpecArray(..)) {
                let variable = typed_address(self.module, id);
                let size = self.module.types.size(ty) as u32;
                self.instruction(Reflect::WorkgroupVariableSize, &[variable], &[size], &[]);
            }
        }
    }
}

/// As OpenCL C spells them, such as `reqd_work_group_size(8,8,1)`.
fn attributes(kernel: &Function) -> String {
    let spell = |name: &str| {
        let sizes = kernel.metadata(name)?.items().iter().filter_map(Metadata::as_int);
        Some(format!("{name}({})", sizes.map(|size| size.to_string()).collect::<Vec<_>>().join(",")))
    };
    ATTRIBUTES.into_iter().filter_map(spell).collect::<Vec<_>>().join(" ")
}

/// The instruction for an item, if there is one, and the operands that follow the argument's index.
fn of_argument(kind: &ArgumentKind) -> Option<(Reflect, Vec<u32>)> {
    use ArgumentKind::*;
    Some(match *kind {
        StorageBuffer { set, binding, .. } => (Reflect::ArgumentStorageBuffer, vec![set, binding]),
        SampledImage { set, binding, .. } => (Reflect::ArgumentSampledImage, vec![set, binding]),
        StorageImage { set, binding, .. } => (Reflect::ArgumentStorageImage, vec![set, binding]),
        UniformTexelBuffer { set, binding, .. } => (Reflect::ArgumentUniformTexelBuffer, vec![set, binding]),
        StorageTexelBuffer { set, binding, .. } => (Reflect::ArgumentStorageTexelBuffer, vec![set, binding]),
        Sampler { set, binding, .. } => (Reflect::ArgumentSampler, vec![set, binding]),
        PushConstant { offset, size, .. } => (Reflect::ArgumentPodPushConstant, vec![offset, size]),
        ValueInBuffer { set, binding, offset, size, .. } => {
            (Reflect::ArgumentPodStorageBuffer, vec![set, binding, offset, size])
        }
        ValueInUniformBuffer { set, binding, offset, size, .. } => {
            (Reflect::ArgumentPodUniform, vec![set, binding, offset, size])
        }
        Local { spec_id, element_size, .. } => (Reflect::ArgumentWorkgroup, vec![spec_id, element_size]),
        ChannelOrder { offset, size, .. } => (Reflect::ImageArgumentInfoChannelOrderPushConstant, vec![offset, size]),
        ChannelDataType { offset, size, .. } => {
            (Reflect::ImageArgumentInfoChannelDataTypePushConstant, vec![offset, size])
        }
        DeviceAddress { offset, in_buffer: None, .. } => {
            (Reflect::ArgumentPointerPushConstant, vec![offset, 2 * WORD_BYTES])
        }
        SamplerFlags { offset, .. } => (Reflect::NormalizedSamplerMaskPushConstant, vec![offset, WORD_BYTES]),
        _ => return None,
    })
}

fn of_launch_value(value: LaunchValue) -> Reflect {
    match value {
        LaunchValue::GlobalOffset => Reflect::PushConstantGlobalOffset,
        LaunchValue::EnqueuedLocalSize => Reflect::PushConstantEnqueuedLocalSize,
        LaunchValue::GlobalSize => Reflect::PushConstantGlobalSize,
        LaunchValue::RegionOffset => Reflect::PushConstantRegionOffset,
        LaunchValue::NumWorkgroups => Reflect::PushConstantNumWorkgroups,
        LaunchValue::RegionGroupOffset => Reflect::PushConstantRegionGroupOffset,
        other => unreachable!("no pass asks for {other:?}"),
    }
}

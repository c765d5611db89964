//! Binds a kernel's arguments as its reflection says, like a runtime that puts OpenCL on Vulkan.

use super::plan::{Plan, Role};
use super::reflection::{Fact, Reflection};
use crate::device::launch::three;
use crate::device::{Argument, Launch, Sampler, Slot};
use anyhow::{Context, Result, bail, ensure};
use ash::vk::DescriptorType as Kind;
use spirv::NonsemanticClspvreflectionOp as Reflect;

struct Binder<'a> {
    reflection: &'a Reflection,
    launch: &'a Launch,
    local: [usize; 3],
    subgroup_size: usize,
    plan: Plan,
}

pub fn plan(reflection: &Reflection, launch: &Launch, subgroup_size: usize) -> Result<Plan> {
    let kernel = reflection
        .all(Reflect::Kernel)
        .find(|kernel| reflection.string(kernel, 1).is_ok_and(|name| name == launch.entry))
        .context("the reflection has no such kernel")?;
    if let Ok(wanted) = reflection.number(kernel, 2) {
        let given = launch.arguments.len();
        ensure!(wanted as usize == given, "the kernel takes {wanted} arguments, but {given} are given");
    }
    let mut local = three(&launch.local, 1);
    if let Some(fact) = reflection.all(Reflect::PropertyRequiredWorkgroupSize).find(|f| f.kernel == Some(kernel.id)) {
        let size = |axis| reflection.number(fact, axis).map(|size| size as usize);
        let required = [size(0)?, size(1)?, size(2)?];
        ensure!(launch.local.is_empty() || local == required, "the kernel requires groups of {required:?}");
        local = required;
    }
    let global = three(&launch.global, 1);
    ensure!(
        (0..3).all(|axis| global[axis].is_multiple_of(local[axis])),
        "groups of {local:?} do not divide {global:?}"
    );

    let plan = Plan { groups: std::array::from_fn(|axis| global[axis] / local[axis]), ..Plan::default() };
    let mut binder = Binder { reflection, launch, local, subgroup_size, plan };
    for fact in reflection.facts.iter().filter(|fact| fact.kernel.is_none_or(|id| id == kernel.id)) {
        binder.follow(fact).with_context(|| format!("binding {:?}", fact.what))?;
    }
    for fact in reflection.all(Reflect::ProgramScopeVariablePointerRelocation) {
        let variables = binder.plan.resources.iter().position(|resource| resource.role == Role::Variables);
        let variables = variables.context("a relocation without program-scope variables")?;
        let (object, pointer) = (reflection.number(fact, 0)?, reflection.number(fact, 1)?);
        ensure!(reflection.number(fact, 2)? == 8, "a relocated pointer must take 8 bytes");
        binder.plan.write_address(Some(variables), pointer as usize, variables, object.into());
    }
    Ok(binder.plan)
}

impl Binder<'_> {
    fn follow(&mut self, fact: &Fact) -> Result<()> {
        use Reflect::*;
        let (reflection, launch) = (self.reflection, self.launch);
        let number = |operand| reflection.number(fact, operand).map(|number| number as usize);
        let slot = |at| anyhow::Ok(Slot { set: number(at)? as u32, binding: number(at + 1)? as u32, element: 0 });
        let data = |operand| anyhow::Ok(Argument::Buffer(hex::decode(reflection.string(fact, operand)?)?));
        let argument = || launch.arguments.get(number(0)?).context("too few arguments are given");
        let (global, offset) = (three(&launch.global, 1), three(&launch.offset, 0));

        if let Some(kind) = argument_descriptor(fact.what) {
            // A descriptor cannot be null, so a null pointer gets a buffer that nothing may touch.
            let contents = if let Argument::Null = argument()? { Argument::words([0]) } else { argument()?.clone() };
            self.plan.bind(slot(1)?, kind, contents, Role::Argument(number(0)?));
            return Ok(());
        }
        match fact.what {
            ArgumentPodPushConstant
            | ArgumentPointerPushConstant
            | ImageArgumentInfoChannelOrderPushConstant
            | ImageArgumentInfoChannelDataTypePushConstant
            | NormalizedSamplerMaskPushConstant => self.place(fact, argument()?, None, 1)?,
            ArgumentPodStorageBuffer => {
                let block = self.block(slot(1)?, Kind::STORAGE_BUFFER);
                self.place(fact, argument()?, Some(block), 3)?;
            }
            ArgumentPodUniform
            | ArgumentPointerUniform
            | ImageArgumentInfoChannelOrderUniform
            | ImageArgumentInfoChannelDataTypeUniform => {
                let block = self.block(slot(1)?, Kind::UNIFORM_BUFFER);
                self.place(fact, argument()?, Some(block), 3)?;
            }
            ArgumentWorkgroup => {
                let Argument::Local(bytes) = argument()? else { bail!("argument {} is not local", number(0)?) };
                let length = bytes.div_ceil(number(2)?).max(1);
                self.plan.spec_constants.push((number(1)? as u32, words(&[length])));
            }
            SpecConstantWorkgroupSize => self.specialise(fact, &self.local.clone())?,
            SpecConstantGlobalOffset => self.specialise(fact, &offset)?,
            SpecConstantWorkDim => self.specialise(fact, &[launch.global.len()])?,
            SpecConstantSubgroupMaxSize => self.specialise(fact, &[self.subgroup_size])?,
            PushConstantGlobalOffset | PushConstantRegionOffset => self.plan.write(None, number(0)?, &words(&offset)),
            PushConstantEnqueuedLocalSize => self.plan.write(None, number(0)?, &words(&self.local)),
            PushConstantGlobalSize => self.plan.write(None, number(0)?, &words(&global)),
            PushConstantNumWorkgroups => self.plan.write(None, number(0)?, &words(&self.plan.groups)),
            PushConstantRegionGroupOffset => self.plan.write(None, number(0)?, &words(&[0; 3])),
            ConstantDataStorageBuffer => _ = self.plan.bind(slot(0)?, Kind::STORAGE_BUFFER, data(2)?, Role::Input),
            ConstantDataUniform => _ = self.plan.bind(slot(0)?, Kind::UNIFORM_BUFFER, data(2)?, Role::Input),
            ConstantDataPointerPushConstant => self.push_address(number(0)?, data(2)?, Role::Input),
            ProgramScopeVariablesStorageBuffer => {
                self.plan.bind(slot(0)?, Kind::STORAGE_BUFFER, data(2)?, Role::Variables);
            }
            ProgramScopeVariablePointerPushConstant => self.push_address(number(0)?, data(2)?, Role::Variables),
            LiteralSampler => {
                self.plan.bind(slot(0)?, Kind::SAMPLER, Argument::Sampler(Sampler(number(2)? as u32)), Role::Input);
            }
            PrintfBufferStorageBuffer => {
                self.plan.bind(slot(0)?, Kind::STORAGE_BUFFER, Argument::Buffer(vec![0; number(2)?]), Role::Printf);
            }
            PrintfBufferPointerPushConstant => {
                self.push_address(number(0)?, Argument::Buffer(vec![0; number(2)?]), Role::Printf);
            }
            // The rest describe the module and need nothing bound.
            _ => {}
        }
        Ok(())
    }

    /// Writes what `fact` asks of an argument at the offset and size that start at operand `at`.
    fn place(&mut self, fact: &Fact, argument: &Argument, within: Option<usize>, at: usize) -> Result<()> {
        use Reflect::*;
        let number = |operand| self.reflection.number(fact, operand).map(|number| number as usize);
        let (index, offset, size) = (number(0)?, number(at)?, number(at + 1)?);
        let bytes = match (fact.what, argument) {
            (ArgumentPointerPushConstant | ArgumentPointerUniform, Argument::Buffer(_)) => {
                let buffer = self.plan.add(argument.clone(), Role::Argument(index));
                self.plan.write_address(within, offset, buffer, 0);
                return Ok(());
            }
            (ArgumentPointerPushConstant | ArgumentPointerUniform, Argument::Null) => vec![0; size],
            (ArgumentPodPushConstant | ArgumentPodUniform | ArgumentPodStorageBuffer, Argument::Value(bytes)) => {
                bytes.clone()
            }
            (ImageArgumentInfoChannelOrderPushConstant | ImageArgumentInfoChannelOrderUniform, Argument::Image(i)) => {
                words(&[i.order as usize])
            }
            (
                ImageArgumentInfoChannelDataTypePushConstant | ImageArgumentInfoChannelDataTypeUniform,
                Argument::Image(image),
            ) => words(&[image.channel as usize]),
            (NormalizedSamplerMaskPushConstant, Argument::Sampler(sampler)) => sampler.0.to_le_bytes().to_vec(),
            _ => bail!("argument {index} is of the wrong kind"),
        };
        ensure!(bytes.len() >= size, "argument {index} takes {size} bytes, but {} are given", bytes.len());
        self.plan.write(within, offset, &bytes[..size]);
        Ok(())
    }

    /// The buffer of plain values at `slot`, which several arguments share.
    fn block(&mut self, slot: Slot, kind: Kind) -> usize {
        let is_block = |resource: usize| self.plan.resources[resource].role == Role::Input;
        match self.plan.descriptors.iter().find(|&&(s, k, resource)| (s, k) == (slot, kind) && is_block(resource)) {
            Some(&(.., resource)) => resource,
            None => self.plan.bind(slot, kind, Argument::Buffer(Vec::new()), Role::Input),
        }
    }

    fn push_address(&mut self, offset: usize, contents: Argument, role: Role) {
        let buffer = self.plan.add(contents, role);
        self.plan.write_address(None, offset, buffer, 0);
    }

    fn specialise(&mut self, fact: &Fact, values: &[usize]) -> Result<()> {
        for (operand, &value) in values.iter().enumerate() {
            self.plan.spec_constants.push((self.reflection.number(fact, operand)?, words(&[value])));
        }
        Ok(())
    }
}

fn argument_descriptor(what: Reflect) -> Option<Kind> {
    Some(match what {
        Reflect::ArgumentStorageBuffer => Kind::STORAGE_BUFFER,
        Reflect::ArgumentUniform => Kind::UNIFORM_BUFFER,
        Reflect::ArgumentSampledImage => Kind::SAMPLED_IMAGE,
        Reflect::ArgumentStorageImage => Kind::STORAGE_IMAGE,
        Reflect::ArgumentSampler => Kind::SAMPLER,
        Reflect::ArgumentStorageTexelBuffer => Kind::STORAGE_TEXEL_BUFFER,
        Reflect::ArgumentUniformTexelBuffer => Kind::UNIFORM_TEXEL_BUFFER,
        _ => return None,
    })
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

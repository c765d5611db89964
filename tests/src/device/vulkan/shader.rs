//! Binds a shader, which has no reflection, by the sets and bindings that the launch names.

use super::plan::{Plan, Role};
use crate::device::launch::three;
use crate::device::{Launch, Slot};
use crate::module;
use anyhow::{Context, Result, ensure};
use ash::vk::DescriptorType;
use spirv::{Decoration, Dim, Op, StorageClass};
use std::collections::HashMap;

pub fn plan(words: &[u32], launch: &Launch) -> Result<Plan> {
    let mut plan =
        Plan { push_constants: launch.push_constants.clone(), groups: three(&launch.global, 1), ..Plan::default() };
    let declared = descriptors(words)?;
    for (index, argument) in launch.arguments.iter().enumerate() {
        let slot = launch.slots.get(index).copied().unwrap_or(Slot { binding: index as u32, ..Slot::default() });
        // A resource that the shader never uses may have no variable.
        if let Some(&kind) = declared.get(&(slot.set, slot.binding)) {
            plan.bind(slot, kind, argument.clone(), Role::Argument(index));
        }
    }
    for &(set, binding) in declared.keys() {
        let bound = plan.descriptors.iter().any(|(slot, ..)| (slot.set, slot.binding) == (set, binding));
        ensure!(bound, "no argument is given for set {set}, binding {binding}");
    }
    Ok(plan)
}

fn descriptors(words: &[u32]) -> Result<HashMap<(u32, u32), DescriptorType>> {
    let decorations: HashMap<_, _> = module::all(words, Op::Decorate).map(|o| ((o[0], o[1]), &o[2..])).collect();
    let decoration = |id, decoration: Decoration| decorations.get(&(id, decoration as u32));
    let types: HashMap<_, _> = module::instructions(words)
        .filter(|(opcode, _)| (Op::TypeImage as u32..=Op::TypePointer as u32).contains(opcode))
        .filter_map(|(opcode, operands)| Some((operands[0], (Op::from_u32(opcode)?, &operands[1..]))))
        .collect();

    let mut declared = HashMap::new();
    for variable in module::all(words, Op::Variable) {
        let Some(binding) = decoration(variable[1], Decoration::Binding) else { continue };
        let set = decoration(variable[1], Decoration::DescriptorSet).context("a binding has no set")?;
        let mut pointee = types[&variable[0]].1[1];
        while let (Op::TypeArray | Op::TypeRuntimeArray, operands) = types[&pointee] {
            pointee = operands[0];
        }
        let kind = match types[&pointee] {
            (Op::TypeSampler, _) => DescriptorType::SAMPLER,
            (Op::TypeImage, image) => match (image[1] == Dim::DimBuffer as u32, image[5] == 2) {
                (true, true) => DescriptorType::STORAGE_TEXEL_BUFFER,
                (true, false) => DescriptorType::UNIFORM_TEXEL_BUFFER,
                (false, true) => DescriptorType::STORAGE_IMAGE,
                (false, false) => DescriptorType::SAMPLED_IMAGE,
            },
            _ if decoration(pointee, Decoration::BufferBlock).is_some() => DescriptorType::STORAGE_BUFFER,
            _ if variable[2] == StorageClass::Uniform as u32 => DescriptorType::UNIFORM_BUFFER,
            _ => DescriptorType::STORAGE_BUFFER,
        };
        let earlier = declared.insert((set[0], binding[0]), kind);
        ensure!(earlier.is_none_or(|other| other == kind), "binding {} has two descriptor types", binding[0]);
    }
    Ok(declared)
}

//! The descriptors that an entry point's variables stand for.

use spirv::{Decoration, Dim};
use spv_infer_core::ir::{Global, Module, Space, Type, TypeId};

use super::model::{Binding, DescriptorType};
use super::{layout, operand};
use crate::stage7_emit::{is_storage_image, written_name};

/// In order of set and binding. Where several variables view one binding, the first describes it.
pub fn of<'m>(module: &Module, variables: impl Iterator<Item = &'m Global>) -> Vec<Binding> {
    let mut bindings: Vec<Binding> = variables.filter_map(|variable| binding(module, variable)).collect();
    bindings.sort_by_key(|it| (it.set, it.binding));
    bindings.dedup_by_key(|it| (it.set, it.binding));
    bindings
}

fn binding(module: &Module, variable: &Global) -> Option<Binding> {
    let number = |kind: Decoration| Some(operand(variable.decorations.iter().find(|it| it.kind == kind as u32)?, 0));
    let (count, descriptor) = match (variable.bindings, layout::as_array(module, variable.ty)) {
        (Some(count), _) => (count, variable.ty),
        (None, Some((element, count))) => (count as u32, element),
        (None, None) => (1, variable.ty),
    };
    Some(Binding {
        set: number(Decoration::DescriptorSet)?,
        binding: number(Decoration::Binding)?,
        descriptor_type: descriptor_type(module, descriptor, variable.space),
        count: (count != 0).then_some(count),
        name: written_name(&variable.name).map(str::to_owned),
    })
}

fn descriptor_type(module: &Module, ty: TypeId, space: Space) -> DescriptorType {
    match &module.types[ty] {
        Type::Opaque(handle) if &*handle.name == "spirv.Sampler" => DescriptorType::Sampler,
        Type::Opaque(handle) if handle.name.ends_with("SampledImage") => DescriptorType::CombinedImageSampler,
        Type::Opaque(image) if image.name.ends_with("Image") => {
            let is_buffer = image.numbers.first() == Some(&(Dim::DimBuffer as u32));
            match (is_buffer, is_storage_image(image)) {
                (false, false) => DescriptorType::SampledImage,
                (false, true) => DescriptorType::StorageImage,
                (true, false) => DescriptorType::UniformTexelBuffer,
                (true, true) => DescriptorType::StorageTexelBuffer,
            }
        }
        _ if space == Space::UNIFORM => DescriptorType::UniformBuffer,
        _ => DescriptorType::StorageBuffer,
    }
}

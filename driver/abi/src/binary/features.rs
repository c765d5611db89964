//! The features and properties that a Vulkan device must have for a binary module.

use std::collections::BTreeSet;

use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::entry_points::descriptor_type;
use super::index::{Instruction, ModuleIndex};
use super::layout;
use super::layout::Layouts;
use crate::features::of_capability;
use crate::{DescriptorType, EntryPoint};

/// In alphabetical order.
pub fn needed(
    index: &ModuleIndex,
    layouts: &Layouts,
    entry_points: &[EntryPoint],
    undeclared: &[Capability],
) -> Vec<String> {
    let mut features: BTreeSet<String> = layout::feature(index, layouts).map(String::from).into_iter().collect();
    features.extend(undeclared.iter().filter_map(|&capability| of_capability(capability)).map(String::from));
    for &inst in &index.instructions {
        features.extend(of_instruction(index, inst));
        if inst.op == Op::GroupNonUniformRotateKHR
            && let [_, _, _, _, _, _cluster_size] = inst.operands
        {
            features.insert("shaderSubgroupRotateClustered".into());
        }
    }
    if features.contains("variablePointers") {
        features.insert("variablePointersStorageBuffer".into());
    }
    if features.iter().any(|name| name.starts_with("workgroupMemoryExplicitLayout")) {
        features.insert("workgroupMemoryExplicitLayout".into());
    }
    if entry_points.iter().any(|entry| entry.subgroup_size.is_some()) {
        features.insert("subgroupSizeControl".into());
    }
    features.into_iter().collect()
}

fn of_instruction(index: &ModuleIndex, inst: Instruction) -> Option<String> {
    let is_among = |first: Op, last: Op| (first as u32..=last as u32).contains(&(inst.op as u32));
    match inst.op {
        Op::Capability => of_capability(Capability::from_u32(inst.word(0))?).map(String::from),
        Op::EntryPoint => of_stage(index, inst).map(String::from),
        Op::ExecutionMode | Op::ExecutionModeId => match ExecutionMode::from_u32(inst.word(1))? {
            ExecutionMode::MaximallyReconvergesKHR => Some("shaderMaximalReconvergence".into()),
            ExecutionMode::LocalSizeId => Some("maintenance4".into()),
            mode if (ExecutionMode::DenormPreserve..=ExecutionMode::RoundingModeRTZ).contains(&mode) => {
                Some(format!("shader{mode:?}Float{}", inst.word(2)))
            }
            _ => None,
        },
        Op::Variable if inst.word(2) == StorageClass::Workgroup as u32 && inst.word(3) != 0 => {
            Some("shaderZeroInitializeWorkgroupMemory".into())
        }
        Op::FmaKHR => Some(format!("shaderFmaFloat{}", lane_of(index, inst.word(1)).word(1))),
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => of_atomic(index, inst),
        _ if is_among(Op::AtomicLoad, Op::AtomicXor) => of_atomic(index, inst),
        _ if is_among(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
            || inst.op == Op::GroupNonUniformRotateKHR =>
        {
            let value = if inst.op == Op::GroupNonUniformAllEqual { inst.word(3) } else { inst.word(1) };
            let lane = lane_of(index, value);
            let is_extended = matches!((lane.op, lane.word(1)), (Op::TypeInt, 8 | 16 | 64) | (Op::TypeFloat, 16));
            is_extended.then(|| "shaderSubgroupExtendedTypes".into())
        }
        _ => None,
    }
}

fn lane_of<'w>(index: &ModuleIndex<'w>, value: u32) -> Instruction<'w> {
    let ty = index.type_of(value);
    if ty.op == Op::TypeVector { index.definition(ty.word(1)) } else { ty }
}

/// Vulkan goes by the declaration of a resource, whether or not anything is written.
fn of_stage(index: &ModuleIndex, entry: Instruction) -> Option<&'static str> {
    use DescriptorType::*;
    let feature = match ExecutionModel::from_u32(entry.word(0))? {
        ExecutionModel::Fragment => "fragmentStoresAndAtomics",
        ExecutionModel::Vertex => "vertexPipelineStoresAndAtomics",
        _ => return None,
    };
    let is_writable = |variable| {
        matches!(descriptor_type(index, variable), Some(StorageBuffer | StorageImage | StorageTexelBuffer))
            && index.decoration(variable, Decoration::NonWritable).is_none()
    };
    index.variables_of(entry).into_iter().any(is_writable).then_some(feature)
}

fn of_atomic(index: &ModuleIndex, inst: Instruction) -> Option<String> {
    let pointer = index.type_of(inst.word(if inst.op == Op::AtomicStore { 0 } else { 2 }));
    let memory = if pointer.word(1) == StorageClass::Workgroup as u32 { "Shared" } else { "Buffer" };
    let operation = match inst.op {
        Op::AtomicFAddEXT => "AtomicAdd",
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "AtomicMinMax",
        _ => "Atomics",
    };
    let held = index.definition(pointer.word(2));
    match (held.op, held.word(1)) {
        (Op::TypeInt, 64) => Some(format!("shader{memory}Int64Atomics")),
        (Op::TypeFloat, bits) => Some(format!("shader{memory}Float{bits}{operation}")),
        _ => None,
    }
}

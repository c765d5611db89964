//! The features and properties that a Vulkan device must have for a module, by their names in the Vulkan API.

use std::collections::BTreeSet;

use spirv::Capability::{self, *};
use spirv::{ExecutionMode, Op as Spv};
use spv_infer_core::ir::{Body, Const, Inst, Module, Native, NativeSet, Op, Space, Type, TypeId};

use super::{layout, operand};
use crate::stage7_emit::Declarations;
use crate::support::native::core_opcode;

const OF_CAPABILITIES: &[(Capability, &str)] = &[
    (Int8, "shaderInt8"),
    (Int16, "shaderInt16"),
    (Int64, "shaderInt64"),
    (Float16, "shaderFloat16"),
    (Float64, "shaderFloat64"),
    (StorageBuffer8BitAccess, "storageBuffer8BitAccess"),
    (UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"),
    (StoragePushConstant8, "storagePushConstant8"),
    (StorageBuffer16BitAccess, "storageBuffer16BitAccess"),
    (UniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"),
    (StoragePushConstant16, "storagePushConstant16"),
    (StorageInputOutput16, "storageInputOutput16"),
    (VariablePointers, "variablePointers"),
    (VariablePointersStorageBuffer, "variablePointersStorageBuffer"),
    (PhysicalStorageBufferAddresses, "bufferDeviceAddress"),
    (StorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat"),
    (StorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat"),
    (StorageImageExtendedFormats, "shaderStorageImageExtendedFormats"),
    (StorageImageMultisample, "shaderStorageImageMultisample"),
    (Int64ImageEXT, "shaderImageInt64Atomics"),
    (ImageCubeArray, "imageCubeArray"),
    (SampledCubeArray, "imageCubeArray"),
    (SampleRateShading, "sampleRateShading"),
    (DrawParameters, "shaderDrawParameters"),
    (DemoteToHelperInvocation, "shaderDemoteToHelperInvocation"),
    (RuntimeDescriptorArray, "runtimeDescriptorArray"),
    (DotProduct, "shaderIntegerDotProduct"),
    (GroupNonUniformRotateKHR, "shaderSubgroupRotate"),
    (GroupNonUniform, "VK_SUBGROUP_FEATURE_BASIC_BIT"),
    (GroupNonUniformVote, "VK_SUBGROUP_FEATURE_VOTE_BIT"),
    (GroupNonUniformArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"),
    (GroupNonUniformBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT"),
    (GroupNonUniformShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"),
    (GroupNonUniformShuffleRelative, "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"),
    (GroupNonUniformClustered, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT"),
    (GroupNonUniformQuad, "VK_SUBGROUP_FEATURE_QUAD_BIT"),
];

/// In alphabetical order.
pub fn needed(module: &Module, declared: &Declarations) -> Vec<String> {
    let mut features: BTreeSet<String> = declared.capabilities.iter().filter_map(|&it| of_capability(it)).collect();
    features.extend(layout::feature(module, &declared.buffer_pointees).map(String::from));
    for interface in &declared.interfaces {
        for mode in module.functions[interface.function].entry.iter().flat_map(|entry| &entry.modes) {
            let float_controls = ExecutionMode::DenormPreserve..=ExecutionMode::RoundingModeRTZ;
            if let Some(kind) = ExecutionMode::from_u32(mode.kind).filter(|kind| float_controls.contains(kind)) {
                features.insert(format!("shader{kind:?}Float{}", operand(mode, 0)));
            }
        }
        for variable in interface.variables.iter().map(|&id| &module.globals[id]) {
            let is_set = variable.initializer.is_some_and(|value| module.as_const(value) != Some(&Const::Undef));
            if variable.space == Space::WORKGROUP && is_set {
                features.insert("shaderZeroInitializeWorkgroupMemory".into());
            }
        }
    }
    for (_, body) in module.bodies() {
        features.extend(body.code().filter_map(|(_, inst)| of_instruction(module, body, inst)));
    }
    features.into_iter().collect()
}

fn of_capability(capability: Capability) -> Option<String> {
    if let Some((_, feature)) = OF_CAPABILITIES.iter().find(|(listed, _)| *listed == capability) {
        return Some((*feature).to_owned());
    }
    // Each way to index an array of descriptors has a feature with the capability's name.
    let name = format!("{capability:?}");
    name.ends_with("Indexing").then(|| format!("shader{name}"))
}

/// Atomics and subgroup operations need a feature for each unusual type.
fn of_instruction(module: &Module, body: &Body, inst: &Inst) -> Option<String> {
    match inst.op {
        Op::Atomic(..) => of_atomic(module, body, inst),
        Op::Native(Native { set: NativeSet::Core, name, .. }) if name.starts_with("Atomic") => {
            of_atomic(module, body, inst)
        }
        Op::Native(Native { set: NativeSet::Core, name, .. }) if name.starts_with("GroupNonUniform") => {
            let is_extended =
                matches!(module.types.lane(inst.ty), TypeId::I8 | TypeId::I16 | TypeId::I64 | TypeId::F16);
            is_extended.then(|| "shaderSubgroupExtendedTypes".into())
        }
        _ => None,
    }
}

fn of_atomic(module: &Module, body: &Body, inst: &Inst) -> Option<String> {
    let Type::TypedPtr(space, held) = module.types[module.type_of(body, inst.args[0])] else { return None };
    let memory = if space == Space::WORKGROUP { "Shared" } else { "Buffer" };
    let operation = match core_opcode(inst) {
        Some(Spv::AtomicFAddEXT) => "AtomicAdd",
        Some(Spv::AtomicFMinEXT | Spv::AtomicFMaxEXT) => "AtomicMinMax",
        _ => "Atomics",
    };
    match module.types[held] {
        Type::Int(64) => Some(format!("shader{memory}Int64Atomics")),
        Type::Float(bits) => Some(format!("shader{memory}Float{bits}{operation}")),
        _ => None,
    }
}

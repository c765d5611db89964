//! The features and properties that a Vulkan device must have for a module, by their names in the Vulkan API.

use std::collections::BTreeSet;

use rspirv::dr::Operand;
use rustc_hash::FxHashMap;
use spirv::Capability::{self, *};
use spirv::{ExecutionMode, Op, StorageClass};

use super::{Index, id, layout, number};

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

pub(super) fn needed(index: &Index) -> BTreeSet<String> {
    let module = index.module;
    let listed = OF_CAPABILITIES.iter().filter(|it| index.has(it.0)).map(|it| it.1);
    let mut features: BTreeSet<String> = listed.chain(layout::feature(index)).map(String::from).collect();
    let capabilities = module.capabilities.iter().map(|it| it.operands[0].to_string());
    features.extend(capabilities.filter(|name| name.ends_with("Indexing")).map(|name| format!("shader{name}")));
    for mode in &module.execution_modes {
        if let [_, Operand::ExecutionMode(kind), width] = &mode.operands[..]
            && (ExecutionMode::DenormPreserve..=ExecutionMode::RoundingModeRTZ).contains(kind)
        {
            features.insert(format!("shader{kind:?}Float{}", number(width)));
        }
    }
    for variable in module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable) {
        if matches!(variable.operands[..], [Operand::StorageClass(StorageClass::Workgroup), _]) {
            features.insert("shaderZeroInitializeWorkgroupMemory".into());
        }
    }
    features.extend(of_instructions(index));
    features
}

/// Atomics and sub-group operations need a feature for each unusual type.
fn of_instructions(index: &Index) -> impl Iterator<Item = String> {
    let types: FxHashMap<_, _> =
        index.module.all_inst_iter().filter_map(|it| it.result_id.zip(it.result_type)).collect();
    index.module.all_inst_iter().filter_map(move |inst| {
        let name = inst.class.opname;
        if name.starts_with("GroupNonUniform") {
            let result = index.definitions[&inst.result_type?];
            let lane = if result.class.opcode == Op::TypeVector { index.definitions[&id(result, 0)] } else { result };
            let is_plain = matches!((lane.class.opcode, number(lane.operands.first()?)), (_, 32) | (Op::TypeFloat, 64));
            return (!is_plain).then(|| "shaderSubgroupExtendedTypes".into());
        }
        let pointer = index.definitions[types.get(&name.starts_with("Atomic").then(|| id(inst, 0))?)?];
        let is_shared = pointer.operands[0] == Operand::StorageClass(StorageClass::Workgroup);
        let (memory, held) = (if is_shared { "Shared" } else { "Buffer" }, index.definitions[&id(pointer, 1)]);
        let operation = match inst.class.opcode {
            Op::AtomicFAddEXT => "AtomicAdd",
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => "AtomicMinMax",
            _ => "Atomics",
        };
        match (held.class.opcode, number(held.operands.first()?)) {
            (Op::TypeInt, 64) => Some(format!("shader{memory}Int64Atomics")),
            (Op::TypeFloat, bits) => Some(format!("shader{memory}Float{bits}{operation}")),
            _ => None,
        }
    })
}

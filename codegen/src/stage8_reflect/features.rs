//! The features and properties that a Vulkan device must have for a module, by their names in the Vulkan API.

use std::collections::BTreeSet;

use spirv::Capability::{self, *};
use spirv::{Decoration, ExecutionMode, Op as Spv};
use spv_infer_core::ir::{Body, Const, Global, Inst, Module, Native, NativeSet, Op, Space, Stage, Type, TypeId};

use super::{layout, operand, required_subgroup_size};
use crate::stage7_emit::{Declarations, Interface, is_storage_image};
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
    (UntypedPointersKHR, "shaderUntypedPointers"),
    (WorkgroupMemoryExplicitLayoutKHR, "workgroupMemoryExplicitLayout"),
    (WorkgroupMemoryExplicitLayout8BitAccessKHR, "workgroupMemoryExplicitLayout8BitAccess"),
    (WorkgroupMemoryExplicitLayout16BitAccessKHR, "workgroupMemoryExplicitLayout16BitAccess"),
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
    let used = declared.capabilities.iter().chain(&declared.undeclared);
    let mut features: BTreeSet<String> = used.filter_map(|&it| of_capability(it)).collect();
    features.extend(layout::feature(module, &declared.buffer_pointees).map(String::from));
    if declared.capabilities.contains(&VariablePointers) {
        features.insert("variablePointersStorageBuffer".into());
    }
    if features.iter().any(|name| name.starts_with("workgroupMemoryExplicitLayout")) {
        features.insert("workgroupMemoryExplicitLayout".into());
    }
    for interface in &declared.interfaces {
        of_entry_point(module, interface, &mut features);
    }
    for (_, body) in module.bodies() {
        for (_, inst) in body.code() {
            of_instruction(module, body, inst, &mut features);
        }
    }
    features.into_iter().collect()
}

pub fn of_capability(capability: Capability) -> Option<String> {
    if let Some((_, feature)) = OF_CAPABILITIES.iter().find(|(listed, _)| *listed == capability) {
        return Some((*feature).to_owned());
    }
    // Each way to index an array of descriptors has a feature with the capability's name.
    let name = format!("{capability:?}");
    name.ends_with("Indexing").then(|| format!("shader{name}"))
}

fn of_entry_point(module: &Module, interface: &Interface, features: &mut BTreeSet<String>) {
    let function = &module.functions[interface.function];
    let entry = function.entry.as_ref().expect("only an entry point has an interface");
    for mode in &entry.modes {
        let float_controls = ExecutionMode::DenormPreserve..=ExecutionMode::RoundingModeRTZ;
        if let Some(kind) = ExecutionMode::from_u32(mode.kind).filter(|kind| float_controls.contains(kind)) {
            features.insert(format!("shader{kind:?}Float{}", operand(mode, 0)));
        } else if mode.kind == ExecutionMode::MaximallyReconvergesKHR as u32 {
            features.insert("shaderMaximalReconvergence".into());
        }
    }
    if required_subgroup_size(function).is_some() {
        features.insert("subgroupSizeControl".into());
    }
    for variable in interface.variables.iter().map(|&id| &module.globals[id]) {
        let is_set = variable.initializer.is_some_and(|value| module.as_const(value) != Some(&Const::Undef));
        let feature = match entry.stage {
            _ if variable.space == Space::WORKGROUP && is_set => "shaderZeroInitializeWorkgroupMemory",
            Stage::Fragment if is_writable_resource(module, variable) => "fragmentStoresAndAtomics",
            Stage::Vertex if is_writable_resource(module, variable) => "vertexPipelineStoresAndAtomics",
            _ => continue,
        };
        features.insert(feature.into());
    }
}

/// Vulkan goes by the declaration, whether or not anything is written.
fn is_writable_resource(module: &Module, variable: &Global) -> bool {
    let is_storage =
        variable.space == Space::STORAGE || module.types.as_opaque(variable.ty).is_some_and(is_storage_image);
    is_storage && variable.decorations.iter().all(|it| it.kind != Decoration::NonWritable as u32)
}

/// Atomics and subgroup operations need a feature for each unusual type.
fn of_instruction(module: &Module, body: &Body, inst: &Inst, features: &mut BTreeSet<String>) {
    let name = match inst.op {
        Op::Atomic(..) => "Atomic",
        Op::Native(Native { set: NativeSet::Core, name, .. }) => name,
        _ => return,
    };
    if name.starts_with("Atomic") {
        features.extend(of_atomic(module, body, inst));
    } else if name == "FmaKHR" {
        features.insert(format!("shaderFmaFloat{}", module.types.lane_bits(inst.ty)));
    } else if name.starts_with("GroupNonUniform") {
        let is_extended = |ty| matches!(module.types.lane(ty), TypeId::I8 | TypeId::I16 | TypeId::I64 | TypeId::F16);
        match (core_opcode(inst), &inst.args[..]) {
            (Some(Spv::GroupNonUniformAllEqual), &[_, value]) if is_extended(module.type_of(body, value)) => {
                features.insert("shaderSubgroupExtendedTypes".into());
            }
            (Some(Spv::GroupNonUniformRotateKHR), &[_, _, _, _cluster_size]) => {
                features.insert("shaderSubgroupRotateClustered".into());
            }
            _ => {}
        }
        if is_extended(inst.ty) {
            features.insert("shaderSubgroupExtendedTypes".into());
        }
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

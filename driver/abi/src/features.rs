//! The Vulkan features that a module may need: the one list that profiles, the reflection and the launcher all read.

use std::ffi::CStr;

use ReportedIn::*;
use spirv::Capability;

/// The features that one extension adds, or that Vulkan has always had.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeatureSet {
    pub extension: &'static CStr,
    /// The minor version of Vulkan from which the extension is not needed.
    pub core_from: u32,
    pub report: ReportedIn,
    /// The extensions of SPIR-V that it lets a module declare.
    spirv_extensions: &'static str,
    /// In the order of the struct's members, or of the bits. `_` stands for one that no module needs.
    members: &'static str,
}

/// Where a device says which features of a set it has. A number is the `sType` of the extension's struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReportedIn {
    /// In `VkPhysicalDeviceFeatures`.
    Core,
    Features(i32),
    /// Nothing enables these but their extension.
    Properties(i32),
    SubgroupOperations,
    /// The extension is itself the feature.
    Extension,
}

const NEVER: u32 = u32::MAX;

const fn set(
    extension: &'static CStr,
    core_from: u32,
    report: ReportedIn,
    spirv_extensions: &'static str,
    members: &'static str,
) -> FeatureSet {
    FeatureSet { extension, core_from, report, spirv_extensions, members }
}

#[rustfmt::skip]
pub const SETS: &[FeatureSet] = &[
    set(c"", 0, Core, "SPV_KHR_storage_buffer_storage_class",
        "_ _ imageCubeArray _ _ _ sampleRateShading _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _
        vertexPipelineStoresAndAtomics fragmentStoresAndAtomics _ _ shaderStorageImageExtendedFormats
        shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
        shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
        shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing _ _ shaderFloat64 shaderInt64
        shaderInt16"),
    set(c"VK_KHR_16bit_storage", 1, Features(1_000_083_000), "SPV_KHR_16bit_storage",
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16"),
    set(c"VK_KHR_variable_pointers", 1, Features(1_000_120_000), "SPV_KHR_variable_pointers",
        "variablePointersStorageBuffer variablePointers"),
    set(c"VK_KHR_shader_draw_parameters", 1, Features(1_000_063_000), "SPV_KHR_shader_draw_parameters",
        "shaderDrawParameters"),
    set(c"VK_KHR_8bit_storage", 2, Features(1_000_177_000), "SPV_KHR_8bit_storage",
        "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    set(c"VK_KHR_shader_float16_int8", 2, Features(1_000_082_000), "",
        "shaderFloat16 shaderInt8"),
    set(c"VK_KHR_shader_atomic_int64", 2, Features(1_000_180_000), "",
        "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    set(c"VK_KHR_buffer_device_address", 2, Features(1_000_257_000), "SPV_KHR_physical_storage_buffer",
        "bufferDeviceAddress"),
    set(c"VK_EXT_scalar_block_layout", 2, Features(1_000_221_000), "",
        "scalarBlockLayout"),
    set(c"VK_KHR_uniform_buffer_standard_layout", 2, Features(1_000_253_000), "",
        "uniformBufferStandardLayout"),
    set(c"VK_KHR_shader_subgroup_extended_types", 2, Features(1_000_175_000), "",
        "shaderSubgroupExtendedTypes"),
    set(c"VK_EXT_descriptor_indexing", 2, Features(1_000_161_001), "SPV_EXT_descriptor_indexing",
        "_ shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing
        shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing
        shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing _
        shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing _ _ _ _ _ _
        _ _ _ runtimeDescriptorArray"),
    set(c"VK_KHR_shader_float_controls", 2, Properties(1_000_197_000), "SPV_KHR_float_controls",
        "_ _ shaderSignedZeroInfNanPreserveFloat16 shaderSignedZeroInfNanPreserveFloat32
        shaderSignedZeroInfNanPreserveFloat64 shaderDenormPreserveFloat16 shaderDenormPreserveFloat32
        shaderDenormPreserveFloat64 shaderDenormFlushToZeroFloat16 shaderDenormFlushToZeroFloat32
        shaderDenormFlushToZeroFloat64 shaderRoundingModeRTEFloat16 shaderRoundingModeRTEFloat32
        shaderRoundingModeRTEFloat64 shaderRoundingModeRTZFloat16 shaderRoundingModeRTZFloat32
        shaderRoundingModeRTZFloat64"),
    set(c"VK_EXT_subgroup_size_control", 3, Features(1_000_225_002), "",
        "subgroupSizeControl"),
    set(c"VK_KHR_zero_initialize_workgroup_memory", 3, Features(1_000_325_000), "",
        "shaderZeroInitializeWorkgroupMemory"),
    set(c"VK_KHR_shader_integer_dot_product", 3, Features(1_000_280_000), "SPV_KHR_integer_dot_product",
        "shaderIntegerDotProduct"),
    set(c"VK_EXT_shader_demote_to_helper_invocation", 3, Features(1_000_276_000),
        "SPV_EXT_demote_to_helper_invocation",
        "shaderDemoteToHelperInvocation"),
    set(c"VK_KHR_maintenance4", 3, Features(1_000_413_000), "",
        "maintenance4"),
    set(c"VK_EXT_shader_atomic_float", NEVER, Features(1_000_260_000), "SPV_EXT_shader_atomic_float_add",
        "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics
        shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd
        shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd"),
    set(c"VK_EXT_shader_atomic_float2", NEVER, Features(1_000_273_000),
        "SPV_EXT_shader_atomic_float_min_max SPV_EXT_shader_atomic_float16_add",
        "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax
        shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics
        shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax
        shaderSharedFloat64AtomicMinMax"),
    set(c"VK_EXT_shader_image_atomic_int64", NEVER, Features(1_000_234_000), "SPV_EXT_shader_image_int64",
        "shaderImageInt64Atomics"),
    set(c"VK_KHR_shader_subgroup_rotate", NEVER, Features(1_000_416_000), "SPV_KHR_subgroup_rotate",
        "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    set(c"VK_KHR_workgroup_memory_explicit_layout", NEVER, Features(1_000_336_000),
        "SPV_KHR_workgroup_memory_explicit_layout",
        "workgroupMemoryExplicitLayout _ workgroupMemoryExplicitLayout8BitAccess
        workgroupMemoryExplicitLayout16BitAccess"),
    set(c"VK_KHR_shader_maximal_reconvergence", NEVER, Features(1_000_434_000), "SPV_KHR_maximal_reconvergence",
        "shaderMaximalReconvergence"),
    set(c"VK_KHR_shader_untyped_pointers", NEVER, Features(1_000_387_000), "SPV_KHR_untyped_pointers",
        "shaderUntypedPointers"),
    set(c"VK_KHR_shader_fma", NEVER, Features(1_000_579_000), "SPV_KHR_fma",
        "shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64"),
    set(c"VK_KHR_shader_non_semantic_info", 3, Extension, "SPV_KHR_non_semantic_info",
        "VK_KHR_shader_non_semantic_info"),
    set(c"", 1, SubgroupOperations, "",
        "VK_SUBGROUP_FEATURE_BASIC_BIT VK_SUBGROUP_FEATURE_VOTE_BIT VK_SUBGROUP_FEATURE_ARITHMETIC_BIT
        VK_SUBGROUP_FEATURE_BALLOT_BIT VK_SUBGROUP_FEATURE_SHUFFLE_BIT VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT
        VK_SUBGROUP_FEATURE_CLUSTERED_BIT VK_SUBGROUP_FEATURE_QUAD_BIT"),
];

impl FeatureSet {
    /// Each feature's position among the members, and its name.
    pub fn features(&self) -> impl Iterator<Item = (usize, &'static str)> + use<> {
        self.members.split_ascii_whitespace().enumerate().filter(|&(_, name)| name != "_")
    }

    pub fn of_feature(name: &str) -> Option<&'static Self> {
        SETS.iter().find(|set| set.features().any(|(_, feature)| feature == name))
    }

    pub fn of_spirv_extension(name: &str) -> Option<&'static Self> {
        SETS.iter().find(|set| set.spirv_extensions.split_whitespace().any(|extension| extension == name))
    }

    /// The set whose extension must be enabled with this one's.
    pub fn dependency(&self) -> Option<&'static Self> {
        Self::of_feature("shaderBufferFloat32Atomics").filter(|_| self.extension == c"VK_EXT_shader_atomic_float2")
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    SETS.iter().flat_map(FeatureSet::features).map(|(_, name)| name)
}

/// Most features are named after their capability: `Int8` needs `shaderInt8`, and `GroupNonUniformVote` needs
/// `VK_SUBGROUP_FEATURE_VOTE_BIT`.
pub fn of_capability(capability: Capability) -> Option<&'static str> {
    let spelled = format!("{capability:?}").replace("KHR", "");
    let stem = match capability {
        Capability::Shader => return None,
        Capability::PhysicalStorageBufferAddresses => "BufferDeviceAddress",
        Capability::Int64ImageEXT => "ImageInt64Atomics",
        Capability::SampledCubeArray => "ImageCubeArray",
        Capability::DotProduct => "IntegerDotProduct",
        Capability::GroupNonUniformRotateKHR => "SubgroupRotate",
        Capability::GroupNonUniform => "Basic",
        _ => spelled.trim_start_matches("GroupNonUniform"),
    };
    names().find(|name| {
        let bit = name.strip_prefix("VK_SUBGROUP_FEATURE_").and_then(|name| name.strip_suffix("_BIT"));
        match bit {
            Some(words) => words.replace('_', "").eq_ignore_ascii_case(stem),
            None => name.strip_prefix("shader").unwrap_or(name).eq_ignore_ascii_case(stem),
        }
    })
}

#[test]
fn capabilities_find_their_features() {
    for (capability, feature) in [
        (Capability::Int8, Some("shaderInt8")),
        (Capability::StorageBuffer16BitAccess, Some("storageBuffer16BitAccess")),
        (Capability::UniformAndStorageBuffer16BitAccess, Some("uniformAndStorageBuffer16BitAccess")),
        (Capability::UntypedPointersKHR, Some("shaderUntypedPointers")),
        (Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR, Some("workgroupMemoryExplicitLayout8BitAccess")),
        (Capability::DemoteToHelperInvocation, Some("shaderDemoteToHelperInvocation")),
        (Capability::RuntimeDescriptorArray, Some("runtimeDescriptorArray")),
        (Capability::DotProduct, Some("shaderIntegerDotProduct")),
        (Capability::GroupNonUniform, Some("VK_SUBGROUP_FEATURE_BASIC_BIT")),
        (Capability::GroupNonUniformShuffleRelative, Some("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT")),
        (Capability::SampledImageArrayNonUniformIndexing, Some("shaderSampledImageArrayNonUniformIndexing")),
        (Capability::Int64Atomics, None),
        (Capability::Shader, None),
    ] {
        assert_eq!(of_capability(capability), feature, "{capability:?}");
    }
}

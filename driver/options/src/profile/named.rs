//! The features and limits that a profile can speak of, and the devices that have names.
//!
//! The lists are what the devices of each kind have in common, by the reports in Khronos's Vulkan-Profiles repository.

use std::borrow::Cow;

pub const LIMITS: [&str; 3] =
    ["maxComputeSharedMemorySize", "maxComputeWorkGroupInvocations", "maxPerStageDescriptorStorageBuffers"];

/// What Vulkan 1.1 devices have almost without exception, and Android's baseline does.
macro_rules! common {
    () => {
        "shaderInt16 variablePointers variablePointersStorageBuffer sampleRateShading fragmentStoresAndAtomics
        shaderDrawParameters imageCubeArray VK_SUBGROUP_FEATURE_BASIC_BIT
        shaderUniformBufferArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing
        shaderSampledImageArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing "
    };
}

/// What desktop GPUs and Apple's have besides.
macro_rules! modern {
    () => {
        concat!(
            common!(),
            "shaderInt8 shaderInt64 shaderFloat16 storageBuffer8BitAccess storageBuffer16BitAccess
            uniformAndStorageBuffer8BitAccess uniformAndStorageBuffer16BitAccess
            scalarBlockLayout uniformBufferStandardLayout bufferDeviceAddress VK_KHR_shader_non_semantic_info
            shaderSignedZeroInfNanPreserveFloat16 shaderSignedZeroInfNanPreserveFloat32
            shaderSignedZeroInfNanPreserveFloat64
            shaderRoundingModeRTEFloat16 shaderRoundingModeRTEFloat32 shaderRoundingModeRTEFloat64
            shaderBufferFloat32Atomics shaderSharedFloat32Atomics shaderZeroInitializeWorkgroupMemory
            shaderIntegerDotProduct shaderDemoteToHelperInvocation vertexPipelineStoresAndAtomics
            shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat shaderStorageImageExtendedFormats
            runtimeDescriptorArray shaderUniformTexelBufferArrayDynamicIndexing
            shaderStorageTexelBufferArrayDynamicIndexing
            shaderUniformBufferArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing
            shaderSampledImageArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing
            shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing
            subgroupSizeControl shaderSubgroupExtendedTypes VK_SUBGROUP_FEATURE_VOTE_BIT
            VK_SUBGROUP_FEATURE_ARITHMETIC_BIT VK_SUBGROUP_FEATURE_BALLOT_BIT VK_SUBGROUP_FEATURE_SHUFFLE_BIT
            VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT VK_SUBGROUP_FEATURE_CLUSTERED_BIT VK_SUBGROUP_FEATURE_QUAD_BIT "
        )
    };
}

macro_rules! desktop {
    () => {
        concat!(
            modern!(),
            "shaderFloat64 shaderBufferInt64Atomics shaderSharedInt64Atomics shaderDenormPreserveFloat16
            shaderRoundingModeRTZFloat32 shaderRoundingModeRTZFloat64 workgroupMemoryExplicitLayout
            workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess
            subgroupsOf32 shaderMaximalReconvergence "
        )
    };
}

/// Vulkan's features, and two of our own. `fusedMultiplyAdd` promises that `Fma` rounds only once, which Vulkan has no
/// way to say. `subgroupsOf32` says that a kernel may require that size.
pub fn feature_names() -> impl Iterator<Item = &'static str> {
    spv_infer_abi::features::names().chain(["fusedMultiplyAdd", "subgroupsOf32"])
}

/// OpenCL's `__opencl_c_program_scope_global_variables`, which Vulkan has no need of.
pub const PROGRAM_VARIABLES: &str = "programScopeVariables";

/// The features that a device of OpenCL, or of WebGPU, may have or lack.
pub const OF_OPENCL: [&str; 2] = ["subgroupsOf32", PROGRAM_VARIABLES];
pub const OF_WEBGPU: [&str; 2] = ["shaderFloat64", "shaderInt64"];

/// Each feature that is of no use without another.
pub const FOUNDATIONS: [(&str, &str); 8] = [
    ("subgroupsOf32", "shaderMaximalReconvergence"),
    ("subgroupsOf32", "subgroupSizeControl"),
    ("variablePointers", "variablePointersStorageBuffer"),
    ("shaderBufferInt64Atomics", "shaderInt64"),
    ("shaderSharedInt64Atomics", "shaderInt64"),
    ("shaderFmaFloat16", "shaderFloat16"),
    ("shaderFmaFloat64", "shaderFloat64"),
    ("workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout"),
];

/// CUDA programs take 48 KiB of shared memory for granted. AMD's driver for Windows has only 32.
pub const DESKTOP: DeviceFacts =
    DeviceFacts { version: 3, features: Cow::Borrowed(desktop!()), limits: [48 << 10, 1024, 1 << 20] };

pub const ANDROID: DeviceFacts =
    DeviceFacts { version: 1, features: Cow::Borrowed(common!()), limits: [16 << 10, 128, 4] };

pub const MOLTENVK: DeviceFacts = DeviceFacts {
    version: 3,
    features: Cow::Borrowed(concat!(
        modern!(),
        "storagePushConstant8 storagePushConstant16 storageInputOutput16 shaderBufferFloat32AtomicAdd"
    )),
    limits: [32 << 10, 1024, 31],
};

/// These limits are the defaults, and a host may request higher ones.
pub const WEBGPU: DeviceFacts = DeviceFacts {
    version: 1,
    features: Cow::Borrowed("imageCubeArray sampleRateShading fragmentStoresAndAtomics"),
    limits: [16 << 10, 256, 8],
};

#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct DeviceFacts {
    /// The minor version of its Vulkan.
    pub version: u8,
    /// Those of `feature_names` that it has, with spaces between them.
    pub features: Cow<'static, str>,
    /// In the order of `LIMITS`.
    pub limits: [u64; LIMITS.len()],
}

#[test]
fn devices_have_only_known_features() {
    for device in [DESKTOP, ANDROID, MOLTENVK, WEBGPU] {
        for feature in device.features.split_whitespace() {
            assert!(feature_names().any(|name| name == feature), "{feature}");
        }
    }
}

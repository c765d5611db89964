//! Vulkan's features by the names that the reflection has for them, and the extension that each comes with.
//!
//! Each struct here is the one that its extension defines. Vulkan still takes it after the extension has joined the core.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::structs;

pub const NEVER: u32 = u32::MAX;
const V1_1: u32 = vk::API_VERSION_1_1;
const V1_2: u32 = vk::API_VERSION_1_2;
const V1_3: u32 = vk::API_VERSION_1_3;

/// An extension, and the version of Vulkan from which it is not needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin(pub &'static CStr, pub u32);

impl Origin {
    pub const CORE: Self = Self(c"", 0);
    pub const FLOAT_CONTROLS: Self = Self(khr::shader_float_controls::NAME, V1_2);
    pub const SUBGROUP_SIZE: Self = Self(ext::subgroup_size_control::NAME, V1_3);
    pub const MAINTENANCE_4: Self = Self(khr::maintenance4::NAME, V1_3);
    /// A device that has this extension must be opened with it.
    pub const PORTABILITY: Self = Self(khr::portability_subset::NAME, NEVER);
    pub const NON_SEMANTIC: Self = Self(khr::shader_non_semantic_info::NAME, V1_3);
    const WORKGROUP_LAYOUT: Self = Self(khr::workgroup_memory_explicit_layout::NAME, NEVER);
    const UNTYPED: Self = Self(c"VK_KHR_shader_untyped_pointers", NEVER);
    const FMA: Self = Self(c"VK_KHR_shader_fma", NEVER);
    const FLOAT_ATOMICS: Self = Self(ext::shader_atomic_float::NAME, NEVER);
    const MORE_FLOAT_ATOMICS: Self = Self(ext::shader_atomic_float2::NAME, NEVER);
    const BYTES: Self = Self(khr::_8bit_storage::NAME, V1_2);
    pub const ADDRESSES: Self = Self(khr::buffer_device_address::NAME, V1_2);
    const INDEXING: Self = Self(ext::descriptor_indexing::NAME, V1_2);
    const DOT_PRODUCT: Self = Self(khr::shader_integer_dot_product::NAME, V1_3);
    const DEMOTE: Self = Self(ext::shader_demote_to_helper_invocation::NAME, V1_3);
    const IMAGE_ATOMICS: Self = Self(ext::shader_image_atomic_int64::NAME, NEVER);
    const ROTATE: Self = Self(khr::shader_subgroup_rotate::NAME, NEVER);
    const RECONVERGENCE: Self = Self(khr::shader_maximal_reconvergence::NAME, NEVER);

    /// The extension that must be enabled with this one.
    pub fn dependency(self) -> Option<Self> {
        (self == Self::MORE_FLOAT_ATOMICS).then_some(Self::FLOAT_ATOMICS)
    }

    /// What lets a module declare this extension of SPIR-V.
    pub fn of_spirv_extension(name: &str) -> Option<Self> {
        Some(match name {
            "SPV_KHR_16bit_storage" | "SPV_KHR_variable_pointers" => Self::CORE,
            "SPV_KHR_storage_buffer_storage_class" | "SPV_KHR_shader_draw_parameters" => Self::CORE,
            "SPV_KHR_non_semantic_info" => Self::NON_SEMANTIC,
            "SPV_KHR_workgroup_memory_explicit_layout" => Self::WORKGROUP_LAYOUT,
            "SPV_KHR_untyped_pointers" => Self::UNTYPED,
            "SPV_KHR_fma" => Self::FMA,
            "SPV_KHR_float_controls" => Self::FLOAT_CONTROLS,
            "SPV_KHR_8bit_storage" => Self::BYTES,
            "SPV_KHR_physical_storage_buffer" => Self::ADDRESSES,
            "SPV_EXT_descriptor_indexing" => Self::INDEXING,
            "SPV_KHR_integer_dot_product" => Self::DOT_PRODUCT,
            "SPV_EXT_demote_to_helper_invocation" => Self::DEMOTE,
            "SPV_EXT_shader_atomic_float_add" => Self::FLOAT_ATOMICS,
            "SPV_EXT_shader_atomic_float_min_max" | "SPV_EXT_shader_atomic_float16_add" => Self::MORE_FLOAT_ATOMICS,
            "SPV_EXT_shader_image_int64" => Self::IMAGE_ATOMICS,
            "SPV_KHR_subgroup_rotate" => Self::ROTATE,
            "SPV_KHR_maximal_reconvergence" => Self::RECONVERGENCE,
            _ => return None,
        })
    }
}

/// Whether two names are one, as `shaderInt8` and `shader_int8` are.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let letters = |name| str::bytes(name).filter(|&letter| letter != b'_').map(|letter| letter.to_ascii_lowercase());
    letters(one).eq(letters(other))
}

macro_rules! features {
    (core: [$($core:ident)*], $($field:ident: $type:ident, $origin:expr, [$($flag:ident)*],)*) => {
        /// A flag for each feature that a module may need.
        #[derive(Default)]
        pub struct Features {
            core: vk::PhysicalDeviceFeatures,
            $($field: structs::$type<'static>,)*
        }

        impl Features {
            /// Each flag, with its name and its origin.
            pub fn flags(&mut self) -> Vec<(&'static str, Origin, &mut vk::Bool32)> {
                vec![
                    $((stringify!($core), Origin::CORE, &mut self.core.$core),)*
                    $($((stringify!($flag), $origin, &mut self.$field.$flag),)*)*
                ]
            }

            /// Hands `call` the structs of the chosen origins as one chain, and keeps what it writes to them.
            pub fn with_chain<T>(
                mut self,
                is_chosen: impl Fn(Origin) -> bool,
                call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2) -> T,
            ) -> (Self, T) {
                let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
                $(if is_chosen($origin) {
                    chain = chain.push_next(&mut self.$field);
                })*
                let result = call(&mut chain);
                self.core = chain.features;
                $(self.$field.p_next = std::ptr::null_mut();)*
                (self, result)
            }
        }
    };
}

features! {
    core: [
        shader_int16 shader_int64 shader_float64 image_cube_array sample_rate_shading
        fragment_stores_and_atomics vertex_pipeline_stores_and_atomics
        shader_storage_image_read_without_format shader_storage_image_write_without_format
        shader_storage_image_extended_formats shader_storage_image_multisample
        shader_uniform_buffer_array_dynamic_indexing shader_sampled_image_array_dynamic_indexing
        shader_storage_buffer_array_dynamic_indexing shader_storage_image_array_dynamic_indexing
    ],
    halves: PhysicalDevice16BitStorageFeatures, Origin(khr::_16bit_storage::NAME, V1_1), [
        storage_buffer16_bit_access uniform_and_storage_buffer16_bit_access storage_push_constant16
        storage_input_output16
    ],
    pointers: PhysicalDeviceVariablePointersFeatures, Origin(khr::variable_pointers::NAME, V1_1), [
        variable_pointers variable_pointers_storage_buffer
    ],
    draws: PhysicalDeviceShaderDrawParametersFeatures, Origin(khr::shader_draw_parameters::NAME, V1_1), [
        shader_draw_parameters
    ],
    bytes: PhysicalDevice8BitStorageFeatures, Origin::BYTES, [
        storage_buffer8_bit_access uniform_and_storage_buffer8_bit_access storage_push_constant8
    ],
    narrow: PhysicalDeviceShaderFloat16Int8Features, Origin(khr::shader_float16_int8::NAME, V1_2), [
        shader_float16 shader_int8
    ],
    long_atomics: PhysicalDeviceShaderAtomicInt64Features, Origin(khr::shader_atomic_int64::NAME, V1_2), [
        shader_buffer_int64_atomics shader_shared_int64_atomics
    ],
    addresses: PhysicalDeviceBufferDeviceAddressFeatures, Origin::ADDRESSES, [buffer_device_address],
    scalar_layout: PhysicalDeviceScalarBlockLayoutFeatures, Origin(ext::scalar_block_layout::NAME, V1_2), [
        scalar_block_layout
    ],
    uniform_layout: PhysicalDeviceUniformBufferStandardLayoutFeatures,
        Origin(khr::uniform_buffer_standard_layout::NAME, V1_2), [uniform_buffer_standard_layout],
    subgroup_types: PhysicalDeviceShaderSubgroupExtendedTypesFeatures,
        Origin(khr::shader_subgroup_extended_types::NAME, V1_2), [shader_subgroup_extended_types],
    indexing: PhysicalDeviceDescriptorIndexingFeatures, Origin::INDEXING, [
        runtime_descriptor_array
        shader_uniform_texel_buffer_array_dynamic_indexing shader_storage_texel_buffer_array_dynamic_indexing
        shader_uniform_buffer_array_non_uniform_indexing shader_storage_buffer_array_non_uniform_indexing
        shader_sampled_image_array_non_uniform_indexing shader_storage_image_array_non_uniform_indexing
        shader_uniform_texel_buffer_array_non_uniform_indexing shader_storage_texel_buffer_array_non_uniform_indexing
    ],
    subgroup_size: PhysicalDeviceSubgroupSizeControlFeatures, Origin::SUBGROUP_SIZE, [subgroup_size_control],
    zeroed: PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures,
        Origin(khr::zero_initialize_workgroup_memory::NAME, V1_3), [shader_zero_initialize_workgroup_memory],
    dot_product: PhysicalDeviceShaderIntegerDotProductFeatures, Origin::DOT_PRODUCT, [shader_integer_dot_product],
    demote: PhysicalDeviceShaderDemoteToHelperInvocationFeatures, Origin::DEMOTE, [shader_demote_to_helper_invocation],
    size_by_id: PhysicalDeviceMaintenance4Features, Origin::MAINTENANCE_4, [maintenance4],
    float_atomics: PhysicalDeviceShaderAtomicFloatFeaturesEXT, Origin::FLOAT_ATOMICS, [
        shader_buffer_float32_atomics shader_buffer_float32_atomic_add
        shader_buffer_float64_atomics shader_buffer_float64_atomic_add
        shader_shared_float32_atomics shader_shared_float32_atomic_add
        shader_shared_float64_atomics shader_shared_float64_atomic_add
    ],
    more_float_atomics: PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Origin::MORE_FLOAT_ATOMICS, [
        shader_buffer_float16_atomics shader_buffer_float16_atomic_add shader_buffer_float16_atomic_min_max
        shader_shared_float16_atomics shader_shared_float16_atomic_add shader_shared_float16_atomic_min_max
        shader_buffer_float32_atomic_min_max shader_buffer_float64_atomic_min_max
        shader_shared_float32_atomic_min_max shader_shared_float64_atomic_min_max
    ],
    image_atomics: PhysicalDeviceShaderImageAtomicInt64FeaturesEXT, Origin::IMAGE_ATOMICS, [shader_image_int64_atomics],
    rotate: PhysicalDeviceShaderSubgroupRotateFeaturesKHR, Origin::ROTATE, [
        shader_subgroup_rotate shader_subgroup_rotate_clustered
    ],
    workgroup_layout: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, Origin::WORKGROUP_LAYOUT, [
        workgroup_memory_explicit_layout workgroup_memory_explicit_layout8_bit_access
        workgroup_memory_explicit_layout16_bit_access
    ],
    untyped: PhysicalDeviceShaderUntypedPointersFeaturesKHR, Origin::UNTYPED, [shader_untyped_pointers],
    fma: PhysicalDeviceShaderFmaFeaturesKHR, Origin::FMA, [shader_fma_float16 shader_fma_float32 shader_fma_float64],
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, Origin::RECONVERGENCE, [
        shader_maximal_reconvergence
    ],
}

/// The names of the float controls that a device has. They are properties, so nothing enables them but their extension.
pub fn float_controls(properties: &vk::PhysicalDeviceFloatControlsProperties) -> Vec<&'static str> {
    macro_rules! those_set {
        ($($flag:ident)*) => { [$((properties.$flag == vk::TRUE).then_some(stringify!($flag))),*] };
    }
    let names = those_set!(
        shader_signed_zero_inf_nan_preserve_float16 shader_signed_zero_inf_nan_preserve_float32
        shader_signed_zero_inf_nan_preserve_float64
        shader_denorm_preserve_float16 shader_denorm_preserve_float32 shader_denorm_preserve_float64
        shader_denorm_flush_to_zero_float16 shader_denorm_flush_to_zero_float32 shader_denorm_flush_to_zero_float64
        shader_rounding_mode_rte_float16 shader_rounding_mode_rte_float32 shader_rounding_mode_rte_float64
        shader_rounding_mode_rtz_float16 shader_rounding_mode_rtz_float32 shader_rounding_mode_rtz_float64
    );
    names.into_iter().flatten().collect()
}

/// The names of the subgroup operations that a device has.
pub fn subgroup_operations(operations: vk::SubgroupFeatureFlags) -> Vec<&'static str> {
    macro_rules! those_set {
        ($($bit:ident)*) => {
            [$(operations.contains(vk::SubgroupFeatureFlags::$bit)
                .then_some(concat!("VK_SUBGROUP_FEATURE_", stringify!($bit), "_BIT"))),*]
        };
    }
    those_set!(BASIC VOTE ARITHMETIC BALLOT SHUFFLE SHUFFLE_RELATIVE CLUSTERED QUAD).into_iter().flatten().collect()
}

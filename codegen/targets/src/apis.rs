//! The profile of each API, before any option says more of the device.

use spirv::Capability::{self, *};
use spv_infer_core::Addressing;
use spv_infer_ir::Space;

use crate::extensions::Extensions;
use crate::profile::*;
use crate::{Api, Host, Target, Version};

impl Limits {
    /// What SPIR-V and Vulkan demand of every device.
    const GUARANTEED: Self = Self {
        push_constant_bytes: 128,
        id_bound: 0x3f_ffff,
        struct_members: 16_383,
        switch_cases: 16_383,
        parameters: 255,
        struct_nesting: 255,
        global_variables: 65_535,
    };
}

impl Subgroups {
    const UNKNOWN: Self = Self {
        reconverge: false,
        has_maximal_reconvergence: false,
        may_need_maximal_reconvergence: true,
        has_32_lanes: false,
    };
}

const OPENCL_NUMBERS: &[Capability] = &[Float16, Float16Buffer, Int8, Int16, Int64, Float64, Linkage, Vector16];
const OPENCL_IMAGES: &[Capability] = &[ImageBasic, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer];
const SINCE_OPENCL_2_0: &[Capability] = &[DeviceEnqueue, GenericPointer, Groups, Pipes, ImageReadWrite];
const SINCE_OPENCL_2_2: &[Capability] = &[SubgroupDispatch, PipeStorage];

const WEBGPU_CORE: &[Capability] =
    &[DerivativeControl, ImageQuery, Sampled1D, Image1D, SampledCubeArray, SampleRateShading];
/// wgpu has a feature for each of these, so a device's profile decides.
const WEBGPU_OPTIONAL: &[Capability] = &[Float64, Int64];

impl Profile {
    /// What a target has when no option says more.
    pub fn of(target: Target) -> Self {
        match target.api {
            Api::OpenCl => Self::opencl(target.version),
            Api::Vulkan => Self::vulkan(target.version),
            Api::WebGpu => Self::webgpu(),
        }
    }

    fn opencl(version: Option<Version>) -> Self {
        let listed_capabilities: Option<&[&[Capability]]> = match version {
            Some((1, _)) => Some(&[OPENCL_NUMBERS, OPENCL_IMAGES]),
            Some((2, 0 | 1)) => Some(&[OPENCL_NUMBERS, OPENCL_IMAGES, SINCE_OPENCL_2_0]),
            Some((2, _)) => Some(&[OPENCL_NUMBERS, OPENCL_IMAGES, SINCE_OPENCL_2_0, SINCE_OPENCL_2_2]),
            _ => None,
        };
        let highest_version = match version {
            Some((1, _) | (2, 0 | 1)) => Some((1, 0)),
            Some((2, _)) => Some((1, 2)),
            _ => None,
        };
        Self {
            environment: Environment {
                dialect: Dialect::Kernel,
                lowest_version: highest_version.unwrap_or((1, 0)),
                highest_version,
                extensions: Extensions::default(),
                listed_capabilities,
                has_typed_images: version.is_none(),
                can_link: true,
                is_read_back: true,
                has_non_semantic_sets: true,
                knows_narrow_storage: false,
                prints_only_constants: false,
                has_bindings: false,
                has_open_workgroup_size: true,
                keeps_to_wgsl: false,
                checks_uniformity: false,
                deep_nesting: 64,
            },
            integers: Integers {
                widths: Sizes::INTEGER_WIDTHS,
                // A kernel's argument must keep its size.
                least_promoted_width: 8,
                has_signed_remainder: true,
                has_pointer_sized_ids: true,
            },
            vector_lengths: Sizes::VECTOR_LENGTHS,
            floats: Floats {
                widths: Sizes::FLOAT_WIDTHS,
                fused_widths: Sizes::FLOAT_WIDTHS,
                fma_instruction_widths: Sizes::NONE,
                has_exact_remainder: true,
                computes_with_halves: false,
                has_rounding_modes: true,
                has_exact_division: true,
                keeps_bits: true,
                rounds_halves: true,
                rounds_to_nearest: true,
                keeps_special_values: true,
                special_values_mode_widths: Sizes::NONE,
                rounding_mode_widths: Sizes::NONE,
                subnormal_mode_widths: Sizes::NONE,
                can_forbid_contraction: true,
                contraction: Contraction::ByFlags,
                splits_fmuladd: false,
            },
            pointers: Pointers {
                addressing: Addressing::Physical,
                has_variable_pointers: false,
                has_device_addresses: false,
                has_untyped_pointers: false,
            },
            memory: Memory {
                layout: MemoryLayout::Natural,
                has_scalar_layout: false,
                storage_widths: Sizes::INTEGER_WIDTHS,
                uniform_widths: Sizes::INTEGER_WIDTHS,
                push_constant_widths: Sizes::INTEGER_WIDTHS,
                alias_widths: Sizes::NONE,
                has_workgroup_layout: false,
                plain_values_space: Space::STORAGE,
                has_runtime_arrays: false,
                copies_by_value_arguments: true,
                // SPIR-V allows it, but PoCL then gives the kernel and its callee different memory.
                helpers_see_workgroup_variables: false,
                has_private_globals: false,
                has_program_variables: !matches!(version, Some((1, _))),
                has_workgroup_initialisers: true,
                has_float_atomics: true,
                has_signed_atomics: true,
                has_sequential_consistency: true,
                has_memory_orders: !matches!(version, Some((1, _))),
                orders_accesses: true,
                has_strong_exchange: true,
                has_cross_device_scope: true,
            },
            subgroups: Subgroups::UNKNOWN,
            limits: Limits::GUARANTEED,
            host: Host::default(),
        }
    }

    fn vulkan(version: Option<Version>) -> Self {
        let highest_version = version.map(|version| match version {
            (1, 1) => (1, 3),
            (1, 2) => (1, 5),
            _ => (1, 6),
        });
        Self {
            environment: Environment {
                dialect: Dialect::Shader,
                lowest_version: highest_version.unwrap_or((1, 3)),
                highest_version,
                extensions: Extensions::default(),
                listed_capabilities: None,
                has_typed_images: true,
                can_link: false,
                is_read_back: false,
                has_non_semantic_sets: true,
                knows_narrow_storage: true,
                prints_only_constants: true,
                has_bindings: true,
                has_open_workgroup_size: true,
                keeps_to_wgsl: false,
                checks_uniformity: false,
                deep_nesting: 64,
            },
            integers: Integers {
                widths: Sizes::INTEGER_WIDTHS,
                // Narrow arithmetic is an optional feature, so a module needs it only where its source asks.
                least_promoted_width: 32,
                has_signed_remainder: false,
                has_pointer_sized_ids: false,
            },
            vector_lengths: Sizes::SHORT_VECTORS,
            floats: Floats {
                widths: Sizes::FLOAT_WIDTHS,
                fused_widths: Sizes::NONE,
                fma_instruction_widths: Sizes::NONE,
                has_exact_remainder: false,
                computes_with_halves: true,
                has_rounding_modes: false,
                has_exact_division: false,
                keeps_bits: false,
                rounds_halves: false,
                rounds_to_nearest: false,
                keeps_special_values: false,
                special_values_mode_widths: Sizes::FLOAT_WIDTHS,
                rounding_mode_widths: Sizes::FLOAT_WIDTHS,
                subnormal_mode_widths: Sizes::NONE,
                can_forbid_contraction: true,
                contraction: Contraction::ByFlags,
                splits_fmuladd: false,
            },
            pointers: Pointers {
                addressing: Addressing::Logical,
                has_variable_pointers: false,
                has_device_addresses: false,
                has_untyped_pointers: false,
            },
            memory: Memory {
                layout: MemoryLayout::Explicit,
                has_scalar_layout: true,
                storage_widths: Sizes::INTEGER_WIDTHS,
                uniform_widths: Sizes::INTEGER_WIDTHS,
                push_constant_widths: Sizes::INTEGER_WIDTHS,
                alias_widths: Sizes::of(&[32]),
                has_workgroup_layout: false,
                plain_values_space: Space::STORAGE,
                has_runtime_arrays: true,
                copies_by_value_arguments: false,
                helpers_see_workgroup_variables: true,
                has_private_globals: true,
                has_program_variables: true,
                has_workgroup_initialisers: false,
                has_float_atomics: false,
                has_signed_atomics: true,
                has_sequential_consistency: false,
                has_memory_orders: true,
                orders_accesses: true,
                has_strong_exchange: true,
                has_cross_device_scope: false,
            },
            subgroups: Subgroups { reconverge: true, ..Subgroups::UNKNOWN },
            limits: Limits::GUARANTEED,
            host: Host::default(),
        }
    }

    /// What WebGPU has of Vulkan, as far as no feature says it.
    fn webgpu() -> Self {
        let mut profile = Self::vulkan(Some((1, 1)));
        profile.environment.keeps_to_wgsl = true;
        profile.environment.checks_uniformity = true;
        // WGSL allows 127 levels, and counts two or three for each construct.
        profile.environment.deep_nesting = 24;
        profile.environment.has_open_workgroup_size = false;
        profile.environment.has_non_semantic_sets = false;
        profile.environment.listed_capabilities = Some(&[WEBGPU_CORE, WEBGPU_OPTIONAL]);
        profile.floats.can_forbid_contraction = false;
        profile.memory.alias_widths = Sizes::NONE;
        profile.memory.has_scalar_layout = false;
        profile.memory.plain_values_space = Space::UNIFORM;
        profile.memory.has_signed_atomics = false;
        profile.memory.orders_accesses = false;
        profile.memory.has_strong_exchange = false;
        profile.limits.push_constant_bytes = 0;
        profile
    }
}

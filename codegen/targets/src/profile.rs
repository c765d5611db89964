//! What a device has.
//!
//! A pass asks the profile for the one property that it depends on, and never which API the output is for. So a new
//! kind of device is a new value here, and a new limit is a field of `Limits` that the pass concerned reads.

use spirv::Capability::{self, *};
use spv_infer_abi::Abi;
use spv_infer_core::Addressing;
use spv_infer_core::storage::{Freedoms, Solution};
pub use spv_infer_ir::Sizes;
use spv_infer_ir::{AtomicOp, Module, Space, TypeId};

use crate::extensions::Extensions;
use crate::{Host, Version};

#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub environment: Environment,
    pub integers: Integers,
    pub vector_lengths: Sizes,
    pub floats: Floats,
    pub pointers: Pointers,
    pub memory: Memory,
    pub subgroups: Subgroups,
    pub limits: Limits,
    pub host: Host,
}

/// The SPIR-V that the driver reads.
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    pub dialect: Dialect,
    /// The version of a module that needs nothing later.
    pub lowest_version: Version,
    /// Without one, a module takes whichever version it needs.
    pub highest_version: Option<Version>,
    pub extensions: Extensions,
    /// The only capabilities that it has, if its specification has a closed list.
    pub listed_capabilities: Option<&'static [&'static [Capability]]>,
    /// Whether an image may have a sampled type and several samples.
    pub has_typed_images: bool,
    /// Whether a module may import and export functions and variables, and so may be a library.
    pub can_link: bool,
    /// Whether drivers turn the module back into LLVM IR, so that it should say all that the source did.
    pub is_read_back: bool,
    /// Whether a module may hold instructions that only describe it, as `NonSemantic.ClspvReflection`'s do.
    pub has_non_semantic_sets: bool,
    /// Whether it knows the capabilities for 8-bit and 16-bit numbers in buffers. If not, those of the types must do.
    pub knows_narrow_storage: bool,
    /// Whether `printf` needs each format and each string at compile time.
    pub prints_only_constants: bool,
    /// Whether resources are variables that the host binds, of which there may be arrays.
    pub has_bindings: bool,
    /// Whether a launch may choose the size of its workgroups.
    pub has_open_workgroup_size: bool,
    /// Whether the module is translated by naga, and so may say only what WGSL can.
    pub keeps_to_wgsl: bool,
    /// Whether a barrier under a branch that may diverge is refused, even if the branch never does.
    pub checks_uniformity: bool,
    /// From this depth on, constructs are written one after another where they can be.
    pub deep_nesting: u32,
}

/// SPIR-V has two sets of decorations, storage classes, image operands and extended instructions. A module declares
/// the capability that one of them is named after, and may use nothing of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// With `OpenCL.std`. An entry point takes its resources as parameters.
    Kernel,
    /// With `GLSL.std.450`. Resources are variables that the host binds.
    Shader,
}

#[derive(Clone, Copy, Debug)]
pub struct Integers {
    /// The widths that have arithmetic. 32 is always among them.
    pub widths: Sizes,
    /// The least width that an integer such as `i5` is widened to.
    pub least_promoted_width: u32,
    /// Whether `OpSRem` is defined for negative operands.
    pub has_signed_remainder: bool,
    /// Whether the ids and sizes of a launch are as wide as a pointer. Otherwise they have 32 bits.
    pub has_pointer_sized_ids: bool,
}

/// What the device promises of its own floating-point instructions.
#[derive(Clone, Copy, Debug)]
pub struct Floats {
    /// The widths that have arithmetic. 32 is always among them.
    pub widths: Sizes,
    /// The widths at which its ordinary `fma` rounds only once.
    pub fused_widths: Sizes,
    /// The widths at which it has `OpFmaKHR`, which always does.
    pub fma_instruction_widths: Sizes,
    /// Whether `OpFRem` is taken to be exact, as LLVM's `frem` is.
    pub has_exact_remainder: bool,
    /// Whether `half` may be used for arithmetic on halves that the input keeps as bits, as CUDA does.
    pub computes_with_halves: bool,
    /// Whether a conversion may name its rounding mode.
    pub has_rounding_modes: bool,
    /// Whether its division and square root are taken as they are. If not, they are corrected where the IR asks.
    pub has_exact_division: bool,
    /// Whether it is trusted not to flush a subnormal number, nor to change a NaN, when it only widens a half or changes
    /// a sign.
    pub keeps_bits: bool,
    /// Whether it is trusted to round to the nearest half. Vulkan also allows rounding toward zero.
    pub rounds_halves: bool,
    /// Whether it is trusted to round its arithmetic to the nearest without being asked.
    pub rounds_to_nearest: bool,
    /// Whether its `floor`, its `sqrt` and their kin are trusted with infinities, NaNs and the sign of zero.
    pub keeps_special_values: bool,
    /// The widths at which a kernel may ask it for `SignedZeroInfNanPreserve`.
    pub special_values_mode_widths: Sizes,
    /// The widths at which a kernel may ask it for `RoundingModeRTE`.
    pub rounding_mode_widths: Sizes,
    /// The widths at which it is known to have `DenormPreserve`. Too many devices lack that to assume it.
    pub subnormal_mode_widths: Sizes,
    /// Whether an operation may forbid it to fuse and to reassociate.
    pub can_forbid_contraction: bool,
    pub contraction: Contraction,
    /// Whether `llvm.fmuladd` is written as a product and a sum.
    pub splits_fmuladd: bool,
}

/// Whether the driver may fuse the products and sums of a kernel for OpenCL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contraction {
    /// If all of them allow it.
    #[default]
    ByFlags,
    Never,
    Always,
}

#[derive(Clone, Copy, Debug)]
pub struct Pointers {
    pub addressing: Addressing,
    /// Under logical addressing, whether a pointer into a buffer or workgroup memory may be chosen at run time.
    pub has_variable_pointers: bool,
    /// Under logical addressing, whether a buffer may be reached by an address that the host wrote.
    pub has_device_addresses: bool,
    /// Under logical addressing, whether an access chain may take a buffer as any type.
    pub has_untyped_pointers: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub layout: MemoryLayout,
    /// Whether a vector in a buffer need only be aligned like its lanes.
    pub has_scalar_layout: bool,
    /// The widths of number that storage buffers, uniform buffers and push constants may hold.
    pub storage_widths: Sizes,
    pub uniform_widths: Sizes,
    pub push_constant_widths: Sizes,
    /// The widths of number by which a storage buffer may be accessed through an alias, which is another variable on
    /// its binding. A width is here only if the device is known to have it, since the source never asks for an alias.
    /// A narrow store to an argument may have one of any width that the device is not known to lack.
    pub alias_widths: Sizes,
    /// Whether workgroup memory may have an explicit layout, and so aliases, at all of those widths.
    pub has_workgroup_layout: bool,
    /// The sort of buffer that holds a kernel's plain values, if they are not push constants.
    pub plain_values_space: Space,
    /// Whether a buffer may end in an array whose length the host decides.
    pub has_runtime_arrays: bool,
    /// Whether the driver copies the pointee of a `byval` argument in private memory.
    pub copies_by_value_arguments: bool,
    /// Whether a function other than a kernel can be trusted to name a workgroup variable.
    pub helpers_see_workgroup_variables: bool,
    /// Whether a variable at program scope can have a copy for each invocation.
    pub has_private_globals: bool,
    /// Whether a variable at program scope can be written, and keeps its value after the launch.
    pub has_program_variables: bool,
    /// Whether a workgroup variable may have an initialiser other than zero.
    pub has_workgroup_initialisers: bool,
    /// Whether a float can be loaded, stored and exchanged atomically as it is.
    pub has_float_atomics: bool,
    /// Whether an atomic minimum or maximum may take unsigned memory as signed.
    pub has_signed_atomics: bool,
    /// Whether the memory model has sequential consistency.
    pub has_sequential_consistency: bool,
    /// Whether an atomic or a fence may name its own order and scope. If not, an atomic is relaxed and for the whole
    /// device, and a fence is sequential and for the workgroup.
    pub has_memory_orders: bool,
    /// Whether anything but a barrier orders an invocation's accesses for another.
    pub orders_accesses: bool,
    /// Whether a compare-and-exchange that finds the expected value always stores.
    pub has_strong_exchange: bool,
    /// Whether the memory model has a scope wider than one device.
    pub has_cross_device_scope: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Subgroups {
    /// Whether a subgroup's lanes come together again after a branch that the whole workgroup reached.
    pub reconverge: bool,
    /// Whether an entry point may ask that its invocations come together again after each branch.
    pub has_maximal_reconvergence: bool,
    /// Whether one may do so if its result depends on that, though nothing says that the device can.
    pub may_need_maximal_reconvergence: bool,
    /// Whether a kernel may require subgroups of 32 lanes, with shuffles, ballots and arithmetic, for CUDA's warps.
    pub has_32_lanes: bool,
}

/// How the members of an aggregate get their offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryLayout {
    /// The driver aligns each number and vector to its size, so any other offset takes packing or padding.
    Natural,
    /// Decorations give each offset and stride, in the storage classes that the host sees.
    Explicit,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The plain arguments of a kernel go into a buffer if they need more.
    pub push_constant_bytes: u64,
    pub id_bound: u32,
    pub struct_members: usize,
    pub switch_cases: usize,
    pub parameters: usize,
    pub struct_nesting: u32,
    pub global_variables: usize,
}

impl Profile {
    /// Keeps to what clvk can load, and gives it what it expects.
    pub fn suit_clvk(&mut self) {
        self.host.is_clvk = true;
        self.host.add(Abi::AnySize);
        self.host.add(Abi::SamplerFlags);
        self.environment.knows_narrow_storage = false;
        self.floats.special_values_mode_widths = Sizes::NONE;
        self.memory.has_scalar_layout = false;
    }

    #[inline]
    pub fn dialect(&self) -> Dialect {
        self.environment.dialect
    }

    /// Whether it is known to have an extension that brings this capability to kernels for OpenCL.
    pub fn has_kernel_extension_for(&self, capability: Capability) -> bool {
        self.dialect() == Dialect::Kernel && self.environment.extensions.has_one_for(capability)
    }

    /// The capability for this atomic operation on floats of this type, if the device is known to have it.
    pub fn float_atomic(&self, op: AtomicOp, ty: TypeId) -> Option<Capability> {
        let by_width = match op {
            AtomicOp::FAdd => [AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT],
            AtomicOp::FMin | AtomicOp::FMax => [AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT],
            _ => return None,
        };
        let capability = by_width[[TypeId::F16, TypeId::F32, TypeId::F64].iter().position(|&float| float == ty)?];
        // The extension for sums of halves only adds a capability to that for other sums.
        let has_instruction = op != AtomicOp::FAdd || self.has_kernel_extension_for(AtomicFloat32AddEXT);
        (has_instruction && self.has_kernel_extension_for(capability)).then_some(capability)
    }

    /// Lets a module be of no later SPIR-V than this.
    pub fn limit_version(&mut self, limit: Version) {
        let environment = &mut self.environment;
        environment.highest_version = Some(environment.highest_version.map_or(limit, |own| own.min(limit)));
        environment.lowest_version = environment.lowest_version.min(limit);
    }

    /// Whether a pointer is an object and an offset, and not an address.
    #[inline]
    pub fn has_logical_pointers(&self) -> bool {
        self.pointers.addressing == Addressing::Logical
    }

    /// Whether some pointer may be an address that the host wrote, and the device can follow it.
    pub fn follows_addresses(&self, module: &Module, solution: &Solution) -> bool {
        let can_follow = self.pointers.has_device_addresses && module.types.data_layout.pointer_bits == 64;
        can_follow && solution.regions.of_module().any(|region| region.may_be_foreign())
    }

    /// What the solver may choose among, under logical addressing.
    pub fn freedoms(&self) -> Freedoms {
        Freedoms {
            variable_pointers: self.pointers.has_variable_pointers,
            scalar_layout: self.memory.has_scalar_layout,
            local_lengths_in_bytes: self.host.is_clvk,
            integer_widths: self.integers.widths,
            float_widths: self.floats.widths,
            storage_widths: self.memory.storage_widths,
            uniform_widths: self.memory.uniform_widths,
            push_constant_widths: self.memory.push_constant_widths,
            alias_widths: self.memory.alias_widths,
            stored_alias_widths: self
                .memory
                .storage_widths
                .those(|bits| self.memory.alias_widths.contains(32) && self.integers.widths.contains(bits)),
            workgroup_layout: self.memory.has_workgroup_layout,
            wgsl_types: self.environment.keeps_to_wgsl,
        }
    }

    /// Whether the device has the type that a capability brings, if it brings one.
    pub fn has_type_of(&self, capability: Capability) -> bool {
        match capability {
            Int8 => self.integers.widths.contains(8),
            Int16 => self.integers.widths.contains(16),
            Int64 => self.integers.widths.contains(64),
            Float16 => self.floats.widths.contains(16),
            Float64 => self.floats.widths.contains(64),
            Vector16 => self.vector_lengths.contains(16),
            _ => true,
        }
    }

    /// Whether its environment lets a module declare this capability.
    pub fn allows(&self, capability: Capability) -> bool {
        let is_listed = |lists: &[&[Capability]]| lists.iter().any(|list| list.contains(&capability));
        let is_offered = self.environment.listed_capabilities.is_none_or(is_listed);
        self.is_in_dialect(capability) && (is_offered || self.environment.extensions.has_one_for(capability))
    }

    /// Whether neither this capability nor any that it implies belongs to the other dialect.
    pub fn is_in_dialect(&self, capability: Capability) -> bool {
        let foreign: &[Capability] = match self.dialect() {
            Dialect::Kernel => &[Shader],
            Dialect::Shader => &[Kernel, Addresses, Groups, GroupUniformArithmeticKHR, Linkage],
        };
        let implied = rspirv::dr::Operand::Capability(capability).required_capabilities();
        !foreign.contains(&capability) && implied.into_iter().all(|implied| self.is_in_dialect(implied))
    }
}

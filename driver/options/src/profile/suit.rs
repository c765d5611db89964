//! Turns a device's features into what the passes ask, and checks the output against them.

use spv_infer_ir::{Diagnostic, ErrorKind, Remedy};
use spv_infer_targets::{Api, Sizes, Target, Version};

use super::{LIMITS, PROGRAM_VARIABLES, Profile, Support, named, spelled};
use crate::names::invalid_option;
use crate::reflection::{DescriptorType, EntryPoint};
use crate::{Feature, Reflection};

const BUFFERS: &str = "storage buffers";

impl Profile {
    #[doc(hidden)]
    pub fn has(&self, feature: &str) -> bool {
        self.support(feature) == Support::Present
    }

    #[doc(hidden)]
    pub fn lacks(&self, feature: &str) -> bool {
        self.support(feature) == Support::Absent
    }

    #[doc(hidden)]
    pub fn apply(&self, target: Target, profile: &mut spv_infer_targets::Profile) -> Result<(), Diagnostic> {
        self.check_target(target)?;
        self.language.apply(profile);
        let [warps, reconvergence] = [Feature::SubgroupsOf32, Feature::MaximalReconvergence].map(Feature::ability);
        // A subgroup that need not rejoin after a branch could leave some of a warp's lanes out of a shuffle.
        profile.subgroups.has_maximal_reconvergence = self.has(reconvergence) || self.is_asked_for(warps);
        profile.subgroups.may_need_maximal_reconvergence =
            profile.subgroups.has_maximal_reconvergence || !self.lacks(reconvergence);
        profile.subgroups.has_32_lanes = self.has(warps) && profile.subgroups.has_maximal_reconvergence;
        if target.api == Api::OpenCl {
            profile.memory.has_program_variables &= !self.lacks(PROGRAM_VARIABLES);
            profile.memory.has_program_variables |= self.has(PROGRAM_VARIABLES);
        } else {
            self.apply_to_vulkan(profile);
        }
        Ok(())
    }

    /// Checks that all that the profile says has a meaning for the target.
    fn check_target(&self, target: Target) -> Result<(), Diagnostic> {
        let is_meaningful = |&(name, is_present): &(&str, bool)| match target.api {
            Api::Vulkan => name != PROGRAM_VARIABLES,
            Api::OpenCl => named::OF_OPENCL.contains(&name),
            Api::WebGpu => named::OF_WEBGPU.contains(&name) || !is_present,
        };
        let feature =
            self.features.iter().find(|it| !is_meaningful(it)).map(|it| format!("the feature {}", spelled(it.0)));
        let limit = self.limits.first().filter(|_| target.api == Api::OpenCl).map(|it| format!("the limit {}", it.0));
        let is_of_vulkan = self.device.as_ref().is_some_and(|device| *device != named::WEBGPU);
        let device = (is_of_vulkan && target.api != Api::Vulkan).then(|| format!("the profile {self}"));
        if let Some(option) = feature.or(limit).or(device) {
            let (api, name) = if target.api == Api::Vulkan { ("OpenCL", "opencl") } else { ("Vulkan", "vulkan") };
            return Err(invalid_option(format!("{option} is {api}'s, and the target is {target}"))
                .help(format!("add --target {name}")));
        }
        // Vulkan 1.4 takes no later SPIR-V than 1.3 does.
        if let (Some(device), Some((_, minor))) = (&self.device, target.version)
            && device.version < minor.min(3)
        {
            return Err(invalid_option(format!(
                "the profile {self} has Vulkan 1.{}, and the target is {target}",
                device.version
            )));
        }
        Ok(())
    }

    fn apply_to_vulkan(&self, profile: &mut spv_infer_targets::Profile) {
        if let Some(device) = &self.device {
            profile.limit_version(spirv_of_vulkan(device.version));
        }
        let spv_infer_targets::Profile { environment, integers, floats, pointers, memory, .. } = profile;
        environment.has_non_semantic_sets &= !self.lacks("VK_KHR_shader_non_semantic_info");

        // Each of these features has a width in its name, and none is needed for a width that has no name.
        let allowed = |sizes: Sizes, name: &str| sizes.those(|bits| !self.lacks_width(name, bits));
        let known = |sizes: Sizes, name: &str| sizes.those(|bits| self.has(&name.replace('#', &bits.to_string())));
        integers.widths = allowed(integers.widths, "shaderInt#");
        floats.widths = allowed(floats.widths, "shaderFloat#");
        floats.special_values_mode_widths =
            allowed(floats.special_values_mode_widths, "shaderSignedZeroInfNanPreserveFloat#");
        floats.rounding_mode_widths = allowed(floats.rounding_mode_widths, "shaderRoundingModeRTEFloat#");
        floats.subnormal_mode_widths = known(floats.widths, "shaderDenormPreserveFloat#");
        floats.fma_instruction_widths = known(floats.widths, "shaderFmaFloat#");
        // A GPU may compute halves as floats, and so round twice.
        floats.fused_widths = floats.widths.those(|bits| bits > 16 && self.has("fusedMultiplyAdd"));
        memory.storage_widths = allowed(memory.storage_widths, "storageBuffer#BitAccess");
        memory.uniform_widths = allowed(memory.uniform_widths, "uniformAndStorageBuffer#BitAccess");
        memory.push_constant_widths = allowed(memory.push_constant_widths, "storagePushConstant#");
        memory.has_scalar_layout &= !self.lacks("scalarBlockLayout");

        let narrow = known(known(integers.widths, "shaderInt#"), "storageBuffer#BitAccess");
        let is_laid_out_at =
            |bits| !narrow.contains(bits) || self.has(&format!("workgroupMemoryExplicitLayout{bits}BitAccess"));
        if memory.alias_widths.contains(32) {
            memory.alias_widths = integers.widths.those(|bits| bits >= 32 || narrow.contains(bits));
            memory.has_workgroup_layout = self.has("workgroupMemoryExplicitLayout")
                && [8, 16].into_iter().all(is_laid_out_at)
                && environment.highest_version.is_none_or(|highest| highest >= (1, 4));
            pointers.has_untyped_pointers = self.has("shaderUntypedPointers");
        }
        pointers.has_variable_pointers = self.is_asked_for(Feature::VariablePointers.ability());
        pointers.has_device_addresses = self.is_asked_for(Feature::PhysicalStorageBuffer.ability());
    }

    fn is_implied(&self, name: &str) -> bool {
        named::FOUNDATIONS.iter().any(|&(feature, basis)| basis == name && self.is_asked_for(feature))
    }

    fn lacks_width(&self, pattern: &str, bits: u32) -> bool {
        let name = pattern.replace('#', &bits.to_string());
        self.lacks(&name) && super::feature_names().any(|known| known == name)
    }

    /// Refuses a module that needs what nothing could emulate. Gives a warning for each limit that the host must raise.
    #[doc(hidden)]
    pub fn check(&self, reflection: &Reflection) -> Result<Vec<Diagnostic>, Diagnostic> {
        let missing: Vec<&str> = reflection
            .features
            .iter()
            .map(String::as_str)
            .filter(|name| self.lacks(name) && !self.is_implied(name))
            .collect();
        let is_webgpu = self.device.as_ref() == Some(&named::WEBGPU);
        if let [first, ..] = missing[..] {
            let message = format!("the module needs {}, which the profile {self} lacks", missing.join(" and "));
            let mut refusal = Diagnostic::new(message);
            if first == "vertexPipelineStoresAndAtomics" {
                refusal =
                    refusal.note("a vertex shader needs it for any storage buffer that is not declared read-only");
            }
            if !is_webgpu || named::OF_WEBGPU.contains(&first) {
                refusal = refusal.help(format!("if your device has it, add --with {first}"));
            }
            return Err(refusal);
        }
        let mut warnings = Vec::new();
        for entry in &reflection.entry_points {
            for (position, (needed, unit)) in demands(entry).into_iter().enumerate() {
                if let Some(most) = self.limit(position).filter(|&most| needed > most) {
                    let message = format!("`{}` needs {needed} {unit}, and the profile {self} has {most}", entry.name);
                    if is_webgpu {
                        let advice =
                            format!("request more of wgpu, and say so with --with {}={needed}", LIMITS[position]);
                        warnings.push(Diagnostic::of(ErrorKind::Limit, message).help(advice));
                        continue;
                    }
                    let mut advice = format!("if your device has more, add --with {}={needed}", LIMITS[position]);
                    if unit == BUFFERS && needed == most + 1 && !reflection.panic_sites.is_empty() {
                        advice += "; one is for its panics, which --host plain leaves unreported";
                    }
                    let refusal = Diagnostic::of(ErrorKind::Limit, message).help(advice);
                    return Err(if unit == BUFFERS { refusal.lifted_by(Remedy::FewerBuffers) } else { refusal });
                }
            }
        }
        Ok(warnings)
    }
}

/// The latest SPIR-V that a minor version of Vulkan takes.
fn spirv_of_vulkan(minor: u8) -> Version {
    [(1, 3), (1, 5), (1, 6)][usize::from(minor.clamp(1, 3)) - 1]
}

/// What an entry point takes of each of `LIMITS`.
fn demands(entry: &EntryPoint) -> [(u64, &'static str); LIMITS.len()] {
    let invocations = entry.workgroup_size.into_iter().flatten().map(u64::from).fold(1, u64::saturating_mul);
    let buffers = entry.bindings.iter().filter(|binding| binding.descriptor_type == DescriptorType::StorageBuffer);
    [
        (entry.workgroup_bytes.unwrap_or(0), "bytes of workgroup memory"),
        (invocations, "invocations in a workgroup"),
        (buffers.map(|binding| u64::from(binding.count.unwrap_or(1))).sum(), BUFFERS),
    ]
}

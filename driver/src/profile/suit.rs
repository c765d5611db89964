//! Turns a device's features into what the passes ask, and checks the output against them.

use spv_infer_codegen::Sizes;
use spv_infer_core::{Diagnostic, ErrorKind};

use super::{LIMITS, Profile, Support};
use crate::Reflection;
use crate::reflection::{DescriptorType, EntryPoint};

impl Profile {
    pub(crate) fn has(&self, feature: &str) -> bool {
        self.support(feature) == Support::Present
    }

    pub(crate) fn lacks(&self, feature: &str) -> bool {
        self.support(feature) == Support::Absent
    }

    pub(crate) fn apply(&self, profile: &mut spv_infer_codegen::Profile) {
        if self.is_clvk {
            profile.suit_clvk();
        }
        let spv_infer_codegen::Profile { environment, integers, floats, pointers, memory, subgroups, .. } = profile;
        if let Some(device) = &self.device {
            let highest = [(1, 3), (1, 5), (1, 6)][usize::from(device.version.clamp(1, 3)) - 1];
            environment.highest_version = Some(environment.highest_version.map_or(highest, |own| own.min(highest)));
            environment.lowest_version = environment.lowest_version.min(highest);
        }
        environment.has_non_semantic_sets &= !self.lacks("VK_KHR_shader_non_semantic_info");

        // Each of these features has a width in its name, and none is needed for a width that has no name.
        let allowed = |sizes: Sizes, name: &str| sizes.those(|bits| !self.lacks_width(name, bits));
        let known = |sizes: Sizes, name: &str| sizes.those(|bits| self.has(&name.replace('#', &bits.to_string())));
        integers.widths = allowed(integers.widths, "shaderInt#");
        floats.widths = allowed(floats.widths, "shaderFloat#");
        floats.special_values_mode_widths =
            allowed(floats.special_values_mode_widths, "shaderSignedZeroInfNanPreserveFloat#");
        floats.rounding_mode_widths = allowed(floats.rounding_mode_widths, "shaderRoundingModeRTEFloat#");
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
        subgroups.has_maximal_reconvergence |= self.has("shaderMaximalReconvergence");
        subgroups.has_32_lanes |= self.has("subgroupsOf32") && self.has("shaderMaximalReconvergence");
    }

    fn lacks_width(&self, pattern: &str, bits: u32) -> bool {
        let name = pattern.replace('#', &bits.to_string());
        super::FEATURES.split_whitespace().any(|known| known == name) && self.lacks(&name)
    }

    /// Refuses a module that needs what nothing could emulate. Gives a warning for each limit that the host must raise.
    pub(crate) fn check(&self, reflection: &Reflection) -> Result<Vec<Diagnostic>, Diagnostic> {
        let missing: Vec<&str> =
            reflection.features.iter().map(String::as_str).filter(|name| self.lacks(name)).collect();
        if let [first, ..] = missing[..] {
            let message = format!("the module needs {}, which the profile {self} lacks", missing.join(" and "));
            return Err(Diagnostic::new(message).help(format!("if your device has it, add --with {first}")));
        }
        let mut warnings = Vec::new();
        for entry in &reflection.entry_points {
            for (position, (needed, unit)) in demands(entry).into_iter().enumerate() {
                if let Some(most) = self.limit(position).filter(|&most| needed > most) {
                    let message = format!("`{}` needs {needed} {unit}, and the profile {self} has {most}", entry.name);
                    if self.device.as_ref() == Some(&super::named::WEBGPU) {
                        let advice =
                            format!("request more of wgpu, and say so with --with {}={needed}", LIMITS[position]);
                        warnings.push(Diagnostic::of(ErrorKind::Limit, message).help(advice));
                        continue;
                    }
                    let advice = format!("if your device has more, add --with {}={needed}", LIMITS[position]);
                    return Err(Diagnostic::of(ErrorKind::Limit, message).help(advice));
                }
            }
        }
        Ok(warnings)
    }
}

/// What an entry point takes of each of `LIMITS`.
fn demands(entry: &EntryPoint) -> [(u64, &'static str); LIMITS.len()] {
    let invocations = entry.workgroup_size.into_iter().flatten().map(u64::from).fold(1, u64::saturating_mul);
    let buffers = entry.bindings.iter().filter(|binding| binding.descriptor_type == DescriptorType::StorageBuffer);
    [
        (entry.workgroup_bytes.unwrap_or(0), "bytes of workgroup memory"),
        (invocations, "invocations in a workgroup"),
        (buffers.map(|binding| u64::from(binding.count.unwrap_or(1))).sum(), "storage buffers"),
    ]
}

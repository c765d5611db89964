//! The capabilities, extensions and version that a module needs, and whether its target has them.
//!
//! To write an `i64` asks for `Int64`. That is declared if the profile allows it, and otherwise the instruction is
//! refused.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::Operand;
use spirv::Capability::{self, *};
use spv_infer_targets::{Config, Dialect, Profile, Target, Version};

/// What an instruction needs and cannot have.
pub enum Refusal {
    /// Another version of the target may have it.
    NotInTarget(String),
    InNoTarget(String),
    /// The profile lacks the type that this brings.
    NotOnDevice(Capability),
}

/// Extensions that a version of SPIR-V took in.
const PROMOTED: [(&str, Version); 11] = [
    ("SPV_KHR_16bit_storage", (1, 3)),
    ("SPV_KHR_variable_pointers", (1, 3)),
    ("SPV_KHR_shader_draw_parameters", (1, 3)),
    ("SPV_KHR_float_controls", (1, 4)),
    ("SPV_KHR_no_integer_wrap_decoration", (1, 4)),
    ("SPV_KHR_8bit_storage", (1, 5)),
    ("SPV_KHR_physical_storage_buffer", (1, 5)),
    ("SPV_EXT_descriptor_indexing", (1, 5)),
    ("SPV_KHR_non_semantic_info", (1, 6)),
    ("SPV_KHR_integer_dot_product", (1, 6)),
    ("SPV_EXT_demote_to_helper_invocation", (1, 6)),
];

pub struct Requirements {
    target: Target,
    profile: Profile,
    /// Each capability, and whether it is declared rather than implied by another.
    capabilities: BTreeMap<Capability, bool>,
    extensions: BTreeSet<&'static str>,
    pub version: Version,
    pub undeclared: BTreeSet<Capability>,
}

impl Requirements {
    pub fn new(&Config { target, profile, .. }: &Config) -> Self {
        let base: &[Capability] = match profile.dialect() {
            Dialect::Kernel => &[Addresses, Kernel],
            Dialect::Shader => &[Shader],
        };
        let capabilities = base.iter().map(|&capability| (capability, true)).collect();
        let extensions = BTreeSet::new();
        let undeclared = BTreeSet::new();
        let version = profile.environment.lowest_version;
        Self { target, profile, capabilities, extensions, version, undeclared }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains_key(&capability)
    }

    pub fn capability(&mut self, capability: Capability) -> Result<(), Refusal> {
        if self.has(capability) {
            return Ok(());
        }
        let what = format!("the {capability:?} capability");
        if !self.profile.has_type_of(capability) {
            return Err(Refusal::NotOnDevice(capability));
        }
        if !self.profile.allows(capability) {
            return Err(Refusal::NotInTarget(format!("{what}, which {} does not have", self.target)));
        }
        self.extension(&extensions_of(capability))?;
        match capability {
            // OpenCL has samplers only where it has images.
            LiteralSampler => self.capability(ImageBasic)?,
            SubgroupDispatch | NamedBarrier | PipeStorage => self.version((1, 1), &what)?,
            WorkgroupMemoryExplicitLayoutKHR => self.version((1, 4), &what)?,
            _ if (GroupNonUniform..=GroupNonUniformQuad).contains(&capability) => self.version((1, 3), &what)?,
            _ => {}
        }
        self.capabilities.insert(capability, true);
        for implied in Operand::Capability(capability).required_capabilities() {
            self.capabilities.entry(implied).or_insert(false);
        }
        Ok(())
    }

    /// The grammar lists alternatives. One that needs no extension is best.
    pub fn any_capability(&mut self, alternatives: &[Capability]) -> Result<(), Refusal> {
        if alternatives.iter().any(|&capability| self.has(capability)) {
            return Ok(());
        }
        let cost =
            |&capability: &Capability| (!self.profile.is_in_dialect(capability), !extensions_of(capability).is_empty());
        alternatives.iter().copied().min_by_key(cost).map_or(Ok(()), |best| self.capability(best))
    }

    /// One of these extensions, which no single vendor owns.
    pub fn extension(&mut self, alternatives: &[&'static str]) -> Result<(), Refusal> {
        let with_prefix = |prefix| alternatives.iter().find(|name| name.starts_with(prefix));
        match (with_prefix("SPV_KHR_").or(with_prefix("SPV_EXT_")), alternatives) {
            (Some(name), _) => _ = self.extensions.insert(name),
            (None, [name, ..]) => return Err(Refusal::InNoTarget(format!("the vendor extension {name}"))),
            (None, []) => {}
        }
        Ok(())
    }

    /// What an enumerant needs. Its extensions come with its capabilities, if it has any.
    pub fn operand(&mut self, operand: &Operand) -> Result<(), Refusal> {
        match &operand.required_capabilities()[..] {
            [] => self.extension(&operand.required_extensions()),
            alternatives => self.any_capability(alternatives),
        }
    }

    pub fn version(&mut self, version: Version, what: &str) -> Result<(), Refusal> {
        if self.profile.environment.highest_version.is_some_and(|highest| version > highest) {
            let (major, minor) = version;
            return Err(Refusal::NotInTarget(format!(
                "SPIR-V {major}.{minor} for {what}, which {} does not take",
                self.target
            )));
        }
        self.version = self.version.max(version);
        Ok(())
    }

    pub fn declared_capabilities(&self) -> impl Iterator<Item = Capability> {
        self.capabilities.iter().filter(|(_, declared)| **declared).map(|(&capability, _)| capability)
    }

    pub fn declared_extensions(&self) -> impl Iterator<Item = &'static str> {
        let is_core = |name| PROMOTED.iter().any(|&(promoted, since)| promoted == name && self.version >= since);
        self.extensions.iter().copied().filter(move |&name| !is_core(name))
    }
}

/// Whether only one vendor's extension has this enumerant.
pub fn is_vendor_only(operand: &Operand) -> bool {
    let all_vendor = |names: Vec<&str>| {
        !names.is_empty() && !names.iter().any(|name| name.starts_with("SPV_KHR_") || name.starts_with("SPV_EXT_"))
    };
    match &operand.required_capabilities()[..] {
        [] => all_vendor(operand.required_extensions()),
        alternatives => alternatives.iter().all(|&capability| all_vendor(extensions_of(capability))),
    }
}

fn extensions_of(capability: Capability) -> Vec<&'static str> {
    // The grammar also names an extension that brings this core capability to shaders.
    if capability == Groups { Vec::new() } else { Operand::Capability(capability).required_extensions() }
}

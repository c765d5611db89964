//! The capabilities, extensions and version that a module needs, and whether its target has them.
//!
//! To write an `i64` asks for `Int64`. That is declared if the profile allows it, and otherwise the instruction is
//! refused.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::Operand;
use spirv::Capability::{self, *};
use spv_infer_targets::extensions::{of_capability, promoted_in};
use spv_infer_targets::{Config, Dialect, Profile, Target, Version};

/// What an instruction needs and cannot have.
pub enum Refusal {
    /// Another version of the target may have it.
    NotInTarget(String),
    InNoTarget(String),
    /// The profile lacks the type that this brings.
    NotOnDevice(Capability),
    Extension(&'static str),
    /// A later SPIR-V than the driver takes.
    Version(Version, String),
}

pub struct Requirements {
    target: Target,
    profile: Profile,
    /// Each capability, and whether it is declared rather than implied by another.
    capabilities: BTreeMap<Capability, bool>,
    extensions: BTreeSet<&'static str>,
    pub version: Version,
    pub undeclared: BTreeSet<Capability>,
    /// The numbers of the declared capabilities that the grammar lacks.
    pub unlisted: BTreeSet<u32>,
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
        Self { target, profile, capabilities, extensions, version, undeclared, unlisted: BTreeSet::new() }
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
        self.extension(&of_capability(capability))?;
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
        let cost = |&capability: &Capability| {
            let extensions = of_capability(capability);
            (!self.profile.is_in_dialect(capability), !self.allows_one_of(&extensions), !extensions.is_empty())
        };
        alternatives.iter().copied().min_by_key(cost).map_or(Ok(()), |best| self.capability(best))
    }

    /// One of these extensions, or else the version that took one in.
    pub fn extension(&mut self, alternatives: &[&'static str]) -> Result<(), Refusal> {
        let Some(&first) = alternatives.first() else { return Ok(()) };
        if let Some(name) = self.profile.environment.extensions.choose(alternatives) {
            self.extensions.insert(name);
            return Ok(());
        }
        let since = self.promotion_in_reach(alternatives).ok_or(Refusal::Extension(first))?;
        self.version = self.version.max(since);
        Ok(())
    }

    fn promotion_in_reach(&self, extensions: &[&str]) -> Option<Version> {
        extensions.iter().find_map(|name| promoted_in(name)).filter(|&since| self.allows_version(since))
    }

    fn allows_version(&self, version: Version) -> bool {
        self.profile.environment.highest_version.is_none_or(|highest| version <= highest)
    }

    fn allows_one_of(&self, extensions: &[&'static str]) -> bool {
        extensions.is_empty()
            || self.profile.environment.extensions.choose(extensions).is_some()
            || self.promotion_in_reach(extensions).is_some()
    }

    /// Whether only extensions that the driver does not allow have this enumerant.
    pub fn is_out_of_reach(&self, operand: &Operand) -> bool {
        match &operand.required_capabilities()[..] {
            [] => !self.allows_one_of(&operand.required_extensions()),
            alternatives => !alternatives.iter().any(|&capability| self.allows_one_of(&of_capability(capability))),
        }
    }

    /// What an enumerant needs. Its extensions come with its capabilities, if it has any.
    pub fn operand(&mut self, operand: &Operand) -> Result<(), Refusal> {
        match &operand.required_capabilities()[..] {
            [] => self.extension(&operand.required_extensions()),
            alternatives => self.any_capability(alternatives),
        }
    }

    pub fn version(&mut self, version: Version, what: &str) -> Result<(), Refusal> {
        if !self.allows_version(version) {
            return Err(Refusal::Version(version, what.into()));
        }
        self.version = self.version.max(version);
        Ok(())
    }

    pub fn declared_capabilities(&self) -> impl Iterator<Item = u32> {
        let declared = self.capabilities.iter().filter(|(_, declared)| **declared);
        declared.map(|(&capability, _)| capability as u32).chain(self.unlisted.iter().copied())
    }

    pub fn declared_extensions(&self) -> impl Iterator<Item = &'static str> {
        self.extensions.iter().copied().filter(|name| promoted_in(name).is_none_or(|since| self.version < since))
    }
}

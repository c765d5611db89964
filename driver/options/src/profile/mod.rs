//! The devices that output can be made to suit.

mod language;
mod named;
mod suit;
mod vulkaninfo;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

#[doc(hidden)]
pub use language::Language;
#[doc(hidden)]
pub use named::{DeviceFacts, LIMITS, OF_WEBGPU, PROGRAM_VARIABLES, feature_names};
use spv_infer_ir::Diagnostic;

use crate::names::{by_name, invalid_option};
use crate::{Error, Feature, Host};

/// A device that the output must suit. What it lacks is emulated or refused, and what it has is used
/// where that is faster.
///
/// ```
/// # use spv_infer_options as spv_infer;
/// use spv_infer::Profile;
///
/// let old_gpu = Profile::DESKTOP.without("shaderInt8")?.with("maxComputeSharedMemorySize=16384")?;
/// assert_eq!("android".parse::<Profile>()?, Profile::ANDROID);
/// # Ok::<(), spv_infer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    name: Cow<'static, str>,
    /// The host that comes with the device, if any does.
    host: Option<Host>,
    /// Without one, the device is taken to have whatever the source needs.
    device: Option<DeviceFacts>,
    /// Each feature that was added or taken away, and each limit that was set.
    features: Vec<(&'static str, bool)>,
    limits: Vec<(&'static str, u64)>,
    #[doc(hidden)]
    pub language: Language,
}

/// What a profile says of one feature.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Support {
    Present,
    Absent,
    /// The output may need it if the source does, and does not reach for it.
    Unknown,
}

impl Profile {
    /// `any`: a device that has whatever the source needs. It is the same as no profile.
    pub const ANY: Self = Self::named("any", None);
    /// `desktop`: a discrete GPU from AMD or NVIDIA, with Vulkan 1.3.
    pub const DESKTOP: Self = Self::named("desktop", Some(named::DESKTOP));
    /// `android`: Android's baseline profile of 2022.
    pub const ANDROID: Self = Self::named("android", Some(named::ANDROID));
    /// `moltenvk`: Apple's GPUs, through MoltenVK.
    pub const MOLTENVK: Self = Self::named("moltenvk", Some(named::MOLTENVK));
    /// `clvk`: any device, with [`Host::Clvk`].
    pub const CLVK: Self = Self {
        name: Cow::Borrowed("clvk"),
        host: Some(Host::Clvk),
        device: None,
        features: Vec::new(),
        limits: Vec::new(),
        language: Language::UNKNOWN,
    };

    /// What `Target::WEBGPU` has by default.
    #[doc(hidden)]
    pub const WEBGPU: Self = Self::named("webgpu", Some(named::WEBGPU));

    const fn named(name: &'static str, device: Option<DeviceFacts>) -> Self {
        let name = Cow::Borrowed(name);
        Self { name, host: None, device, features: Vec::new(), limits: Vec::new(), language: Language::UNKNOWN }
    }

    #[doc(hidden)]
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::ANY, Self::DESKTOP, Self::ANDROID, Self::MOLTENVK, Self::CLVK].into_iter()
    }

    #[doc(hidden)]
    pub fn of_device(name: &str, device: DeviceFacts) -> Self {
        Self { name: name.to_owned().into(), device: Some(device), ..Self::ANY }
    }

    /// Adds a feature, by its name in Vulkan or as a [`Feature`], or sets a limit, as `NAME=NUMBER`.
    ///
    /// An extension of SPIR-V, such as `SPV_EXT_optnone`, is a feature too, and `spirvVersion=1.2` is a limit.
    pub fn with(mut self, feature: &str) -> Result<Self, Error> {
        let Some((limit, number)) = feature.split_once('=') else { return self.changed(feature, true) };
        if limit == language::VERSION {
            return self.language.set_version(number).map(|()| self).map_err(Error);
        }
        let limit = by_name(|| LIMITS.into_iter(), "limit", limit)?;
        let most = number.parse().map_err(|_| Error(invalid_option(format!("`{number}` is not a whole number"))))?;
        if let Some((_, other)) = self.limits.iter().find(|&&(name, other)| name == limit && other != most) {
            return Err(Error(invalid_option(format!("{limit} is set to both {other} and {most}"))));
        }
        self.limits.push((limit, most));
        Ok(self)
    }

    /// Takes a feature away. It is an error to take away one that has been added.
    pub fn without(self, feature: &str) -> Result<Self, Error> {
        self.changed(feature, false)
    }

    fn changed(mut self, feature: &str, is_present: bool) -> Result<Self, Error> {
        if feature.starts_with("SPV_") {
            return self.language.set_extension(feature, is_present).map(|()| self).map_err(Error);
        }
        let name = feature.parse().map_or(feature, |feature: Feature| feature.ability());
        let name = by_name(|| feature_names().chain([PROGRAM_VARIABLES]), "device feature", name)?;
        if self.features.contains(&(name, !is_present)) {
            return Err(Error(invalid_option(format!(
                "the device is said both to have {} and to lack it",
                spelled(name)
            ))));
        }
        self.features.push((name, is_present));
        Ok(self)
    }

    /// Checks that no feature was added without one that it builds on.
    #[doc(hidden)]
    pub fn check_consistency(&self) -> Result<(), Diagnostic> {
        let contradicts = |&(feature, basis): &(&'static str, &'static str)| {
            self.is_asked_for(feature) && self.features.contains(&(basis, false))
        };
        match named::FOUNDATIONS.into_iter().find(contradicts) {
            Some((feature, basis)) => {
                Err(invalid_option(format!("a device that has {} has {} too", spelled(feature), spelled(basis))))
            }
            None => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn host(&self) -> Option<Host> {
        self.host
    }

    /// Whether it only adjusts a device, and names none.
    #[doc(hidden)]
    pub fn is_adjustment(&self) -> bool {
        self.device.is_none() && self.host.is_none()
    }

    /// Whether it speaks only of SPIR-V itself, and so of no one API.
    #[doc(hidden)]
    pub fn suits_any_api(&self) -> bool {
        let says_no_more = self.is_adjustment() && self.features.is_empty() && self.limits.is_empty();
        says_no_more && self.language != Language::UNKNOWN
    }

    /// Whether the user added it. A feature that only changes how pointers are written is not used otherwise.
    #[doc(hidden)]
    pub fn is_asked_for(&self, feature: &str) -> bool {
        self.features.iter().any(|&(name, is_present)| is_present && name == feature)
    }

    /// Its adjustments, made to another profile.
    #[doc(hidden)]
    pub fn on_top_of(self, base: Self) -> Self {
        Self { features: self.features, limits: self.limits, language: self.language, ..base }
    }

    fn support(&self, feature: &str) -> Support {
        let changed = self.features.iter().rfind(|(name, _)| *name == feature).map(|&(_, is_present)| is_present);
        let listed = || Some(self.device.as_ref()?.features.split_whitespace().any(|name| name == feature));
        match changed.or_else(listed) {
            Some(true) => Support::Present,
            Some(false) => Support::Absent,
            None => Support::Unknown,
        }
    }

    fn limit(&self, position: usize) -> Option<u64> {
        let changed = self.limits.iter().rfind(|(name, _)| *name == LIMITS[position]).map(|&(_, most)| most);
        changed.or(self.device.as_ref().map(|device| device.limits[position]))
    }
}

/// A feature as messages name it.
fn spelled(ability: &str) -> String {
    Feature::all().find(|feature| feature.ability() == ability).map_or(ability.into(), |feature| feature.to_string())
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::all, "profile", name)
    }
}

//! The devices and runtimes that output can be made to suit.

mod named;
mod suit;
mod vulkaninfo;

use std::borrow::Cow;
use std::{fmt, str::FromStr};

use spv_infer_core::{Diagnostic, ErrorKind};

use crate::Error;
use crate::options::by_name;
pub(crate) use named::{FEATURES, LIMITS};

/// A Vulkan device or runtime that the output must suit. What it lacks is emulated or refused, and what it has is used
/// where that is faster.
///
/// ```
/// use spv_infer::Profile;
///
/// let old_gpu = Profile::DESKTOP.without("shaderInt8")?.with("maxComputeSharedMemorySize=16384")?;
/// assert_eq!("android".parse::<Profile>()?, Profile::ANDROID);
/// # Ok::<(), spv_infer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    name: Cow<'static, str>,
    is_clvk: bool,
    /// Without one, the device is taken to have whatever the source needs.
    device: Option<Device>,
    /// Each feature that was added or taken away, and each limit that was set. The last word on one holds.
    features: Vec<(&'static str, bool)>,
    limits: Vec<(&'static str, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Device {
    /// The minor version of its Vulkan.
    pub version: u8,
    /// Those of `FEATURES` that it has, with spaces between them.
    pub features: Cow<'static, str>,
    /// In the order of `LIMITS`.
    pub limits: [u64; LIMITS.len()],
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
    /// `clvk`: the runtime that runs OpenCL programs on Vulkan.
    pub const CLVK: Self =
        Self { name: Cow::Borrowed("clvk"), is_clvk: true, device: None, features: Vec::new(), limits: Vec::new() };

    /// What `Target::WEBGPU` has by default.
    pub(crate) const WEBGPU: Self = Self::named("webgpu", Some(named::WEBGPU));

    const fn named(name: &'static str, device: Option<Device>) -> Self {
        Self { name: Cow::Borrowed(name), is_clvk: false, device, features: Vec::new(), limits: Vec::new() }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [Self::ANY, Self::DESKTOP, Self::ANDROID, Self::MOLTENVK, Self::CLVK].into_iter()
    }

    pub(crate) fn of_device(name: &str, device: Device) -> Self {
        Self { name: name.to_owned().into(), device: Some(device), ..Self::ANY }
    }

    /// The device that `vulkaninfo --json` describes.
    pub fn from_vulkaninfo(json: &[u8]) -> Result<Self, Error> {
        vulkaninfo::read(json).map_err(|problem| {
            let message = format!("this is not a device's description: {problem}");
            Error(Diagnostic::of(ErrorKind::InvalidOption, message).help("write one with `vulkaninfo --json -o FILE`"))
        })
    }

    /// Adds a feature, by its name in Vulkan, or sets a limit, as `NAME=NUMBER`.
    pub fn with(mut self, feature: &str) -> Result<Self, Error> {
        let Some((limit, number)) = feature.split_once('=') else { return self.changed(feature, true) };
        let problem = || Error(Diagnostic::of(ErrorKind::InvalidOption, format!("`{number}` is not a whole number")));
        self.limits.push((by_name(|| LIMITS.into_iter(), "limit", limit)?, number.parse().map_err(|_| problem())?));
        Ok(self)
    }

    /// Takes a feature away.
    pub fn without(self, feature: &str) -> Result<Self, Error> {
        self.changed(feature, false)
    }

    fn changed(mut self, feature: &str, is_present: bool) -> Result<Self, Error> {
        self.features.push((by_name(|| FEATURES.split_whitespace(), "device feature", feature)?, is_present));
        Ok(self)
    }

    /// Whether it only adjusts a device, and names none.
    pub(crate) fn is_adjustment(&self) -> bool {
        self.device.is_none() && !self.is_clvk
    }

    /// Its adjustments, made to another profile.
    pub(crate) fn on_top_of(self, base: Self) -> Self {
        Self { features: self.features, limits: self.limits, ..base }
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

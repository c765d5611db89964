//! The options that every program takes.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::usage;
use crate::{Abi, Error, Feature, Host, Options, Profile, Target};
use spv_infer_options::names::invalid_option;

/// The options that every program takes.
#[derive(clap::Args)]
pub struct Common {
    /// The API to compile for [default: from the module's triple]
    #[arg(short, long, value_parser = one_of(Target::all()))]
    target: Option<Target>,

    /// Make this function a kernel, and drop what no such function reaches (repeatable)
    #[arg(long = "entry", value_name = "NAME")]
    entries: Vec<String>,

    #[command(flatten)]
    device: DeviceOptions,

    #[command(flatten)]
    host: HostOptions,
}

#[derive(clap::Args)]
struct DeviceOptions {
    /// The Vulkan device to suit: desktop, android, moltenvk, clvk, or a .json file from `vulkaninfo --json`
    #[arg(long, value_parser = read_profile, help_heading = "Device")]
    profile: Option<Profile>,

    /// Have the output use this ability of the device (repeatable)
    #[arg(long = "feature", value_name = "FEATURE", value_parser = one_of(Feature::all()), help_heading = "Device")]
    features: Vec<Feature>,

    /// Add a feature of Vulkan or an extension of SPIR-V by name, or set a limit as in spirvVersion=1.2 (repeatable)
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', help_heading = "Device")]
    with: Vec<String>,

    /// Take a feature from the device (repeatable)
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', help_heading = "Device")]
    without: Vec<String>,
}

#[derive(clap::Args)]
struct HostOptions {
    /// The program that launches the kernels [default: standard, which gives what the module asks for]
    #[arg(long, value_parser = one_of(Host::all()), help_heading = "Host")]
    host: Option<Host>,

    /// A part of the ABI that the host wants, though no result may depend on it; `full` is all (repeatable)
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = abi_names(), help_heading = "Host")]
    abi: Vec<String>,
}

fn one_of<T>(all: impl Iterator<Item = T>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = Error> + ToString + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.map(|value| value.to_string())).try_map(|name| name.parse())
}

fn read_profile(name: &str) -> Result<Profile, String> {
    if !name.ends_with(".json") {
        return name.parse().map_err(|error| format!("{error}, or give a .json file"));
    }
    let json = std::fs::read(name).map_err(|error| format!("cannot read it: {error}"))?;
    Profile::from_vulkaninfo(&json).map_err(|error| error.to_string())
}

fn abi_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Abi::ALL.iter().map(Abi::to_string).chain(["full".into()]))
}

impl Common {
    /// Ends the program with status 2 if they are wrong whatever the input is.
    pub fn options(self) -> Options {
        self.checked_options().unwrap_or_else(|error| usage(error).exit())
    }

    pub fn checked_options(self) -> Result<Options, Error> {
        let Self { target, entries, device, host } = self;
        let DeviceOptions { mut profile, features, with, without } = device;
        if !with.is_empty() || !without.is_empty() {
            let added = with.iter().try_fold(profile.unwrap_or(Profile::ANY), |profile, name| profile.with(name))?;
            profile = Some(without.iter().try_fold(added, |profile, name| profile.without(name))?);
        }
        let is_named = |part: &Abi| host.abi.iter().any(|name| name == "full" || *name == part.to_string());
        let abi = Abi::ALL.iter().copied().filter(is_named).collect();
        if host.host == Some(Host::Standard) && profile.as_ref().and_then(Profile::host).is_some() {
            let message = "the profile names its own host, which is not standard";
            return Err(Error(invalid_option(message)));
        }
        let host = host.host.unwrap_or_default();
        let mut options = Options::default();
        options.target = target;
        options.entries = entries;
        options.profile = profile;
        options.features = features;
        options.host = host;
        options.abi = abi;
        options.device().map_err(Error)?;
        options.host().map_err(Error)?;
        Ok(options)
    }
}

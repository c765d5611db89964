//! What to compile, and for what.

use std::fmt;
use std::str::FromStr;

use spv_infer_abi::Abi;
use spv_infer_ir::{Diagnostic, Remedy, limits};
use spv_infer_targets::{Api, Config, Contraction, Reserves};

use crate::feature::Feature;
use crate::names::{by_name, invalid_option};
use crate::{Error, Host, Profile};

/// An API, with or without a version. Parse one from text such as `opencl1.2` or `vulkan1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(#[doc(hidden)] pub spv_infer_targets::Target);

impl Target {
    /// OpenCL, at the lowest SPIR-V version that holds the module.
    pub const OPENCL: Self = Self(spv_infer_targets::Target { api: Api::OpenCl, version: None });
    /// Vulkan, at the lowest SPIR-V version that holds the module.
    pub const VULKAN: Self = Self(spv_infer_targets::Target { api: Api::Vulkan, version: None });
    /// WebGPU, as wgpu loads SPIR-V. The module is valid for Vulkan too.
    pub const WEBGPU: Self = Self(spv_infer_targets::Target { api: Api::WebGpu, version: None });

    #[doc(hidden)]
    pub fn all() -> impl Iterator<Item = Self> {
        spv_infer_targets::Target::all().map(Self)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::all, "target", name)
    }
}

/// Start from `Options::default()` and set the fields that you need.
///
/// Two things say where a module will run. The device is a `profile`, with any `features` added. The `host` launches the
/// kernels, with any parts of the `abi` added. Options that contradict each other are an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The default is Vulkan if the module's triple names it, and otherwise OpenCL.
    pub target: Option<Target>,
    /// The functions to make kernels of. With none, the module's own kernels and shaders are the entry points.
    pub entries: Vec<String>,
    /// The device to suit. It makes the default target Vulkan, unless it gives only SPIR-V's version and extensions.
    pub profile: Option<Profile>,
    /// Abilities that the device has, and that the output is to use. All but `SubgroupsOf32` are Vulkan's.
    pub features: Vec<Feature>,
    /// The program that launches the kernels.
    pub host: Host,
    /// Parts of the ABI that the host wants, even where no result depends on them.
    pub abi: Vec<Abi>,
    /// On Vulkan, takes the device's own division, square root, rounding, sign operations and conversions of halves. They are
    /// faster than the exact code that otherwise stands in for them, and may be a few units in the last place off, or
    /// flush subnormal numbers.
    pub device_floats: bool,
    /// Compiles floats as GLSL's are, with the device's own functions and division. Arithmetic may be fused and regrouped,
    /// and may assume that no number is a NaN or an infinity.
    pub fast_math: bool,
    /// The size of workgroup that each kernel requires, unless its source says. On WebGPU, where a launch cannot choose
    /// one, the default is a single invocation.
    pub workgroup_size: Option<[u32; 3]>,
    /// For WebGPU only, the bytes of each `local` argument and of CUDA's dynamic shared memory.
    pub local_bytes: Option<u32>,
    /// The most calls of one recursion that may be under way at once. One more is a panic. By default a recursion gets
    /// as many frames as fit in 32 KiB, and from 64 to 1,024.
    pub recursion_depth: Option<u32>,
    /// On Vulkan, keeps all of a recursion's frames in private memory. By default only 3 KiB are, and the rest are in a buffer.
    pub private_frames: bool,
    /// The bytes that a function has for its allocas of run-time size. The default is 8 KiB, and to need more is a panic.
    pub alloca_size: Option<u32>,
    /// The bytes of the heap that all invocations share, in a module that allocates. The default is 96 KiB.
    pub heap_size: Option<u32>,
    /// Turns each call to an undefined function, each throw and each instruction that a device lacks into a panic, with
    /// a warning. They are otherwise refused, even on a path that never runs.
    pub panic_on_unsupported: bool,
    /// Makes each access outside a buffer a panic. A kernel then takes its buffers' sizes, as its reflection says.
    pub check_bounds: bool,
    /// Leaves out the passes that only improve the output, as `-O0` does. Every kernel computes the same.
    pub unoptimised: bool,
    /// Emits what the IR's debug info says of the source: its lines, its names, and any text that is embedded.
    pub line_info: bool,
    /// With `line_info`, also reads the text from each file that the debug info names, if that still has its checksum.
    pub reads_sources: bool,
    /// Checks the compiler's own IR after each pass. This is slow, and is for finding the compiler's bugs.
    pub verify: bool,
    #[doc(hidden)]
    pub peer: PeerOptions,
}

/// What only a command line can ask.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct PeerOptions {
    /// Replaces that of each input.
    pub triple: Option<String>,
    /// Whether to refuse a module whose triple is for another machine.
    pub needs_spirv_triple: bool,
    /// Whether `line_info` holds of just those modules that have debug info.
    pub follows_debug_info: bool,
    /// An unknown intrinsic whose name starts with one of these is imported.
    pub imported_intrinsics: Vec<String>,
    /// Whether only the kernels matter, as they do to `spv-run`.
    pub drops_exports: bool,
    pub contraction: Contraction,
    pub splits_fmuladd: bool,
}

impl Options {
    /// Whether it says more than which kernel is meant, and on which API.
    #[doc(hidden)]
    pub fn changes_module(&self) -> bool {
        *self != Self { target: self.target, entries: self.entries.clone(), ..Self::default() }
    }

    fn target_for(&self, triple: &str) -> spv_infer_targets::Target {
        let names_vulkan_device = self.profile.as_ref().is_some_and(|profile| !profile.suits_any_api());
        let is_vulkan = names_vulkan_device || self.host == Host::Clvk || spv_infer_ir::is_vulkan_triple(triple);
        self.target.unwrap_or(if is_vulkan { Target::VULKAN } else { Target::OPENCL }).0
    }

    fn reserves(&self, usual: Reserves) -> Result<Reserves, Diagnostic> {
        let ranges = [
            (self.recursion_depth, limits::STACK_BYTES, "recursion depth"),
            (self.alloca_size, limits::STACK_BYTES, "alloca size"),
            (self.local_bytes, limits::STACK_BYTES, "size of local memory"),
            (self.heap_size, limits::HEAP_BYTES, "heap size"),
        ];
        for (value, most, what) in ranges {
            if value.is_some_and(|value| !(1..=most).contains(&value.into())) {
                return Err(invalid_option(format!("the {what} must be from 1 to {most}")));
            }
        }
        Ok(Reserves {
            recursion_depth: self.recursion_depth,
            has_private_frames: self.private_frames,
            alloca_bytes: self.alloca_size.unwrap_or(usual.alloca_bytes),
            heap_bytes: self.heap_size.unwrap_or(usual.heap_bytes),
        })
    }

    /// All that the options say of the device. WebGPU is one itself, which `profile` can only adjust.
    #[doc(hidden)]
    pub fn device(&self) -> Result<Profile, Diagnostic> {
        let mut device = self.profile.clone().unwrap_or(Profile::ANY);
        for feature in &self.features {
            device = device.with(feature.ability()).map_err(|error| error.0)?;
        }
        if self.target == Some(Target::WEBGPU) && device.is_adjustment() {
            device = device.on_top_of(Profile::WEBGPU);
        }
        device.check_consistency()?;
        Ok(device)
    }

    #[doc(hidden)]
    pub fn host(&self) -> Result<Host, Diagnostic> {
        match (self.profile.as_ref().and_then(Profile::host), self.host) {
            (None, host) | (Some(host), Host::Standard) => Ok(host),
            (Some(implied), host) if implied == host => Ok(host),
            (Some(implied), host) => {
                let message = format!("the profile {implied} names its host, which is not {host}");
                Err(invalid_option(message))
            }
        }
    }

    #[doc(hidden)]
    pub fn config(&self, triple: &str) -> Result<Config, Diagnostic> {
        let target = self.target_for(triple);
        if self.local_bytes.is_some() && target.api != Api::WebGpu {
            let message = format!("--local-bytes is WebGPU's, and on {target} the launch gives that size");
            return Err(invalid_option(message));
        }
        if self.device_floats && target.api == Api::OpenCl {
            let refusal = invalid_option("--device-floats is Vulkan's, and the target is OpenCL");
            return Err(refusal.help("leave it out: on OpenCL the arithmetic is always the device's own"));
        }
        if self.workgroup_size.is_some_and(|size| size.contains(&0)) {
            return Err(invalid_option("a size of workgroup cannot be 0"));
        }
        if self.peer.needs_spirv_triple && !spv_infer_ir::is_spirv_triple(triple) {
            let refusal = invalid_option(format!("the triple is `{triple}`, and this llc has only SPIR-V's targets"));
            return Err(refusal.help("add -mtriple=spirv64"));
        }
        let Config { mut profile, reserves, .. } = Config::new(target);
        // The triple says nothing of a device for another API, and gives way to a version that the user names.
        let is_own_api = spv_infer_ir::is_vulkan_triple(triple) == (target.api == Api::Vulkan);
        let names_version = target.version.is_some() || self.device()?.language.version.is_some();
        if let Some(minor) = spv_infer_ir::spirv_minor_version(triple)
            && is_own_api
            && !names_version
        {
            profile.limit_version((1, minor));
        }
        profile.floats.contraction = self.peer.contraction;
        profile.floats.splits_fmuladd = self.peer.splits_fmuladd;
        self.host()?.apply(&self.abi, target.api, &mut profile)?;
        self.device()?.apply(target, &mut profile)?;
        profile.host.workgroup_size = self.workgroup_size;
        profile.host.local_bytes = self.local_bytes;
        profile.floats.has_exact_remainder |= self.fast_math && target.api != Api::OpenCl;
        profile.floats.has_exact_division |= self.device_floats;
        profile.floats.keeps_bits |= self.device_floats;
        profile.floats.rounds_halves |= self.device_floats;
        profile.floats.rounds_to_nearest |= self.device_floats;
        profile.floats.keeps_special_values |= self.device_floats;
        Ok(Config {
            target,
            profile,
            reserves: self.reserves(reserves)?,
            checks_bounds: self.check_bounds,
            optimises: !self.unoptimised,
            panics_on_unsupported: self.panic_on_unsupported,
            line_info: self.line_info,
            verify: self.verify,
        })
    }

    /// The ways to ask more of the host that may lift a refusal, with the one that asks least first.
    #[doc(hidden)]
    pub fn with_remedy(&self, remedy: Remedy) -> Vec<Self> {
        if !matches!(self.host(), Ok(Host::Standard)) {
            return Vec::new();
        }
        let with = |part: Abi| {
            (!self.abi.contains(&part)).then(|| Self { abi: [&self.abi[..], &[part]].concat(), ..self.clone() })
        };
        match remedy {
            Remedy::BindVariables => Vec::from_iter(with(Abi::Variables)),
            Remedy::FewerBuffers => {
                Vec::from_iter((!self.private_frames).then(|| Self { private_frames: true, ..self.clone() }))
            }
            Remedy::PassPointers => {
                let feature = Feature::PhysicalStorageBuffer;
                let is_unused =
                    |device: Profile| device.has(feature.ability()) && !device.is_asked_for(feature.ability());
                let with_addresses = self.device().is_ok_and(is_unused).then(|| {
                    let features = [&self.features[..], &[feature]].concat();
                    Self { features, ..self.clone() }
                });
                with(Abi::StructBuffers).into_iter().chain(with_addresses).collect()
            }
        }
    }
}

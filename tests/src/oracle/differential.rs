//! Runs a program on the host, on PoCL and on lavapipe, and compares what they write.

use std::fmt;

use anyhow::{Context, Error, Result, anyhow};
use arbitrary::Unstructured;
use spv_infer::{Compiled, ErrorKind, Feature, Options, Profile};

use super::{both_targets, compile, describe};
use crate::device::{Device, Launch, Session};
use crate::generate::{self, host};
use crate::tools;
use crate::validate::validate;

/// How a program is prepared and compiled.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// LLVM's optimisation level, which gives the compiler shapes that the generator does not make.
    level: u8,
    features: u8,
    is_flat: bool,
    /// Whether it is compiled with `-O0`.
    unoptimised: bool,
    pub profile: Hardware,
}

/// The Vulkan device that a program is compiled for.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Hardware {
    /// No profile
    Any,
    /// Only 32-bit integers, no halves, and the standard layout
    Words,
    /// Every feature that lavapipe has, and that changes the output
    Everything,
    /// The target `webgpu`, through wgpu
    Webgpu,
}

impl Hardware {
    pub fn device(self) -> Device {
        if let Self::Webgpu = self { Device::WebGpu } else { Device::Vulkan }
    }

    fn apply(self, options: &mut Options) {
        options.profile = match self {
            Self::Any => return,
            Self::Words => {
                options.features.retain(|&feature| feature != Feature::PhysicalStorageBuffer);
                let missing = ["shaderInt8", "shaderInt16", "shaderInt64", "shaderFloat16", "scalarBlockLayout"];
                missing.into_iter().try_fold(Profile::ANY, Profile::without)
            }
            Self::Webgpu => {
                options.target = Some(spv_infer::Target::WEBGPU);
                options.features = Vec::new();
                Profile::ANY.with("shaderFloat64")
            }
            Self::Everything => {
                let more = ["shaderUntypedPointers", "storagePushConstant8", "storagePushConstant16"];
                more.into_iter().try_fold(Profile::DESKTOP, Profile::with)
            }
        }
        .map(Some)
        .expect("the features exist");
    }
}

impl Variant {
    pub fn of_seed(seed: u64) -> Self {
        let profile = match seed % 7 {
            3 => Hardware::Words,
            6 => Hardware::Everything,
            _ => Hardware::Any,
        };
        let level = [0, 2, 0, 1, 3][(seed % 5) as usize];
        // The moduli have no common factor, so that every combination occurs.
        Self { level, features: seed as u8, is_flat: seed % 3 == 2, unoptimised: seed % 11 < 4, profile }
    }
}

/// The step at which a program failed. Each error of [`differential`] has one, which `downcast_ref` finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// LLVM's own tools could not run or optimise it, or the reference finds no defined result.
    Host,
    Refused(ErrorKind),
    Invalid(Device),
    Crashed(Device),
    WrongResult(Device),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

fn on_host(message: String) -> Error {
    Error::msg(message).context(Failure::Host)
}

pub(super) fn compile_for(device: Device, text: &str, options: &Options) -> Result<Compiled> {
    let compiled = compile(text, options).map_err(|error| {
        let failure = Failure::Refused(error.kind());
        Error::new(error).context(failure)
    })?;
    validate(&compiled, options).context(Failure::Invalid(device))?;
    Ok(compiled)
}

/// What became of a program that passed.
#[derive(Default)]
pub struct Passed {
    /// How many devices ran it.
    pub runs: usize,
    /// The tool that got it wrong, by the word of LLVM's own optimiser.
    pub overruled: Option<&'static str>,
}

/// The program that `bytes` give writes the same words on each of `devices` as on the host. With no device, it
/// only compiles to valid modules.
pub fn differential(bytes: &[u8], variant: Variant, devices: &mut [Session]) -> Result<Passed> {
    let generate = if variant.is_flat { generate::program_with_heap } else { generate::program };
    let source = generate(&mut Unstructured::new(bytes));
    let mut passed = Passed::default();
    let mut expected = match if devices.is_empty() { Ok(Vec::new()) } else { host::run(&source) } {
        // The host's code generator lacks a few operations on wide integers.
        Err(_) if host::cannot_compile(&source) => return Ok(passed),
        outcome => outcome.map_err(on_host)?,
    };
    let source = if variant.is_flat { generate::with_flat_pointers(&source) } else { source };
    let text = if variant.level > 0 { host::optimise(&source, variant.level).map_err(on_host)? } else { source };
    let only_validates = devices.is_empty();
    let [opencl, mut vulkan] = both_targets(variant.features);
    variant.profile.apply(&mut vulkan);
    for (device, mut options) in [(Device::OpenCl, opencl), (variant.profile.device(), vulkan)] {
        options.unoptimised = variant.unoptimised;
        if device != Device::OpenCl
            && matches!(variant.profile, Hardware::Words | Hardware::Webgpu)
            && has_long_atomics(&text)
        {
            continue;
        }
        if device == Device::WebGpu && has_atomics_beyond_webgpu(&text, &options) {
            continue;
        }
        let mut check = || {
            let Some(session) = devices.iter_mut().find(|session| session.device == device) else {
                return if only_validates { compile_for(device, &text, &options).map(drop) } else { Ok(()) };
            };
            let compiled = compile_for(device, &text, &options)?;
            if device == Device::OpenCl && crashes_pocl(&text) || crashes_lavapipe(compiled.words()) {
                return Ok(());
            }
            let read_back = || tools::read_back(compiled.words()).map(|module| generate::define_built_ins(&module));
            let found = match session.execute(compiled.words(), Launch::new("test", Launch::default_arguments())) {
                // PoCL's own compiler crashes on a few graphs, so the host runs what PoCL would have read.
                Err(crash) if device == Device::OpenCl => {
                    let rerun = read_back().and_then(|module| host::run(&module).map_err(Error::msg));
                    rerun.context(crash).context(Failure::Crashed(device))?
                }
                outcome => {
                    passed.runs += 1;
                    outcome.context(Failure::Crashed(device))?.words(0)
                }
            };
            // Only the first to run may overrule the host, so that the devices still agree with each other.
            if found != expected && passed.runs <= 1 && host::fold(&text).is_ok_and(|folded| folded == found) {
                expected = found.clone();
                passed.overruled = Some("lli");
            }
            // Both runs must agree, because only an optimiser shows up undefined behaviour in our module.
            let is_right =
                |module: String| [host::run, host::fold].iter().all(|run| run(&module).as_ref() == Ok(&expected));
            if found != expected && device == Device::OpenCl && read_back().is_ok_and(is_right) {
                passed.runs -= 1;
                passed.overruled = Some("PoCL");
                return Ok(());
            }
            let Some(word) = found.iter().zip(&expected).position(|(found, expected)| found != expected) else {
                return Ok(());
            };
            Err(anyhow!("from word {word}: {found:?}, not {expected:?}").context(Failure::WrongResult(device)))
        };
        check().with_context(|| describe(&options, &text))?;
    }
    Ok(passed)
}

fn has_atomics_beyond_webgpu(text: &str, options: &Options) -> bool {
    let is_for_atomics =
        |message: String| ["only relaxed atomics", "compare-and-exchange"].iter().any(|it| message.contains(it));
    ["atomic", "cmpxchg"].iter().any(|word| text.contains(word))
        && compile(text, options).is_err_and(|refusal| is_for_atomics(refusal.to_string()))
}

/// No device can make one of these from words.
fn has_long_atomics(text: &str) -> bool {
    let is_atomic = |line: &&str| ["atomicrmw ", "cmpxchg ", " atomic "].iter().any(|word| line.contains(word));
    text.lines().filter(is_atomic).any(|line| [" i64", " double", "atomic ptr"].iter().any(|ty| line.contains(ty)))
}

/// PoCL moves variables in global memory to a buffer, and crashes if an initialiser has the address of one.
fn crashes_pocl(text: &str) -> bool {
    let globals = || text.lines().filter(|line| line.starts_with('@')).filter_map(|line| line.split_once(" = "));
    globals().any(|(_, definition)| definition.contains("ptr addrspace(1) @") || definition.contains("ptr @"))
}

/// lavapipe loads through a device address even in a branch that no invocation takes.
fn crashes_lavapipe(words: &[u32]) -> bool {
    let device_addresses = spirv::Capability::PhysicalStorageBufferAddresses as u32;
    crate::module::all(words, spirv::Op::Capability).any(|operands| operands[0] == device_addresses)
}

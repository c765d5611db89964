//! From the input files to a module and an open device that can run it.

use super::devices;
use super::syntax::{Failure, Given};
use crate::reflection::{Api, Stage, VariablePlace};
use crate::run::{Adapter, Device, Error, Launch, Module};
use crate::{Abi, Host, Options, Source, Target};

pub fn is_spirv(sources: &[Source]) -> bool {
    let magic = [spirv::MAGIC_NUMBER.to_le_bytes(), spirv::MAGIC_NUMBER.to_be_bytes()];
    matches!(sources, [only] if magic.iter().any(|magic| only.bytes.starts_with(magic)))
}

/// `launch_of` gives the sizes with which a module will be launched, and `given` is its arguments.
pub fn open(
    sources: &[Source],
    options: Options,
    choice: Option<&str>,
    given: &[Given],
    launch_of: impl Fn(&Module) -> Result<Launch, Error>,
) -> Result<(Module, Device), Failure> {
    let (module, adapters) = match sources {
        [only] if is_spirv(sources) => {
            let module = Module::from_bytes(&only.bytes)?;
            let adapters = devices::candidates(choice, api_of(&options).or(Some(module.reflection().api)))?;
            (module, adapters)
        }
        _ => {
            let adapter = devices::candidates(choice, api_of(&options))?.remove(0);
            let mut options = suited_to(&adapter, options);
            let mut compiled = match crate::compile(sources, &options) {
                // The checks take a few of the device's resources, which the kernel itself may need.
                Err(refusal) if options.check_bounds => {
                    options.check_bounds = false;
                    let unchecked = crate::compile(sources, &options)?;
                    crate::cli::warn(format!("accesses are not checked, since with the checks {refusal}"));
                    unchecked
                }
                checked => checked?,
            };
            let lacking = lacking_parts(&Module::from(&compiled), &options, given, launch_of)?;
            if !lacking.is_empty() {
                options.abi.extend(lacking);
                compiled = crate::compile(sources, &options)?;
            }
            compiled.warnings().iter().for_each(crate::cli::warn);
            (Module::from(&compiled), vec![adapter])
        }
    };
    // If none can run it, opening the best one says what that lacks.
    let adapter = adapters.iter().find(|adapter| adapter.check(&module).is_ok()).unwrap_or(&adapters[0]);
    let device = adapter.open(&[&module])?;
    Ok((module, device))
}

/// The parts of the ABI that a launch needs, though the module's own code does not.
fn lacking_parts(
    module: &Module,
    options: &Options,
    given: &[Given],
    launch_of: impl Fn(&Module) -> Result<Launch, Error>,
) -> Result<Vec<Abi>, Error> {
    let reflection = module.reflection();
    let mut parts = Vec::new();
    if reflection.api != Api::Vulkan {
        return Ok(parts);
    }
    if options.target != Some(Target::WEBGPU) && launch_of(module)?.may_need_splitting() {
        parts.push(Abi::AnySize);
    }
    let has_kernels = reflection.runtime.is_some();
    let takes_buffers = module.takes_addresses() || reflection.abi.contains(&Abi::StructBuffers);
    if has_kernels && !takes_buffers && given.iter().any(Given::holds_buffer) {
        parts.push(Abi::StructBuffers);
    }
    Ok(parts)
}

fn api_of(options: &Options) -> Option<Api> {
    match options.target {
        Some(target) if target.0.api == spv_infer_targets::Api::OpenCl => Some(Api::OpenCl),
        None if options.profile.is_none() && options.features.is_empty() && options.host != Host::Clvk => None,
        _ => Some(Api::Vulkan),
    }
}

/// Adds the device, unless the user has named one. The module is then the one that `spv-compile` gives for that device.
fn suited_to(adapter: &Adapter, mut options: Options) -> Options {
    let names_device = options.profile.as_ref().is_some_and(|profile| !profile.is_adjustment());
    if options.target == Some(Target::WEBGPU) || names_device {
        return options;
    }
    let own = adapter.options();
    let target = options.target.filter(|target| target.0.version.is_some()).or(own.target);
    let profile = match (options.profile.take(), own.profile) {
        (Some(adjustments), Some(device)) => Some(adjustments.on_top_of(device)),
        (adjustments, device) => adjustments.or(device),
    };
    options.target = target;
    options.profile = profile;
    options
}

/// The module's only kernel.
pub fn only_kernel(module: &Module) -> Result<String, Error> {
    let reflection = module.reflection();
    let copies_variables = |name: &str| {
        reflection
            .variables
            .iter()
            .any(|it| matches!(&it.place, VariablePlace::Copied { kernel, .. } if kernel == name))
    };
    let kernels = reflection.entry_points.iter().filter(|it| it.stage == Stage::Compute && !copies_variables(&it.name));
    match kernels.map(|entry| entry.name.as_str()).collect::<Vec<_>>()[..] {
        [only] => Ok(only.to_owned()),
        [] => Err(Error::invalid("the module has no kernel or compute shader")
            .help("to make a kernel of a plain function, name it with --kernel")),
        ref names => Err(Error::invalid(format!("the module has {} kernels", names.len()))
            .help(format!("choose one with --kernel: {}", names.join(", ")))),
    }
}

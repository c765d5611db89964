//! From the input files to a module and an open device that can run it.

use super::{Failure, devices};
use crate::reflection::{Api, Stage, VariablePlace};
use crate::run::{Adapter, Device, Error, Module};
use crate::{Abi, Options, Profile, Source, Target};

pub fn is_spirv(sources: &[Source]) -> bool {
    let magic = [spirv::MAGIC_NUMBER.to_le_bytes(), spirv::MAGIC_NUMBER.to_be_bytes()];
    matches!(sources, [only] if magic.iter().any(|magic| only.bytes.starts_with(magic)))
}

pub fn open(sources: &[Source], options: Options, choice: Option<&str>) -> Result<(Module, Device), Failure> {
    let (module, adapters) = match sources {
        [only] if is_spirv(sources) => {
            let module = Module::from_bytes(&only.bytes)?;
            let adapters = devices::candidates(choice, Some(module.reflection().api))?;
            (module, adapters)
        }
        _ => {
            let adapter = devices::candidates(choice, api_of(&options))?.remove(0);
            let compiled = crate::compile(sources, &suited_to(&adapter, options))?;
            compiled.warnings().iter().for_each(crate::cli::warn);
            (Module::from(&compiled), vec![adapter])
        }
    };
    // If none can run it, opening the best one says what that lacks.
    let adapter = adapters.iter().find(|adapter| adapter.check(&module).is_ok()).unwrap_or(&adapters[0]);
    let device = adapter.open(&[&module])?;
    Ok((module, device))
}

fn api_of(options: &Options) -> Option<Api> {
    match options.target {
        Some(target) if target.0.api == spv_infer_codegen::Api::OpenCl => Some(Api::OpenCl),
        None if options.profile.is_none() && options.features.is_empty() => None,
        _ => Some(Api::Vulkan),
    }
}

/// The device's own options, but for those that the user gave.
fn suited_to(adapter: &Adapter, mut options: Options) -> Options {
    let mut own = adapter.options();
    if options.target == Some(Target::WEBGPU) || options.profile.as_ref().is_some_and(|it| !it.is_adjustment()) {
        return options;
    }
    // No address outlives the only launch.
    own.abi.retain(|&part| part != Abi::LastingAddresses);
    options.abi.extend(own.abi);
    options.features.extend(own.features);
    let target = options.target.filter(|target| target.0.version.is_some()).or(own.target);
    let adjustments = options.profile.take().unwrap_or(Profile::ANY);
    Options { target, profile: own.profile.map(|device| adjustments.on_top_of(device)), ..options }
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

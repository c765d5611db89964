//! Builds a crate of kernels and shaders from a build script. `docs/rust.md` is the manual.
//!
//! ```no_run
//! // In `main` of build.rs:
//! spv_infer_build::build("kernels");
//! ```
//!
//! For a library called `kernels`, `OUT_DIR` then has `kernels.spv`, its reflection `kernels.json`, and the bindings
//! `kernels.rs`, which `spv_infer_run::bindings!` includes. For WebGPU it has `kernels.wgsl` and `kernels.wgsl.json` too.

#![warn(missing_docs)]

mod bindings;
mod cargo;
mod child;
mod dependencies;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use child::Result;
pub use spv_infer::{Abi, Feature, Host, Options, Profile, Target};

/// Builds the crate in this folder for Vulkan. If it cannot be built, this says why and ends the script.
pub fn build(folder: impl AsRef<Path>) {
    build_with(folder, |_| {});
}

/// The same with other options, as in `build_with("shaders", |options| options.target = Some(Target::WEBGPU))`.
pub fn build_with(folder: impl AsRef<Path>, adjust: impl FnOnce(&mut Options)) {
    let mut options = Options::default();
    options.target = Some(Target::VULKAN);
    adjust(&mut options);
    if let Err(error) = try_build(folder.as_ref(), options) {
        eprintln!("error: {error}");
        process::exit(1);
    }
}

fn try_build(folder: &Path, mut options: Options) -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("this is for a build script, and OUT_DIR is not set")?);
    let built = cargo::build(folder, &out)?;
    for source in &built.sources {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    let kernels = bindings::signatures(&built.ir);
    // The bindings' launches may be of any size, and tell of a panic.
    let is_for_webgpu = options.target == Some(Target::WEBGPU);
    if !kernels.is_empty() && options.host == Host::Standard && !is_for_webgpu {
        options.abi.extend([Abi::AnySize, Abi::Panics]);
    }
    let module = spv_infer::compile(&[spv_infer::Source::new(&built.name, &*built.ir)], &options)?;
    if module.reflection().entry_points.is_empty() {
        return Err(format!("`{}` has no function that is a #[kernel], #[vertex] or #[fragment]", built.name).into());
    }
    for line in
        module.warnings().iter().flat_map(|warning| warning.to_string().lines().map(String::from).collect::<Vec<_>>())
    {
        println!("cargo::warning={line}");
    }
    let path = |extension| out.join(&built.name).with_extension(extension);
    fs::write(path("spv"), module.bytes())?;
    if module.is_for_browsers() {
        let wgsl = module.wgsl()?;
        fs::write(path("wgsl"), wgsl.text)?;
        fs::write(path("wgsl.json"), wgsl.reflection.to_json())?;
    }
    fs::write(path("json"), module.reflection_json())?;
    Ok(fs::write(path("rs"), bindings::generate(&built.name, &kernels))?)
}

//! Compiles a kernel for Vulkan while the crate builds. A refusal fails the build, with the compiler's message.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use spv_infer::{Options, Source, Target};

const KERNEL: &str = "../saxpy.ll";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={KERNEL}");
    let mut options = Options::default();
    options.target = Some(Target::VULKAN);
    let module = spv_infer::compile(&[Source::new(KERNEL, fs::read(KERNEL)?)], &options)?;

    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("saxpy.spv"), module.bytes())?;
    fs::write(folder.join("saxpy.json"), module.reflection_json())?;
    Ok(())
}

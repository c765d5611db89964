//! Builds the crate in `kernel` to bitcode, and that to SPIR-V.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use spv_infer::{Abi, Options, Source, Target};

fn main() -> Result<(), Box<dyn Error>> {
    for input in ["src", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=kernel/{input}");
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let bitcode = folder.join("kernel.bc");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["rustc", "--release", "--manifest-path", "kernel/Cargo.toml"]);
    // The cargo that runs this script has locked its own folder, and its flags are for the host.
    cargo.arg("--target-dir").arg(folder.join("target"));
    cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS").env_remove("RUSTC_WORKSPACE_WRAPPER");
    if !cargo.arg("--").arg(format!("--emit=link,llvm-bc={}", bitcode.display())).status()?.success() {
        return Err("the kernel crate does not build".into());
    }

    let mut options = Options::default();
    options.target = Some(Target::VULKAN);
    options.entries = vec!["hash".into()];
    options.abi = vec![Abi::AnySize];
    let module = spv_infer::compile(&[Source::new("kernel.bc", fs::read(bitcode)?)], &options)?;
    for warning in module.warnings() {
        println!("cargo::warning={}", warning.to_string().replace('\n', " "));
    }
    Ok(fs::write(folder.join("kernel.spv"), module.bytes())?)
}

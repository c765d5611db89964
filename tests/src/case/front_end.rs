//! Turns a case's file into the LLVM IR that the compiler reads.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use spv_infer::Source;

use crate::tools;

/// The extensions that make a file a case.
pub const EXTENSIONS: [&str; 9] = ["ir", "ll", "cl", "c", "cpp", "cu", "hip", "rs", "hlsl"];

pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// The `BUILD` lines of a case that has none. An empty one takes the file as it is.
pub fn default_builds(path: &Path) -> &'static [&'static str] {
    match extension(path) {
        "cl" | "c" | "cpp" | "cu" | "hlsl" => &["clang-22 -O0", "clang-22 -O2"],
        "rs" => &["rustc -O"],
        _ => &[""],
    }
}

/// Runs `build`, a program and its options. They come after the language's usual options, and so override them.
pub fn source(path: &Path, build: &[String]) -> Result<Source> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(Source::new(name, output(path, build)?))
}

/// The bytes of [`source`].
pub fn output(path: &Path, build: &[String]) -> Result<Vec<u8>> {
    let Some((program, options)) = build.split_first() else { return Ok(fs::read(path)?) };
    let has = |prefix: &str| options.iter().any(|option| option.starts_with(prefix));
    let usual = match extension(path) {
        "cl" => "-target spir64 -cl-std=CL1.2 -emit-llvm -fno-discard-value-names",
        "c" => "-target spir64 -ffreestanding -emit-llvm -fno-discard-value-names",
        "cpp" => "-target x86_64-linux-gnu -std=c++20 -fno-exceptions -emit-llvm",
        "cu" => "--cuda-device-only --cuda-gpu-arch=sm_80 -std=c++17 -w -S -emit-llvm",
        "hip" => "--cuda-device-only -nogpuinc -nogpulib -S -emit-llvm",
        "hlsl" => {
            "-cc1 -triple spirv1.6-unknown-vulkan1.3-compute -x hlsl -std=hlsl202x -hlsl-entry main \
             -finclude-default-header -emit-llvm"
        }
        "rs" if has("--crate-type") => "--edition 2021 -C panic=abort -C codegen-units=1",
        "rs" if has("--emit") => "--edition 2021 --crate-type lib -C panic=abort -C codegen-units=1",
        "rs" => "--edition 2021 --crate-type lib -C panic=abort -C codegen-units=1 --emit llvm-ir",
        _ => "",
    };
    let wants_text = matches!(extension(path), "cl" | "c" | "cpp") && !options.iter().any(|option| option == "-c");

    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("module");
    let mut command = Command::new(program);
    command.args(usual.split_whitespace()).args(wants_text.then_some("-S")).args(options);
    if extension(path) == "hlsl" {
        command.args(["-I", concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")]);
    }
    if extension(path) == "cu" {
        command.arg(format!("--cuda-path={}", tools::installed("cuda")?.display()));
    }
    if extension(path) == "rs" {
        // A build may name a second output, which is then thrown away.
        command.current_dir(&scratch);
    }
    tools::run(command.arg(path).arg("-o").arg(&output), &[], tools::TIMEOUT)?;
    Ok(fs::read(output)?)
}

//! Where the validator, the drivers and the front ends are, and how a tool is run.

use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

const ADVICE: &str = "run scripts/install-test-tools";

/// How long a tool may take before it counts as hung.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// A file or folder that `scripts/install-test-tools` puts under its prefix.
pub fn installed(relative: &str) -> Result<PathBuf> {
    let prefix = match env::var_os("SPV_INFER_TOOLS") {
        Some(prefix) => PathBuf::from(prefix),
        None => env::home_dir().context("set SPV_INFER_TOOLS or HOME")?.join(".cache/spv-infer-tools"),
    };
    let path = prefix.join(relative);
    ensure!(path.exists(), "{} is missing: {ADVICE}", path.display());
    Ok(path)
}

/// Runs a command on `input` and returns its standard output. A failure carries its standard error.
pub fn run(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    // Files, unlike pipes, never fill up while we wait.
    let mut stdin = tempfile::tempfile()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot start {name}: {ADVICE}"))?;
    let Some(status) = child.wait_timeout(timeout)? else {
        child.kill()?;
        child.wait()?;
        bail!("{name} gave no answer in {timeout:?}");
    };
    ensure!(status.success(), "{name} failed ({status}):\n{}", String::from_utf8_lossy(&contents(stderr)?).trim_end());
    contents(stdout)
}

fn contents(mut file: fs::File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The LLVM IR, as text, that the Khronos translator reads from an OpenCL module.
pub fn read_back(words: &[u32]) -> Result<String> {
    let mut module = tempfile::NamedTempFile::new()?;
    module.write_all(bytemuck::cast_slice(words))?;
    let mut translator = Command::new(installed("opencl/bin/llvm-spirv-19")?);
    translator.args(["--preserve-ocl-kernel-arg-type-metadata-through-string", "--spirv-gen-kernel-arg-name-md"]);
    let bitcode = run(translator.arg("-r").arg(module.path()).args(["-o", "-"]), &[], TIMEOUT)?;
    Ok(String::from_utf8_lossy(&run(&mut Command::new("llvm-dis-22"), &bitcode, TIMEOUT)?).into_owned())
}

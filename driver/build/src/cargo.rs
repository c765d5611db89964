//! Has cargo build a crate and all that it uses into one module of LLVM IR.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use cargo_metadata::{Message, MetadataCommand};

use crate::Result;

/// Link-time optimisation of a static library puts everything in one module. Debug info gives lines and members' names.
const PROFILE: [&str; 6] =
    ["inherits='release'", "opt-level=3", "lto='fat'", "codegen-units=1", "panic='abort'", "debug=2"];

/// LLVM is to keep barriers and subgroup operations where they are, as it does for a GPU, and to make no vectors for the CPU.
const RUSTFLAGS: [&str; 4] =
    ["--cfg=spv_device", "-Cllvm-args=-force-attribute=convergent", "-Cno-vectorize-loops", "-Cno-vectorize-slp"];

pub struct Built {
    /// The library's, as code names it.
    pub name: String,
    pub ir: String,
    /// Each file that a change must build it again for.
    pub sources: Vec<PathBuf>,
}

pub fn build(folder: &Path, out: &Path) -> Result<Built> {
    let manifest = folder.join("Cargo.toml");
    let manifest =
        fs::canonicalize(&manifest).map_err(|error| format!("cannot find {}: {error}", manifest.display()))?;
    let workspace = MetadataCommand::new().manifest_path(&manifest).no_deps().exec()?;
    let package = workspace.packages.iter().find(|package| package.manifest_path == manifest);
    let package = package.ok_or_else(|| format!("{} has no [package]", manifest.display()))?;
    let ir = out.join(&*package.name).with_added_extension("ll");

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args([
        "rustc",
        "--lib",
        "--crate-type=staticlib",
        "--profile=spv-device",
        "--message-format=json-render-diagnostics",
    ]);
    cargo.args(PROFILE.map(|setting| format!("--config=profile.spv-device.{setting}")));
    // The host's own target gives the same layouts. The cargo that runs this script has locked its own folder.
    cargo.args(["--target", &env::var("TARGET")?]).arg("--manifest-path").arg(&manifest);
    cargo.arg("--target-dir").arg(out.join("target")).env("CARGO_BUILD_BUILD_DIR", out.join("target"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.join("\x1f")).env_remove("RUSTC_WORKSPACE_WRAPPER");
    cargo.arg("--").arg(format!("--emit=llvm-ir={}", ir.display()));
    let output = cargo.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("`{}` does not build for a device", package.name).into());
    }

    let mut sources =
        vec![workspace.workspace_root.join("Cargo.toml").into(), workspace.workspace_root.join("Cargo.lock").into()];
    let mut name = String::new();
    for message in Message::parse_stream(&output.stdout[..]) {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        if artifact.package_id == package.id && !artifact.target.is_custom_build() {
            name = artifact.target.name;
            sources.extend(prerequisites(&fs::read_to_string(artifact.filenames[0].with_extension("d"))?));
        }
        sources.extend(artifact.package_id.repr.starts_with("path+").then(|| artifact.manifest_path.into()));
    }
    Ok(Built { name, ir: fs::read_to_string(ir)?, sources })
}

/// Beside a library, cargo lists the sources of it and of its local dependencies as a rule for make.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let protected = rule.trim_end().replace("\\ ", "\0");
    protected.split(' ').skip(1).map(|path| path.replace('\0', " ").into()).collect()
}

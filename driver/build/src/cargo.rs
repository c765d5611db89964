//! Has cargo build a crate and all that it uses into one module of LLVM IR.
//!
//! A device must compute what the host would, so a generated package asks for each dependency just as the host has it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cargo_metadata::{Message, MetadataCommand};

use toml::{Table, toml};

use crate::child::{Result, output};
use crate::dependencies;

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
    let missing = |error| format!("cannot find {}: {error}", folder.join("Cargo.toml").display());
    let manifest = fs::canonicalize(folder.join("Cargo.toml")).map_err(missing)?;
    let folder = manifest.parent().expect("a file is in a folder");
    let mut dependencies = dependencies::as_the_host_has_them(folder)?;
    let is_hosts = !dependencies.is_empty();
    let workspace = workspace_of(if is_hosts { env::var("CARGO_MANIFEST_PATH")?.into() } else { manifest.clone() })?;
    if !is_hosts {
        let package = read_toml(&manifest)?.get("package").and_then(|package| package.get("name")).cloned();
        let package = package.ok_or_else(|| format!("{} has no [package]", manifest.display()))?;
        let path = folder.to_string_lossy().into_owned();
        dependencies.push(toml! { package = package  path = path });
    }
    let wrapper = out.join("device").join(folder.file_name().unwrap_or_default());
    write_wrapper(&wrapper, dependencies, &workspace)?;

    let ir = wrapper.join("device.ll");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["rustc", "--release", "--message-format=json-render-diagnostics"])
        .args(is_hosts.then_some("--offline"));
    // The host's own target gives the same layouts. The cargo that runs this script has locked its own folder.
    cargo.args(["--target", &env::var("TARGET")?]).arg("--manifest-path").arg(wrapper.join("Cargo.toml"));
    cargo.arg("--target-dir").arg(out.join("target")).env("CARGO_BUILD_BUILD_DIR", out.join("target"));
    let short_paths = format!("--remap-path-prefix={}=", workspace.display());
    cargo
        .env("CARGO_ENCODED_RUSTFLAGS", [&RUSTFLAGS[..], &[&short_paths]].concat().join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    let messages = output(cargo.arg("--").arg(format!("--emit=llvm-ir={}", ir.display())))?;

    let mut sources = vec![workspace.join("Cargo.toml"), workspace.join("Cargo.lock")];
    let mut name = String::new();
    for message in Message::parse_stream(&messages[..]) {
        let Message::CompilerArtifact(artifact) = message? else { continue };
        if artifact.target.is_staticlib() && artifact.manifest_path.starts_with(out) {
            sources.extend(prerequisites(&fs::read_to_string(artifact.filenames[0].with_extension("d"))?));
        } else if artifact.manifest_path == manifest && !artifact.target.is_custom_build() {
            name = artifact.target.name;
        }
        sources.extend(artifact.package_id.repr.starts_with("path+").then(|| artifact.manifest_path.into()));
    }
    sources.retain(|source| source.exists() && !source.starts_with(out));
    Ok(Built { name, ir: fs::read_to_string(ir)?, sources })
}

fn workspace_of(manifest: PathBuf) -> Result<PathBuf> {
    Ok(MetadataCommand::new().manifest_path(manifest).no_deps().exec()?.workspace_root.into())
}

fn read_toml(path: &Path) -> Result<Table> {
    Ok(fs::read_to_string(path)?.parse()?)
}

/// A static library that holds the first of `dependencies`, and has the workspace's versions and patches.
fn write_wrapper(folder: &Path, dependencies: Vec<Table>, workspace: &Path) -> Result<()> {
    let mut patches = read_toml(&workspace.join("Cargo.toml"))?.remove("patch").unwrap_or(Table::new().into());
    for (_, source) in patches.as_table_mut().into_iter().flatten() {
        for path in source.as_table_mut().into_iter().flatten().filter_map(|(_, patch)| patch.get_mut("path")) {
            *path = workspace.join(path.as_str().unwrap_or_default()).to_string_lossy().into_owned().into();
        }
    }
    let dependencies: Table =
        dependencies.into_iter().enumerate().map(|(index, it)| (format!("dependency_{index}"), it.into())).collect();
    // Link-time optimisation puts everything in one module. Debug info gives lines and members' names.
    let manifest = toml! {
        dependencies = dependencies
        patch = patches
        package = { name = "spv-infer-device", edition = "2024" }
        lib = { path = "lib.rs", crate-type = ["staticlib"] }
        profile.release = { lto = true, codegen-units = 1, panic = "abort", debug = true }
        [workspace]
    };
    fs::create_dir_all(folder)?;
    fs::write(folder.join("Cargo.toml"), manifest.to_string())?;
    fs::write(folder.join("lib.rs"), "extern crate dependency_0;\n")?;
    if let Ok(versions) = fs::read(workspace.join("Cargo.lock")) {
        fs::write(folder.join("Cargo.lock"), versions)?;
    }
    Ok(())
}

/// Beside a library, cargo lists the sources of it and of its local dependencies as a rule for make.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let protected = rule.trim_end().replace("\\ ", "\0");
    protected.split(' ').skip(1).map(|path| path.replace('\0', " ").into()).collect()
}

//! Compiles the libraries to bitcode, and lists the names that each defines.

use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs};

const RELEASE: u32 = if cfg!(llvm23) { 23 } else { 22 };

const RUNTIME_FOLDERS: [&str; 6] = ["c", "cuda", "cxx", "maths", "rust", "x86"];

/// A program's own `malloc` must be able to replace the runtime's, so no file is optimised together with another.
/// Vectors and unrolled loops would only make the output longer.
const OPTIONS: &str = "-std=gnu23 -O2 -ffreestanding -nostdinc -fno-math-errno -fno-strict-aliasing \
    -fno-pic -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-jump-tables \
    -ffp-contract=off -Wall -Werror -Wno-unused-function -Wno-deprecated-builtins -c -emit-llvm";

fn main() {
    for input in RUNTIME_FOLDERS.into_iter().chain(["elementary", "soft_float", "floats.h", "runtime.h"]) {
        println!("cargo::rerun-if-changed={input}");
    }
    list(link("runtime-64", compile(&RUNTIME_FOLDERS, "-target x86_64-linux-gnu -fno-stack-protector")));
    list(link("runtime-32", compile(&RUNTIME_FOLDERS, "-target i686-linux-gnu -msse2 -fno-stack-protector")));
    // This target has no narrow registers, so the optimiser brings in no integer that a device may lack.
    list(link("soft-float", compile(&["soft_float"], "-target aarch64-linux-gnu -fapprox-func -freciprocal-math")));

    // This target passes vectors as they are. Since a device may flush, work on a float's bits must stay on the bits.
    let target = "-target nvptx64-unknown-unknown -fdenormal-fp-math=dynamic -Xclang -no-implicit-float";
    // Opening a library takes time for each of its names, so each width and each kind of device has its own.
    for bits in [32, 64] {
        for (suffix, is_fused) in [("", 0), ("-fused", 1)] {
            let options = format!("{target} -DFLOAT_BITS={bits} -DFUSED={is_fused}");
            list(link(&format!("elementary-{bits}{suffix}"), compile(&["elementary"], &options)));
        }
    }
}

/// The macros of each compilation of a folder's files. See `floats.h`.
fn variants(folder: &str) -> &'static [&'static str] {
    match folder {
        "maths" | "soft_float" => &["-DFLOAT_BITS=32", "-DFLOAT_BITS=64"],
        _ => &[""],
    }
}

fn compile(folders: &[&str], target: &str) -> Vec<PathBuf> {
    let mut parts = Vec::new();
    for folder in folders {
        let files = fs::read_dir(folder).expect("the folder is the crate's");
        let mut sources: Vec<PathBuf> = files.map(|file| file.expect("the folder can be listed").path()).collect();
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
        sources.sort();
        for source in &sources {
            for variant in variants(folder) {
                let part = bitcode_path(&format!("part-{}", parts.len()));
                let options = [target, OPTIONS, variant].into_iter().flat_map(str::split_whitespace);
                run(tool("clang").args(options).arg(source).arg("-o").arg(&part));
                parts.push(part);
            }
        }
    }
    parts
}

fn link(name: &str, parts: Vec<PathBuf>) -> PathBuf {
    run(tool("llvm-link").args(parts).arg("-o").arg(bitcode_path(name)));
    bitcode_path(name)
}

/// Writes the library's names beside it, in order, as Rust.
fn list(library: PathBuf) {
    let listed = run(tool("llvm-nm").args(["--defined-only", "--extern-only", "--just-symbol-name"]).arg(&library));
    let mut names: Vec<&str> = listed.lines().collect();
    names.sort_unstable();
    fs::write(library.with_extension("rs"), format!("&{names:?}")).expect("cargo's folder can be written");
}

fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).map(PathBuf::from)
}

fn tool(name: &str) -> Command {
    let prefix = setting(&format!("LLVM_SYS_{RELEASE}1_PREFIX"));
    Command::new(prefix.map_or(format!("{name}-{RELEASE}").into(), |it| it.join("bin").join(name)))
}

fn bitcode_path(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(name).with_extension("bc")
}

/// Gives what the command printed.
fn run(command: &mut Command) -> String {
    match command.output() {
        Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).into(),
        Ok(output) => fail(&format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr))),
        Err(error) => fail(&format!("{} could not be run: {error}", command.get_program().display())),
    }
}

fn fail(problem: &str) -> ! {
    eprintln!("{problem}");
    eprintln!("Install LLVM {RELEASE} with its clang (on Debian: apt-get install llvm-{RELEASE} clang-{RELEASE}),");
    eprintln!("or set LLVM_SYS_{RELEASE}1_PREFIX to LLVM's folder.");
    process::exit(1)
}

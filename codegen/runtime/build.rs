//! Compiles the libraries to bitcode, and lists the names that each defines.
//!
//! libclc is cut down to the maths that Vulkan lacks, so that it is quick to read, and the folder `libclc` mends it.
//! LLVM reads every table and every declaration of a library before it gives one function. Most modules use only
//! `float`, and most tables are for `double`, so the functions of `float` also get a library of their own.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

const RUNTIME_FOLDERS: [&str; 6] = ["c", "cuda", "cxx", "maths", "rust", "x86"];
/// The files in these are compiled for `float` and for `double`. See `floats.h`.
const GENERIC_FOLDERS: [&str; 3] = ["libclc", "maths", "soft_float"];

/// A program's own `malloc` must be able to replace the runtime's, so no file is optimised together with another.
/// Vectors and unrolled loops would only make the output longer.
const OPTIONS: &str = "-std=gnu23 -O2 -ffreestanding -nostdinc -fno-math-errno -fno-strict-aliasing \
    -fno-pic -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-jump-tables \
    -ffp-contract=off -Wall -Werror -Wno-unused-function -c -emit-llvm";

/// libclc's scalar functions, and its geometric functions that must not overflow. `T` is a type's letter.
const LIBCLC_FUNCTIONS: [&str; 2] =
    ["^_Z[0-9]+[a-z][a-z0-9_]*(T|TT|Ti|TPi|TTPi)$", "^_Z[0-9]+(mended_)?(length|normalize)Dv[234]_T$"];

fn main() {
    for input in RUNTIME_FOLDERS.into_iter().chain(GENERIC_FOLDERS).chain(["floats.h", "runtime.h"]) {
        println!("cargo::rerun-if-changed={input}");
    }
    list(link("runtime-64", compile(&RUNTIME_FOLDERS, "-target x86_64-linux-gnu -fno-stack-protector")));
    list(link("runtime-32", compile(&RUNTIME_FOLDERS, "-target i686-linux-gnu -msse2 -fno-stack-protector")));
    // This target has no narrow registers, so the optimiser brings in no integer that a device may lack.
    list(link("soft-float", compile(&["soft_float"], "-target aarch64-linux-gnu -fapprox-func -freciprocal-math")));

    let installed = setting("SPV_INFER_LIBCLC").unwrap_or("/usr/lib/clc/nvptx64--.bc".into());
    println!("cargo::rerun-if-changed={}", installed.display());
    let libclc = cut("libclc-original", &installed, &["f", "d"]);
    // LLVM reads older bitcode too, but an older libclc lacks some functions and computes others less precisely.
    if !run(tool("llvm-dis").arg(&libclc).args(["-o", "-"])).contains("clang version 22.") {
        fail(&format!("{} is not the libclc of LLVM 22.", installed.display()));
    }
    // Since a device may flush, a test of a float's bits must not become a comparison.
    let mending = compile(&["libclc"], "-target nvptx64-unknown-unknown -fdenormal-fp-math=dynamic");
    let mended = link("libclc-mended", [vec![libclc], mending].concat());
    list(cut("libclc-float", &mended, &["f"]));
    list(cut("libclc", &mended, &["f", "d"]));
}

fn compile(folders: &[&str], target: &str) -> Vec<PathBuf> {
    let mut parts = Vec::new();
    for folder in folders {
        let files = fs::read_dir(folder).expect("the folder is the crate's");
        let mut sources: Vec<PathBuf> = files.map(|file| file.expect("the folder can be listed").path()).collect();
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
        sources.sort();
        let variants: &[&[&str]] =
            if GENERIC_FOLDERS.contains(folder) { &[&["-DFLOAT_BITS=32"], &["-DFLOAT_BITS=64"]] } else { &[&[]] };
        for source in &sources {
            for variant in variants {
                let part = bitcode_path(&format!("part-{}", parts.len()));
                let options = target.split(' ').chain(OPTIONS.split_whitespace());
                run(tool("clang").args(options).args(*variant).arg(source).arg("-o").arg(&part));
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

/// Keeps the functions of these types, those that they call, and the tables that any of them reads.
fn cut(name: &str, libclc: &Path, letters: &[&str]) -> PathBuf {
    let extracted = bitcode_path("extracted");
    let patterns = letters.iter().flat_map(|letter| LIBCLC_FUNCTIONS.map(|pattern| pattern.replace('T', letter)));
    let choices = patterns.map(|pattern| format!("--rfunc={pattern}"));
    run(tool("llvm-extract").args(["--recursive", "--rglob=.*"]).args(choices).arg(libclc).arg("-o").arg(&extracted));
    let pruning = ["-passes=internalize,globaldce", "-internalize-public-api-list=_Z*"];
    run(tool("opt").args(pruning).arg(extracted).arg("-o").arg(bitcode_path(name)));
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
    Command::new(setting("LLVM_SYS_221_PREFIX").map_or(format!("{name}-22").into(), |it| it.join("bin").join(name)))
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
    eprintln!("Install LLVM 22 with its clang and libclc (on Debian: apt-get install llvm-22 clang-22 libclc-22),");
    eprintln!("or set LLVM_SYS_221_PREFIX to LLVM's folder and SPV_INFER_LIBCLC to libclc's nvptx64--.bc.");
    process::exit(1)
}

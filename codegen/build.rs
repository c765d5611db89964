//! Builds the two libraries that the compiler carries: the runtime in `runtime/`, and a part of libclc.
//!
//! libclc is cut down to the maths that Vulkan lacks, so that it is quick to read, and `runtime/libclc` mends it.
//! LLVM reads every table and every declaration of a library before it gives one function. Most modules use only
//! `float`, and most tables are for `double`, so the functions of `float` also get a library of their own.

#[path = "runtime/build.rs"]
mod runtime;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, process};

/// The scalar functions of `float`, and the geometric functions that must not overflow.
const FLOAT_FUNCTIONS: [&str; 2] =
    ["^_Z[0-9]+[a-z][a-z0-9_]*(f|ff|fi|fPi|ffPi)$", "^_Z[0-9]+(mended_)?(length|normalize)Dv[234]_f$"];
const DOUBLE_FUNCTIONS: [&str; 2] =
    ["^_Z[0-9]+[a-z][a-z0-9_]*(d|dd|di|dPi|ddPi)$", "^_Z[0-9]+(mended_)?(length|normalize)Dv[234]_d$"];

fn main() {
    let library = setting("SPV_INFER_LIBCLC").unwrap_or("/usr/lib/clc/nvptx64--.bc".into());
    println!("cargo::rerun-if-changed={}", library.display());
    let all_functions = [FLOAT_FUNCTIONS, DOUBLE_FUNCTIONS].concat();
    cut(&library, &all_functions, "libclc-original.bc");
    check_version(&library, "libclc-original.bc");
    let mended = runtime::mend(&output_path("libclc-original.bc"));
    cut(&mended, &FLOAT_FUNCTIONS, "libclc-float.bc");
    cut(&mended, &all_functions, "libclc.bc");
    runtime::build();
}

fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).map(PathBuf::from)
}

fn tool(name: &str) -> Command {
    Command::new(setting("LLVM_SYS_221_PREFIX").map_or(format!("{name}-22").into(), |it| it.join("bin").join(name)))
}

fn output_path(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(name)
}

/// LLVM reads older bitcode too, but an older libclc lacks some functions and computes others less precisely.
fn check_version(library: &Path, name: &str) {
    let text = tool("llvm-dis").arg(output_path(name)).args(["-o", "-"]).output();
    if !text.is_ok_and(|text| String::from_utf8_lossy(&text.stdout).contains("clang version 22.")) {
        eprintln!("{} is not the libclc of LLVM 22.", library.display());
        eprintln!("Install that (on Debian: apt-get install libclc-22), or set SPV_INFER_LIBCLC to its nvptx64--.bc.");
        process::exit(1);
    }
}

/// Keeps the functions that match, those that they call, and the tables that any of them reads.
fn cut(library: &Path, patterns: &[&str], name: &str) {
    let output = output_path(name);
    let extracted = output.with_extension("extracted.bc");
    let mut extract = tool("llvm-extract");
    extract.args(["--recursive", "--rglob=.*"]).args(patterns.iter().map(|pattern| format!("--rfunc={pattern}")));
    extract.arg(library).arg("-o").arg(&extracted);
    let mut prune = tool("opt");
    prune
        .args(["-passes=internalize,globaldce", "-internalize-public-api-list=_Z*"])
        .arg(&extracted)
        .arg("-o")
        .arg(output);
    for mut command in [extract, prune] {
        if !command.status().is_ok_and(|status| status.success()) {
            eprintln!("{} could not read {}.", command.get_program().display(), library.display());
            eprintln!("Install LLVM 22 and its libclc (on Debian: apt-get install llvm-22 libclc-22),");
            eprintln!("or set LLVM_SYS_221_PREFIX to LLVM's folder and SPV_INFER_LIBCLC to libclc's nvptx64--.bc.");
            process::exit(1);
        }
    }
}

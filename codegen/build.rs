//! Cuts libclc down to the maths that Vulkan lacks, so that the compiler can carry it and read it quickly.

use std::path::PathBuf;
use std::process::Command;
use std::{env, process};

/// The scalar functions of floats, and the geometric functions that must not overflow.
const FUNCTIONS: [&str; 2] =
    ["^_Z[0-9]+[a-z][a-z0-9_]*(f|d|ff|dd|fi|di|fPi|dPi|ffPi|ddPi)$", "^_Z(6length|9normalize)Dv[234]_[fd]$"];

fn main() {
    let setting = |name| {
        println!("cargo::rerun-if-env-changed={name}");
        env::var_os(name).map(PathBuf::from)
    };
    let library = setting("SPV_INFER_LIBCLC").unwrap_or("/usr/lib/clc/nvptx64--.bc".into());
    let tool = setting("LLVM_SYS_221_PREFIX").map_or("llvm-extract-22".into(), |it| it.join("bin/llvm-extract"));
    println!("cargo::rerun-if-changed={}", library.display());
    let mut extract = Command::new(&tool);
    extract.args(["--recursive", "--rglob=.*"]).args(FUNCTIONS.map(|pattern| format!("--rfunc={pattern}")));
    extract.arg(&library).arg("-o").arg(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("libclc.bc"));
    if !extract.status().is_ok_and(|status| status.success()) {
        eprintln!("{} could not read {}.", tool.display(), library.display());
        eprintln!("Install LLVM 22 and its libclc (on Debian: apt-get install llvm-22 libclc-22),");
        eprintln!("or set LLVM_SYS_221_PREFIX to LLVM's folder and SPV_INFER_LIBCLC to libclc's nvptx64--.bc.");
        process::exit(1);
    }
}

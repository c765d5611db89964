//! Makes the programs start quickly. Relocating LLVM's tables and loading the C++ library would take longer than a
//! small compile does, so the programs are linked at a fixed address, and with that library's static form.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let builds_programs = env::var_os("CARGO_FEATURE_CLI").is_some();
    if builds_programs && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The linker takes the static library from a folder that has no shared one.
        let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
        let found = Command::new("cc")
            .arg("-print-file-name=libstdc++.a")
            .output()
            .unwrap_or_else(|error| panic!("cannot run cc: {error}"));
        if fs::copy(Path::new(String::from_utf8_lossy(&found.stdout).trim()), folder.join("libstdc++.a")).is_ok() {
            println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
        }
    }
}

//! Makes the programs start quickly. Relocating LLVM's tables and loading the C++ library would take longer than a
//! small compile does, so the programs are linked at a fixed address, and with that library's static form.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Linux caches a file that was written through a mapping in small pages, and it then starts an eighth slower than a
/// copy. lld writes so unless it is told not to, and GNU's linker refuses to be told.
const WRITE_PLAINLY: &str = "-Wl,--no-mmap-output-file";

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
        if linker_takes(WRITE_PLAINLY, &folder) {
            println!("cargo::rustc-link-arg-bins={WRITE_PLAINLY}");
        }
    }
}

/// Links an empty program as cargo will link ours.
fn linker_takes(argument: &str, folder: &Path) -> bool {
    let setting = |name| env::var(name).expect("cargo sets it");
    fs::write(folder.join("empty.rs"), "fn main() {}").expect("OUT_DIR is writable");
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(folder.join("empty.rs")).arg("--out-dir").arg(folder).args(["--target", &setting("TARGET")]);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}")).output().is_ok_and(|output| output.status.success())
}

//! The part of the build script that compiles the runtime to bitcode, once for each width of pointer, and the
//! functions that mend libclc.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use super::{output_path, tool};

const FOLDERS: [&str; 6] = ["c", "cuda", "cxx", "maths", "rust", "x86"];
/// The files in these are compiled for `float` and for `double`. See `floats.h`.
const GENERIC_FOLDERS: [&str; 2] = ["libclc", "maths"];

/// A program's own `malloc` must be able to replace the runtime's, so no file is optimised together with another.
/// Vectors and unrolled loops would only make the output longer.
const OPTIONS: &str = "-std=gnu23 -O2 -ffreestanding -nostdinc -fno-math-errno -fno-strict-aliasing \
    -fno-pic -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-jump-tables \
    -ffp-contract=off -Wall -Werror -Wno-unused-function -c -emit-llvm";

pub fn build() {
    println!("cargo::rerun-if-changed=runtime");
    let mut names = Vec::new();
    for (triple, library) in [("x86_64-linux-gnu", "runtime-64.bc"), ("i686-linux-gnu", "runtime-32.bc")] {
        let library = output_path(library);
        let parts = compile(&FOLDERS, &["-target", triple, "-msse2", "-fno-stack-protector"]);
        run(tool("llvm-link").args(parts).arg("-o").arg(&library));
        let listed = run(tool("llvm-nm").args(["--defined-only", "--extern-only", "--just-symbol-name"]).arg(library));
        names.extend(listed.lines().map(str::to_owned));
    }
    names.sort();
    names.dedup();
    fs::write(output_path("runtime-names.rs"), format!("&{names:?}")).expect("cargo's folder can be written");
}

/// Gives a copy of libclc's build for NVPTX that has the functions of `runtime/libclc` too.
pub fn mend(libclc: &Path) -> PathBuf {
    // Since a device may flush, a test of a float's bits must not become a comparison.
    let parts = compile(&["libclc"], &["-target", "nvptx64-unknown-unknown", "-fdenormal-fp-math=dynamic"]);
    let mended = output_path("libclc-mended.bc");
    run(tool("llvm-link").arg(libclc).args(parts).arg("-o").arg(&mended));
    mended
}

fn compile(folders: &[&str], target: &[&str]) -> Vec<PathBuf> {
    let root = env::current_dir().expect("cargo runs this in the crate's folder").join("runtime");
    let mut parts = Vec::new();
    for folder in folders {
        let files = fs::read_dir(root.join(folder)).expect("the folder is the crate's");
        let mut sources: Vec<PathBuf> = files.map(|file| file.expect("the folder can be listed").path()).collect();
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
        sources.sort();
        let variants: &[&[&str]] =
            if GENERIC_FOLDERS.contains(folder) { &[&["-DFLOAT_BITS=32"], &["-DFLOAT_BITS=64"]] } else { &[&[]] };
        for source in &sources {
            for variant in variants {
                let part = output_path(&format!("runtime-part-{}.bc", parts.len()));
                let mut clang = tool("clang");
                clang.args(target).args(OPTIONS.split_whitespace()).args(*variant);
                run(clang.arg(source).arg("-o").arg(&part));
                parts.push(part);
            }
        }
    }
    parts
}

/// Gives what the command printed.
fn run(command: &mut Command) -> String {
    match command.output() {
        Ok(output) if output.status.success() => return String::from_utf8_lossy(&output.stdout).into(),
        Ok(output) => eprintln!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)),
        Err(error) => {
            eprintln!("{} could not be run: {error}", command.get_program().display());
            eprintln!("Install LLVM 22 and its clang (on Debian: apt-get install llvm-22 clang-22),");
            eprintln!("or set LLVM_SYS_221_PREFIX to the folder whose `bin` has them.");
        }
    }
    process::exit(1)
}

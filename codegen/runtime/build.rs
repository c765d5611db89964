//! The part of the build script that compiles the runtime to bitcode, once for each width of pointer.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use super::{output_path, tool};

const FOLDERS: [&str; 5] = ["c", "cuda", "cxx", "rust", "x86"];

/// A program's own `malloc` must be able to replace the runtime's, so no file is optimised together with another.
/// Vectors and unrolled loops would only make the output longer.
const OPTIONS: &str = "-std=gnu23 -O2 -ffreestanding -nostdinc -msse2 -fno-math-errno -fno-strict-aliasing \
    -fno-stack-protector -fno-pic -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-jump-tables \
    -ffp-contract=off -Wall -Werror -Wno-unused-function -c -emit-llvm";

pub fn build() {
    println!("cargo::rerun-if-changed=runtime");
    let root = env::current_dir().expect("cargo runs this in the crate's folder").join("runtime");
    let files = FOLDERS.iter().flat_map(|folder| fs::read_dir(root.join(folder)).expect("the folder is the crate's"));
    let mut sources: Vec<PathBuf> = files.map(|file| file.expect("the folder can be listed").path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    sources.sort();

    let mut names = Vec::new();
    for (triple, library) in [("x86_64-linux-gnu", "runtime-64.bc"), ("i686-linux-gnu", "runtime-32.bc")] {
        let library = output_path(library);
        compile(&sources, triple, &library);
        let listed = run(tool("llvm-nm").args(["--defined-only", "--extern-only", "--just-symbol-name"]).arg(library));
        names.extend(listed.lines().map(str::to_owned));
    }
    names.sort();
    names.dedup();
    fs::write(output_path("runtime-names.rs"), format!("&{names:?}")).expect("cargo's folder can be written");
}

fn compile(sources: &[PathBuf], triple: &str, library: &Path) {
    let mut link = tool("llvm-link");
    for (number, source) in sources.iter().enumerate() {
        let part = output_path(&format!("runtime-part-{number}.bc"));
        run(tool("clang").args(["-target", triple]).args(OPTIONS.split_whitespace()).arg(source).arg("-o").arg(&part));
        link.arg(part);
    }
    run(link.arg("-o").arg(library));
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

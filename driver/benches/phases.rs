//! Prints the time and peak memory of each phase of a compile, beside those of `llc-22`.
//!
//! `cargo bench --bench phases -- FILE...` takes OpenCL modules. With no file, it makes a module of many kernels.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const RUNS: usize = 5;
const KERNELS: usize = 2000;

/// A name, milliseconds and megabytes.
type Measurement = (String, f64, f64);

fn main() {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let mut files: Vec<PathBuf> = std::env::args().skip(1).filter(|it| it != "--bench").map(PathBuf::from).collect();
    if files.is_empty() {
        let (head, kernel) =
            include_str!("../../examples/ageing.ll").split_once("define").expect("the example has a kernel");
        let copies: String =
            (0..KERNELS).map(|copy| format!("define{}", kernel.replace("@step", &format!("@step{copy}")))).collect();
        files.push(scratch.path().join("kernels.ll"));
        fs::write(&files[0], head.to_owned() + &copies).expect("the module is written");
    }
    let output = scratch.path().join("out.spv");
    for target in ["opencl", "vulkan"] {
        let ours = [env!("CARGO_BIN_EXE_spv-compile"), "--timings", "--target", target];
        report(&format!("spv-compile --target {target}"), &ours, &files, &output);
    }
    report("llc-22 -O0", &["llc-22", "-O0", "-mtriple=spirv64-unknown-unknown", "-filetype=obj"], &files, &output);
}

/// Times are summed over the files, each at its best run, and memory is the most that any took.
fn report(title: &str, command: &[&str], files: &[PathBuf], output: &Path) {
    let mut table = Vec::<Measurement>::new();
    let mut compiled = 0;
    for file in files {
        let runs: Option<Vec<Vec<Measurement>>> = (0..RUNS).map(|_| run(command, file, output)).collect();
        let Some(best) = runs.and_then(|runs| runs.into_iter().min_by(|a, b| a[0].1.total_cmp(&b[0].1))) else {
            continue;
        };
        compiled += 1;
        for (name, time, memory) in best {
            match table.iter_mut().find(|row| row.0 == name) {
                Some(row) => (row.1, row.2) = (row.1 + time, row.2.max(memory)),
                None => table.push((name, time, memory)),
            }
        }
    }
    println!("\n{title}: {compiled} of {} compiled", files.len());
    for (name, time, memory) in table.iter() {
        println!("  {name:<20} {time:>10.1} ms {memory:>8.1} MB");
    }
}

/// The whole process, and then its phases. It is capped, because llc runs away on some inputs.
fn run(command: &[&str], file: &Path, output: &Path) -> Option<Vec<Measurement>> {
    let mut capped = Command::new("timeout");
    capped.args(["60", "prlimit", "--as=4000000000", "time", "-f%M"]).args(command).arg(file).arg("-o").arg(output);
    let start = Instant::now();
    let done = capped.output().ok().filter(|done| done.status.success())?;
    let time = start.elapsed().as_secs_f64() * 1e3;
    let log = String::from_utf8_lossy(&done.stderr);
    let process = ("whole process".to_owned(), time, log.lines().last()?.parse::<f64>().ok()? / 1024.0);
    let phase = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [ref name @ .., time, "ms", memory, "MB"] if name != ["total"] => {
            Some((name.join(" "), time.parse().ok()?, memory.parse().ok()?))
        }
        _ => None,
    };
    Some([process].into_iter().chain(log.lines().filter_map(phase)).collect())
}

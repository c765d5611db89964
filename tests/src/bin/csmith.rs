//! Runs Csmith's random C programs on the host and on the drivers. `docs/fuzzing.md` describes it.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use spv_infer::{Options, Source, Target};
use spv_infer_tests::campaign::{Seeds, keep};
use spv_infer_tests::device::{Device, Launch, Session};
use spv_infer_tests::tools;
use spv_infer_tests::validate::validate;

const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-Os"];
const RUNTIME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fuzz/csmith");
/// Csmith does not promise that a program ends.
const HOST_TIMEOUT: Duration = Duration::from_secs(1);

/// Compiles each program at several optimisation levels, and compares its result with the host's.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    seeds: Seeds,
    /// The folder for the failing programs
    #[arg(long, default_value = "target/csmith")]
    failures: PathBuf,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let mut vulkan = Session::new(Device::Vulkan);
    let start = Instant::now();
    let mut programs = 0;
    let mut endless = 0;
    let mut failures = 0;
    for seed in arguments.seeds.since(start) {
        programs += 1;
        let mut csmith = Command::new("csmith");
        csmith.current_dir(folder.path()).args(["--no-argc", "--max-funcs", "3", "--seed", &seed.to_string()]);
        let program = tools::run(&mut csmith, &[], tools::TIMEOUT)?;
        let Some(expected) = run_on_host(&program, folder.path())? else {
            endless += 1;
            continue;
        };
        if let Err(error) =
            LEVELS.iter().try_for_each(|&level| check(&program, level, expected, &mut vulkan).context(level))
        {
            failures += 1;
            let path = keep(&arguments.failures, &format!("{seed}.c"), program)?;
            println!("{}: {:.300}", path.display(), format!("{error:#}").replace('\n', " "));
        }
    }
    let first = arguments.seeds.from;
    let time = start.elapsed();
    println!(
        "{programs} Csmith programs from seed {first} in {time:.0?}: {failures} failed, {endless} did not end on the host"
    );
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn clang(program: &[u8], options: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("clang-22");
    tools::run(command.args(["-w", "-I", RUNTIME, "-x", "c", "-"]).args(options), program, tools::TIMEOUT)
}

/// The program's hash, unless it does not end in time.
fn run_on_host(program: &[u8], folder: &Path) -> Result<Option<u32>> {
    let executable = folder.join("host");
    clang(program, &["-DON_HOST", "-o", &executable.to_string_lossy()])?;
    let Ok(printed) = tools::run(&mut Command::new(executable), &[], HOST_TIMEOUT) else { return Ok(None) };
    Ok(Some(String::from_utf8(printed)?.parse()?))
}

/// OpenCL's module is only validated, because PoCL crashes on the addresses in these programs' initialisers.
fn check(program: &[u8], level: &str, expected: u32, vulkan: &mut Session) -> Result<()> {
    let sources = [Source::new("csmith.bc", clang(program, &[level, "-c", "-emit-llvm", "-o", "-"])?)];
    let compile = |target: Target| {
        let mut options = Options::default();
        options.target = Some(target);
        options.entries = vec!["test".into()];
        options.verify = true;
        let compiled = spv_infer::compile(&sources, &options).with_context(|| target.to_string())?;
        validate(&compiled, &options).with_context(|| target.to_string()).map(|()| compiled)
    };
    compile(Target::OPENCL)?;
    let launch = Launch::new("test", Launch::default_arguments());
    let found = vulkan.execute(compile(Target::VULKAN)?.words(), launch)?.words(0)[0];
    ensure!(found == expected, "the hash is {found}, not {expected}");
    Ok(())
}

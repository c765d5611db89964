//! Differential execution over a range of seeds. `docs/fuzzing.md` describes it.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use spv_infer_tests::campaign::{Seeds, catching_panics, keep, shrink_failure};
use spv_infer_tests::device::{Device, Session};
use spv_infer_tests::generate::bytes_from_seed;
use spv_infer_tests::oracle::{Hardware, Variant, differential};

#[derive(Clone, Copy, ValueEnum)]
enum Targets {
    Both,
    Opencl,
    Vulkan,
    /// Both, but only as far as the validator
    Neither,
}

/// Runs generated programs on the host and on the drivers, and compares the results.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    seeds: Seeds,
    /// How long to spend on shrinking each failure
    #[arg(long, default_value_t = 20)]
    shrink_seconds: u64,
    /// Where to run the compiled programs
    #[arg(long, value_enum, default_value_t = Targets::Both)]
    on: Targets,
    /// The Vulkan device to compile for [default: each in turn]
    #[arg(long, value_enum)]
    profile: Option<Hardware>,
    /// The folder for the failing programs
    #[arg(long, default_value = "target/differential")]
    failures: PathBuf,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let vulkan = arguments.profile.map_or(Device::Vulkan, Hardware::device);
    let devices = match arguments.on {
        Targets::Both => &[Device::OpenCl, vulkan][..],
        Targets::Opencl => &[Device::OpenCl],
        Targets::Vulkan => &[vulkan],
        Targets::Neither => &[],
    };
    let mut sessions: Vec<Session> = devices.iter().map(|&device| Session::new(device)).collect();
    let start = Instant::now();
    let mut programs = 0;
    let mut by_runs = [0; 3];
    let mut failures = 0;
    for seed in arguments.seeds.since(start) {
        programs += 1;
        let mut variant = Variant::of_seed(seed);
        variant.profile = arguments.profile.unwrap_or(variant.profile);
        let mut check = |bytes: &[u8]| catching_panics(|| differential(bytes, variant, &mut sessions));
        let outcome = check(&bytes_from_seed(seed));
        if let Ok(passed) = &outcome {
            by_runs[passed.runs] += 1;
            if let Some(tool) = passed.overruled {
                println!("seed {seed}: {tool} disagrees with LLVM's optimiser and with the others");
            }
        }
        let Err(error) = outcome else { continue };
        let (_, error) =
            shrink_failure(&bytes_from_seed(seed), error, arguments.shrink_seconds, |bytes| check(bytes).err());
        failures += 1;
        let causes: Vec<String> = error.chain().skip(1).map(ToString::to_string).collect();
        let causes = causes.join(": ");
        let text = format!("{error}\n; {}\n", causes.replace('\n', "\n; "));
        let path = keep(&arguments.failures, &format!("{seed}.ll"), text)?;
        println!("{}: {:.200}", path.display(), causes.replace('\n', " "));
    }
    let [none, one, both] = by_runs;
    println!(
        "{programs} programs from seed {} in {:.0?}: {failures} failed, {both} ran on both drivers, {one} on one, {none} on neither",
        arguments.seeds.from,
        start.elapsed()
    );
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

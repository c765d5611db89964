//! Differential execution over a range of seeds. `docs/fuzzing.md` describes it.

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use spv_infer_tests::device::{Device, Session};
use spv_infer_tests::generate::{bytes_from_seed, shrink};
use spv_infer_tests::oracle::{Failure, Hardware, Variant, differential};
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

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
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many programs to run, at most
    #[arg(long, default_value_t = u64::MAX)]
    count: u64,
    /// How long to go on for
    #[arg(long, default_value_t = 600)]
    seconds: u64,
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
    let (start, mut programs, mut by_runs, mut failures) = (Instant::now(), 0, [0; 3], 0);
    while programs < arguments.count && start.elapsed() < Duration::from_secs(arguments.seconds) {
        let seed = arguments.from + programs;
        programs += 1;
        let mut variant = Variant::of_seed(seed);
        variant.profile = arguments.profile.unwrap_or(variant.profile);
        let mut check = |bytes: &[u8]| {
            std::panic::catch_unwind(AssertUnwindSafe(|| differential(bytes, variant, &mut sessions)))
                .unwrap_or_else(|_| Err(anyhow::anyhow!("the compiler panicked").context("")))
        };
        let outcome = check(&bytes_from_seed(seed));
        if let Ok(passed) = &outcome {
            by_runs[passed.runs] += 1;
            if let Some(tool) = passed.overruled {
                println!("seed {seed}: {tool} disagrees with LLVM's optimiser and with the others");
            }
        }
        let Err(mut error) = outcome else { continue };
        let deadline = Instant::now() + Duration::from_secs(arguments.shrink_seconds);
        shrink(&bytes_from_seed(seed), |bytes| {
            let smaller = (Instant::now() < deadline).then(|| check(bytes).err()).flatten();
            smaller.filter(|smaller| kind(smaller) == kind(&error)).map(|smaller| error = smaller).is_some()
        });
        failures += 1;
        let causes: Vec<String> = error.chain().skip(1).map(ToString::to_string).collect();
        let (path, causes) = (arguments.failures.join(format!("{seed}.ll")), causes.join(": "));
        std::fs::create_dir_all(&arguments.failures).context("creating the folder for failures")?;
        std::fs::write(&path, format!("{error}\n; {}\n", causes.replace('\n', "\n; ")))?;
        println!("{}: {:.200}", path.display(), causes.replace('\n', " "));
    }
    let [none, one, both] = by_runs;
    println!(
        "{programs} programs from seed {} in {:.0?}: {failures} failed, {both} ran on both drivers, {one} on one, {none} on neither",
        arguments.from,
        start.elapsed()
    );
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Tells a failure from another while its program shrinks. A panic has no `Failure`.
fn kind(error: &anyhow::Error) -> Option<Failure> {
    error.downcast_ref().copied()
}

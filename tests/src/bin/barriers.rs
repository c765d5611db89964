//! Runs generated kernels of many invocations over a range of seeds. `docs/fuzzing.md` describes it.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use clap::{Parser, ValueEnum};
use spv_infer_tests::campaign::{Seeds, catching_panics, keep, shrink_failure};
use spv_infer_tests::device::{Device, Session};
use spv_infer_tests::generate::barriers::Feature;
use spv_infer_tests::generate::barriers::syntax::Dialect;
use spv_infer_tests::generate::bytes_from_seed;
use spv_infer_tests::oracle::{Agreement, Build, Trial};

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// PoCL
    Opencl,
    /// lavapipe
    Vulkan,
    /// Intel's driver, with subgroups of 32
    Intel,
    /// lavapipe, with subgroups of 32, for blocks of up to 16 threads
    ShortWarp,
}

impl Target {
    fn device(self) -> Device {
        match self {
            Self::Opencl => Device::OpenCl,
            Self::Vulkan => Device::Vulkan,
            Self::Intel => Device::Intel,
            Self::ShortWarp => Device::ShortWarp,
        }
    }
}

/// Runs generated kernels with barriers, warps and locks on host threads and on the drivers, and compares the results.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    seeds: Seeds,
    /// Where to run the kernels
    #[arg(long, value_enum, value_delimiter = ',', default_value = "opencl,vulkan,intel,short-warp")]
    on: Vec<Target>,
    /// The language of every kernel [default: each in turn]
    #[arg(long, value_enum)]
    dialect: Option<Dialect>,
    /// Features that no kernel has
    #[arg(long, value_enum, value_delimiter = ',')]
    without: Vec<Feature>,
    /// Never drop the `convergent` attribute
    #[arg(long)]
    convergent: bool,
    /// Never overrule a driver
    #[arg(long)]
    strict: bool,
    /// How many kernels to work on at once
    #[arg(long, default_value = "2")]
    jobs: NonZero<usize>,
    /// How long a driver may take over a kernel
    #[arg(long, default_value_t = 60)]
    driver_seconds: u64,
    /// How long to spend on shrinking each failure
    #[arg(long, default_value_t = 20)]
    shrink_seconds: u64,
    /// The folder for the failing kernels
    #[arg(long, default_value = "target/barriers")]
    failures: PathBuf,
    /// Write the kernels that pass there too
    #[arg(long)]
    keep_all: bool,
}

/// What became of one kernel.
#[derive(Default)]
struct Verdict {
    passes: Vec<(Device, Agreement)>,
    failures: Vec<Device>,
    /// The reference or LLVM failed, so no device ran it.
    is_unusable: bool,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let start = Instant::now();
    let seeds = Mutex::new(arguments.seeds.since(start));
    let work = || {
        let mut worker = Worker::new(&arguments);
        let next_seed = || seeds.lock().expect("taking a seed does not panic").next();
        std::iter::from_fn(next_seed).map(|seed| worker.run(seed)).collect::<Result<Vec<_>>>()
    };
    let by_worker: Result<Vec<_>> = thread::scope(|scope| {
        let workers: Vec<_> = (0..arguments.jobs.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker catches the compiler's panics")).collect()
    });
    let verdicts: Vec<Verdict> = by_worker?.into_iter().flatten().collect();

    let failed = verdicts.iter().filter(|verdict| verdict.is_unusable || !verdict.failures.is_empty()).count();
    println!(
        "{} kernels from seed {} in {:.0?}: {failed} failed",
        verdicts.len(),
        arguments.seeds.from,
        start.elapsed()
    );
    for device in arguments.on.iter().map(|target| target.device()) {
        let passes =
            |agreement| verdicts.iter().filter(|verdict| verdict.passes.contains(&(device, agreement))).count();
        let failures = verdicts.iter().filter(|verdict| verdict.failures.contains(&device)).count();
        let [agreed, overruled] = [Agreement::Agreed, Agreement::Overruled].map(passes);
        println!("  {}: {agreed} agreed, {overruled} overruled, {failures} failed", device.target());
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Worker<'a> {
    arguments: &'a Arguments,
    sessions: Vec<Session>,
    arbiter: Option<Session>,
}

impl<'a> Worker<'a> {
    fn new(arguments: &'a Arguments) -> Self {
        let session = |device| Session::with_timeout(device, Duration::from_secs(arguments.driver_seconds));
        let sessions = arguments.on.iter().map(|target| session(target.device())).collect();
        let arbiter = (!arguments.strict).then(|| session(Device::IntelUnthreaded));
        Self { arguments, sessions, arbiter }
    }

    fn run(&mut self, seed: u64) -> Result<Verdict> {
        let command = self.arguments.command(seed);
        let trial = match self.arguments.trial(seed, &bytes_from_seed(seed)) {
            Ok(trial) => trial,
            Err(error) => {
                println!("seed {seed}: {error:#}\n  {command}");
                return Ok(Verdict { is_unusable: true, ..Verdict::default() });
            }
        };
        let mut verdict = Verdict::default();
        let mut errors = Vec::new();
        for session in self.sessions.iter_mut().filter(|session| trial.runs_on(session.device)) {
            match catching_panics(|| trial.check(session, self.arbiter.as_mut())) {
                Ok(agreement) => verdict.passes.push((session.device, agreement)),
                Err(error) => {
                    verdict.failures.push(session.device);
                    errors.push(error);
                }
            }
        }
        for (device, _) in verdict.passes.iter().filter(|(_, agreement)| *agreement == Agreement::Overruled) {
            println!(
                "seed {seed}: {device:?} crashes in its optimiser, or is wrong where Intel's without jump threading is right"
            );
        }
        if errors.is_empty() && !self.arguments.keep_all {
            return Ok(verdict);
        }
        let notes: Vec<_> = errors.iter().map(|error| format!("{error:#}")).chain([command.clone()]).collect();
        let path = self.write(&seed.to_string(), &trial, &notes.join("\n"))?;
        let summary: String =
            errors.iter().map(|error| format!("\n  {:.200}", format!("{error:#}").replace('\n', " "))).collect();
        println!("{}{summary}\n  {command}", path.display());
        if let Some(error) = errors.into_iter().next() {
            self.shrink(seed, verdict.failures[0], error)?;
        }
        Ok(verdict)
    }

    /// Keeps a smaller kernel that fails on `device` at the same step, if there is time to find one.
    fn shrink(&mut self, seed: u64, device: Device, error: Error) -> Result<()> {
        let arguments = self.arguments;
        let session = self.sessions.iter_mut().find(|session| session.device == device).expect("the kernel ran on it");
        let bytes = bytes_from_seed(seed);
        let (smaller, error) = shrink_failure(&bytes, error, arguments.shrink_seconds, |bytes| {
            catching_panics(|| arguments.trial(seed, bytes)?.check(session, self.arbiter.as_mut())).err()
        });
        if smaller != bytes {
            self.write(&format!("{seed}-shrunk"), &arguments.trial(seed, &smaller)?, &format!("{error:#}"))?;
        }
        Ok(())
    }

    /// Writes the source with `notes` at its head, and the IR beside it. Returns the source's path.
    fn write(&self, name: &str, trial: &Trial, notes: &str) -> Result<PathBuf> {
        let Trial { kernel, build, .. } = trial;
        let folder = &self.arguments.failures;
        let devices: Vec<_> = self.sessions.iter().map(|it| it.device).filter(|&it| trial.runs_on(it)).collect();
        keep(folder, &format!("{name}.ll"), trial.file_test(&devices))?;
        let attribute = if build.is_convergent(kernel) { "with" } else { "without" };
        let launch =
            format!("{:?} blocks of {:?}, at -O{} {attribute} `convergent`", kernel.grid, kernel.block, build.level);
        let source = format!("// {}\n// {launch}\n{}", notes.replace('\n', "\n// "), kernel.source());
        keep(folder, &format!("{name}.{}", kernel.dialect.extension()), source)
    }
}

impl Arguments {
    fn trial(&self, seed: u64, bytes: &[u8]) -> Result<Trial> {
        let mut build = Build::of_seed(seed);
        build.dialect = self.dialect.unwrap_or(build.dialect);
        build.drops_convergent &= !self.convergent;
        Trial::new(bytes, build, &self.without)
    }

    /// The command that runs this seed's kernel alone.
    fn command(&self, seed: u64) -> String {
        let mut command = format!("target/debug/barriers --from {seed} --count 1");
        command.extend(self.dialect.map(|dialect| format!(" --dialect {}", name(dialect))));
        command.extend(self.without.iter().map(|&feature| format!(" --without {}", name(feature))));
        command.extend(self.convergent.then_some(" --convergent"));
        command.extend(self.strict.then_some(" --strict"));
        command
    }
}

fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

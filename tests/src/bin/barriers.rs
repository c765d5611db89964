//! Runs generated kernels of many invocations over a range of seeds. `docs/fuzzing.md` describes it.

use anyhow::{Error, Result};
use clap::{Parser, ValueEnum};
use spv_infer_tests::campaign::{Seeds, catching_panics, keep, shrink_failure};
use spv_infer_tests::device::{Device, Session};
use spv_infer_tests::generate::barriers::Feature;
use spv_infer_tests::generate::barriers::syntax::Dialect;
use spv_infer_tests::generate::bytes_from_seed;
use spv_infer_tests::oracle::{Build, Trial};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// PoCL
    Opencl,
    /// lavapipe
    Vulkan,
    /// Intel's driver, with subgroups of 32
    Intel,
}

impl Target {
    fn device(self) -> Device {
        match self {
            Self::Opencl => Device::OpenCl,
            Self::Vulkan => Device::Vulkan,
            Self::Intel => Device::Intel,
        }
    }
}

/// Runs generated kernels with barriers, warps and locks on host threads and on the drivers, and compares the results.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    seeds: Seeds,
    /// Where to run the kernels
    #[arg(long, value_enum, value_delimiter = ',', default_value = "opencl,vulkan,intel")]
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

/// For each device that a kernel ran on, whether it passed there. It is `None` if the kernel got no further than the host.
type Verdicts = Option<Vec<(Device, bool)>>;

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
    let kernels = by_worker?.concat();

    let has_passed = |verdicts: &Verdicts| verdicts.as_ref().is_some_and(|all| all.iter().all(|&(_, passed)| passed));
    let failures = kernels.iter().filter(|verdicts| !has_passed(verdicts)).count();
    println!(
        "{} kernels from seed {} in {:.0?}: {failures} failed",
        kernels.len(),
        arguments.seeds.from,
        start.elapsed()
    );
    for device in arguments.on.iter().map(|target| target.device()) {
        let count = |passed| kernels.iter().flatten().flatten().filter(|&&verdict| verdict == (device, passed)).count();
        println!("  {}: {} passed, {} failed", device.target(), count(true), count(false));
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Worker<'a> {
    arguments: &'a Arguments,
    sessions: Vec<Session>,
}

impl<'a> Worker<'a> {
    fn new(arguments: &'a Arguments) -> Self {
        let timeout = Duration::from_secs(arguments.driver_seconds);
        let sessions = arguments.on.iter().map(|target| Session::with_timeout(target.device(), timeout)).collect();
        Self { arguments, sessions }
    }

    fn run(&mut self, seed: u64) -> Result<Verdicts> {
        let arguments = self.arguments;
        let bytes = bytes_from_seed(seed);
        let trial = match arguments.trial(seed, &bytes) {
            Ok(trial) => trial,
            Err(error) => {
                println!("seed {seed}: {error:#}\n  {}", arguments.command(seed));
                return Ok(None);
            }
        };
        let mut verdicts = Vec::new();
        let mut errors = Vec::new();
        for (index, session) in self.sessions.iter_mut().enumerate().filter(|(_, it)| trial.runs_on(it.device)) {
            let outcome = catching_panics(|| trial.check(session));
            verdicts.push((session.device, outcome.is_ok()));
            errors.extend(outcome.err().map(|error| (index, error)));
        }
        if !errors.is_empty() {
            self.report(seed, &trial, errors)?;
        } else if arguments.keep_all {
            self.write(&seed.to_string(), &trial, &arguments.command(seed))?;
        }
        Ok(Some(verdicts))
    }

    /// Keeps the kernel, and a smaller one that fails as the first of `errors` does. Each comes with its session's index.
    fn report(&mut self, seed: u64, trial: &Trial, mut errors: Vec<(usize, Error)>) -> Result<()> {
        let arguments = self.arguments;
        let mut notes: Vec<_> = errors.iter().map(|(_, error)| format!("{error:#}")).collect();
        let (index, error) = errors.remove(0);
        if self.sessions[index].device == Device::OpenCl && self.is_right_on_intel(trial) {
            notes.push("Intel's driver gets the right result from PoCL's module".to_owned());
        }
        let summary: String = notes.iter().map(|note| format!("\n  {:.200}", note.replace('\n', " "))).collect();
        notes.push(arguments.command(seed));
        let path = self.write(&seed.to_string(), trial, &notes.join("\n"))?;
        println!("{}{summary}\n  {}", path.display(), arguments.command(seed));

        let session = &mut self.sessions[index];
        let bytes = bytes_from_seed(seed);
        let (smaller, error) = shrink_failure(&bytes, error, arguments.shrink_seconds, |bytes| {
            catching_panics(|| arguments.trial(seed, bytes)?.check(session)).err()
        });
        if smaller != bytes {
            self.write(&format!("{seed}-shrunk"), &arguments.trial(seed, &smaller)?, &format!("{error:#}"))?;
        }
        Ok(())
    }

    /// A second opinion, since PoCL rewrites the control flow around barriers and has faults of its own there.
    fn is_right_on_intel(&mut self, trial: &Trial) -> bool {
        let intel = self.sessions.iter_mut().find(|session| session.device == Device::Intel);
        intel.is_some_and(|intel| catching_panics(|| trial.check_module_for(Device::OpenCl, intel)).is_ok())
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
        command
    }
}

fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

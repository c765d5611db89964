//! What the programs that run a range of seeds share: their options, and shrinking and keeping a failure.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow};

use crate::generate::shrink;
use crate::oracle::Failure;

#[derive(clap::Args)]
pub struct Seeds {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    pub from: u64,
    /// How many programs to run, at most
    #[arg(long, default_value_t = u64::MAX)]
    count: u64,
    /// How long to go on for
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

impl Seeds {
    /// Each seed in turn, until the time that began at `start` is up.
    pub fn since(&self, start: Instant) -> impl Iterator<Item = u64> {
        let time = Duration::from_secs(self.seconds);
        (self.from..self.from.saturating_add(self.count)).take_while(move |_| start.elapsed() < time)
    }
}

/// Makes an error of a panic, so that the campaign goes on.
pub fn catching_panics<T>(check: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|_| Err(anyhow!("the compiler panicked").context("")))
}

/// The smallest bytes that are found in `seconds` to fail at the same step as `error`, and their own error.
pub fn shrink_failure(
    bytes: &[u8],
    mut error: Error,
    seconds: u64,
    mut check: impl FnMut(&[u8]) -> Option<Error>,
) -> (Vec<u8>, Error) {
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let bytes = shrink(bytes, |bytes| {
        let smaller = (Instant::now() < deadline).then(|| check(bytes)).flatten();
        smaller.filter(|smaller| step(smaller) == step(&error)).map(|smaller| error = smaller).is_some()
    });
    (bytes, error)
}

/// A panic has no `Failure`.
fn step(error: &Error) -> Option<Failure> {
    error.downcast_ref().copied()
}

/// Writes a file in the folder for failures, and returns its path.
pub fn keep(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::create_dir_all(folder).context("creating the folder for failures")?;
    fs::write(&path, contents)?;
    Ok(path)
}

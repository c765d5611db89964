//! Execution on PoCL and lavapipe, in a child process because drivers crash and hang.

mod image;
mod launch;
mod opencl;
mod session;
mod vulkan;

pub use image::{Channel, Image, Order, Sampler, Shape};
pub use launch::{Argument, Launch, Outcome, Slot};
pub use session::Session;
pub(crate) use vulkan::is_shader;

use crate::tools;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

/// PoCL prints to the child's standard output, so this separates a launch's text from its line of JSON.
const OUTCOME_MARK: &str = "\u{1e}outcome\u{1e}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Device {
    OpenCl,
    Vulkan,
}

#[derive(Serialize, Deserialize)]
struct Job {
    device: Device,
    words: Vec<u32>,
    launches: Vec<Launch>,
}

impl Device {
    /// The device that runs modules compiled for `target`.
    pub fn of(target: &spv_infer::Target) -> Self {
        if target.to_string().starts_with("vulkan") { Self::Vulkan } else { Self::OpenCl }
    }

    /// Runs the launches in order on a valid module. They share its program-scope variables and nothing else.
    pub fn execute(self, words: &[u32], launches: &[Launch]) -> Result<Vec<Outcome>> {
        self.execute_within(tools::TIMEOUT, words, launches)
    }

    fn command(self, cache: &Path) -> Result<Command> {
        let mut command = Command::new(runner()?);
        match self {
            Self::OpenCl => command
                .env("OCL_ICD_VENDORS", tools::installed("opencl/etc/OpenCL/vendors")?)
                .env("POCL_CACHE_DIR", cache)
                .env("POCL_WORK_GROUP_SPECIALIZATION", "0"),
            Self::Vulkan => command
                .env_remove("VK_DRIVER_FILES")
                .env("VK_ICD_FILENAMES", lavapipe()?)
                .env("MESA_SHADER_CACHE_DISABLE", "true"),
        };
        Ok(command)
    }

    pub fn execute_within(self, timeout: Duration, words: &[u32], launches: &[Launch]) -> Result<Vec<Outcome>> {
        let job = serde_json::to_vec(&Job { device: self, words: words.to_vec(), launches: launches.to_vec() })?;
        let cache = tempfile::tempdir()?;
        let output = tools::run(&mut self.command(cache.path())?, &job, timeout)?;

        let (output, mut outcomes) = (String::from_utf8_lossy(&output), Vec::new());
        let mut rest = &*output;
        while let Some((printed, tail)) = rest.split_once(OUTCOME_MARK) {
            let json;
            (json, rest) = tail.split_once('\n').context("the runner's output is cut short")?;
            let mut outcome: Outcome = serde_json::from_str(json)?;
            outcome.printed.push_str(printed);
            outcomes.push(outcome);
        }
        ensure!(outcomes.len() == launches.len(), "the runner ended after {} launches", outcomes.len());
        Ok(outcomes)
    }
}

fn lavapipe() -> Result<PathBuf> {
    let manifests = fs::read_dir(tools::installed("vulkan/share/vulkan/icd.d")?)?;
    let manifest = manifests.flatten().find(|entry| entry.file_name().to_string_lossy().starts_with("lvp_icd"));
    Ok(manifest.context("lavapipe is missing: run scripts/install-test-tools")?.path())
}

/// Cargo puts binaries beside each other, and tests and examples one folder below them.
fn runner() -> Result<PathBuf> {
    if let Some(path) = env::var_os("SPV_INFER_DEVICE_RUNNER") {
        return Ok(path.into());
    }
    let executable = env::current_exe()?;
    let mut nearby = executable.ancestors().skip(1).take(2).map(|folder| folder.join("device-runner"));
    nearby.find(|path| path.is_file()).context(
        "device-runner is missing: run `cargo build -p spv-infer-tests`, or set SPV_INFER_DEVICE_RUNNER to its path",
    )
}

/// The whole of `device-runner`: reads jobs from standard input, one a line, and writes each launch's outcome.
pub fn serve() -> Result<()> {
    // PoCL keeps its library of built-in functions loaded only while a context lives.
    let mut first_driver = None;
    for line in io::stdin().lines() {
        let job: Job = serde_json::from_str(&line?)?;
        match job.device {
            Device::OpenCl => {
                let driver = opencl::Driver::load(&job.words)?;
                report(&job.launches, |launch| driver.run(launch))?;
                first_driver.get_or_insert(driver);
            }
            Device::Vulkan => {
                let mut driver = vulkan::Driver::load(&job.words)?;
                report(&job.launches, |launch| driver.run(launch))?;
            }
        }
    }
    Ok(())
}

fn report(launches: &[Launch], mut run: impl FnMut(&Launch) -> Result<Outcome>) -> Result<()> {
    for (index, launch) in launches.iter().enumerate() {
        let outcome = launch.check().and_then(|()| run(launch));
        let outcome = outcome.with_context(|| format!("launch {} of `{}`", index + 1, launch.entry))?;
        writeln!(io::stdout(), "{OUTCOME_MARK}{}", serde_json::to_string(&outcome)?)?;
    }
    Ok(())
}

//! Execution on PoCL, lavapipe and Intel's CPU driver, in a child process because drivers crash and hang.
//!
//! The child uses `spv_infer::run`, and has only a module's words to go by.

mod drivers;
mod launch;
mod runner;
mod session;
mod webgpu;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use drivers::{Validation, run_validated, use_test_drivers};
pub use launch::{Address, Argument, Launch, Outcome, Slot};
pub use runner::serve;
use serde::{Deserialize, Serialize};
pub use session::Session;

use crate::tools;

/// PoCL prints to the child's standard output, so this separates a launch's text from its line of JSON.
const OUTCOME_MARK: &str = "\u{1e}outcome\u{1e}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Device {
    OpenCl,
    /// Intel's OpenCL driver for CPUs, which has subgroups of 32.
    Intel,
    /// The same, without the pass of its optimiser that may copy a barrier.
    IntelUnthreaded,
    Vulkan,
    /// lavapipe, with subgroups of 32. It runs only the first 16 lanes of each, so a block may have no more threads.
    ShortWarp,
    /// lavapipe, through wgpu.
    WebGpu,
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
        match target.to_string() {
            name if name.starts_with("vulkan") => Self::Vulkan,
            name if name.starts_with("opencl") => Self::OpenCl,
            _ => Self::WebGpu,
        }
    }

    /// The device that a file test names in place of a target, to have its warps compiled as subgroups.
    pub fn with_warps(name: &str) -> Option<Self> {
        [Self::Intel, Self::ShortWarp].into_iter().find(|device| device.target() == name)
    }

    /// The name of the device's usual target, as a file test spells it.
    pub fn target(self) -> &'static str {
        match self {
            Self::OpenCl => "opencl",
            Self::Intel | Self::IntelUnthreaded => "intel",
            Self::Vulkan => "vulkan",
            Self::ShortWarp => "short-warp",
            Self::WebGpu => "webgpu",
        }
    }

    pub fn is_opencl(self) -> bool {
        matches!(self, Self::OpenCl | Self::Intel | Self::IntelUnthreaded)
    }

    /// Runs the launches in order on a valid module. They share its variables, and each has its own buffers.
    pub fn execute(self, words: &[u32], launches: &[Launch]) -> Result<Vec<Outcome>> {
        self.execute_within(tools::TIMEOUT, words, launches)
    }

    pub fn execute_within(self, timeout: Duration, words: &[u32], launches: &[Launch]) -> Result<Vec<Outcome>> {
        let job = serde_json::to_vec(&Job { device: self, words: words.to_vec(), launches: launches.to_vec() })?;
        let cache = tempfile::tempdir()?;
        let mut command = self.command(cache.path())?;
        // The layer would be in the times of a launch that is repeated to be timed.
        let is_validated = self == Self::Vulkan && launches.iter().all(|launch| launch.repeats == 0);
        let validation = is_validated.then(|| Validation::enable(&mut command)).transpose()?;
        let mut output = String::from_utf8_lossy(&tools::run(&mut command, &job, timeout)?).into_owned();
        if let Some(validation) = validation {
            output = validation.check(&output)?;
        }

        let mut rest = &*output;
        let mut outcomes = Vec::new();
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

    fn command(self, cache: &Path) -> Result<Command> {
        let mut command = Command::new(runner()?);
        use_test_drivers(&mut command, cache)?;
        match self {
            Self::Intel => drivers::use_intel_driver(&mut command)?,
            Self::IntelUnthreaded => {
                drivers::use_intel_driver(&mut command)?;
                command.env("CL_CONFIG_LLVM_OPTIONS", "-opt-disable=jump-threading");
            }
            Self::ShortWarp => _ = command.env("LP_NATIVE_VECTOR_WIDTH", "1024"),
            Self::OpenCl | Self::Vulkan | Self::WebGpu => {}
        }
        Ok(command)
    }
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

//! One runner for many modules, because PoCL takes seconds to start.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::{Device, Job, Launch, OUTCOME_MARK, Outcome};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Session {
    pub device: Device,
    timeout: Duration,
    runner: Option<Runner>,
}

struct Runner {
    child: Child,
    outcomes: Receiver<String>,
    modules: usize,
    folder: TempDir,
}

impl Session {
    pub fn new(device: Device) -> Self {
        Self::with_timeout(device, TIMEOUT)
    }

    pub fn with_timeout(device: Device, timeout: Duration) -> Self {
        Self { device, timeout, runner: None }
    }

    /// Runs one launch of a valid module. After a failure, the next starts a new runner.
    pub fn execute(&mut self, words: &[u32], launch: Launch) -> Result<Outcome> {
        // Drivers keep something of each module. lavapipe keeps much, and starts quickly.
        let most_modules = if self.device.is_opencl() { 200 } else { 25 };
        let fresh = self.runner.take().filter(|runner| runner.modules < most_modules);
        let mut runner = fresh.map_or_else(|| Runner::start(self.device), Ok)?;
        let job = serde_json::to_string(&Job { device: self.device, words: words.to_vec(), launches: vec![launch] })?;
        runner.child.stdin.as_mut().context("the runner has no input")?.write_all((job + "\n").as_bytes())?;
        let Ok(outcome) = runner.outcomes.recv_timeout(self.timeout) else {
            runner.child.kill()?;
            let status = runner.child.wait()?;
            let errors = std::fs::read(runner.folder.path().join("errors"))?;
            bail!("the driver gave no result ({status}): {}", String::from_utf8_lossy(&errors).trim_end());
        };
        runner.modules += 1;
        self.runner = Some(runner);
        Ok(serde_json::from_str(&outcome)?)
    }
}

impl Runner {
    fn start(device: Device) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let errors = std::fs::File::create(folder.path().join("errors"))?;
        let mut child =
            device.command(folder.path())?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn()?;
        let output = child.stdout.take().context("the runner has no output")?;
        let (sender, outcomes) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines
                .filter_map(|line| Some(line.split_once(OUTCOME_MARK)?.1.to_owned()))
                .try_for_each(|json| sender.send(json))
        });
        Ok(Self { child, outcomes, modules: 0, folder })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // It has ended already if either fails.
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

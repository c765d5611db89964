//! How long each phase took.

use std::time::{Duration, Instant};

use spv_infer_import::peak_memory;

/// To ask for the peak memory takes longer than most phases of a small module, so it is asked for only this often.
const MEMORY_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Clone, Debug)]
pub struct Timings {
    last: Instant,
    /// When the peak memory was last asked for, and what it was.
    peak: (Instant, u64),
    /// Each phase's name and time, and the process's peak memory in bytes when it ended.
    pub phases: Vec<(&'static str, Duration, u64)>,
}

impl Timings {
    pub fn start() -> Self {
        let now = Instant::now();
        Self { last: now, peak: (now, peak_memory()), phases: Vec::new() }
    }

    /// Charges the time since the last call to `phase`.
    pub fn end(&mut self, phase: &'static str) {
        let now = Instant::now();
        if now - self.peak.0 >= MEMORY_INTERVAL {
            self.peak = (now, peak_memory());
        }
        self.phases.push((phase, now - std::mem::replace(&mut self.last, now), self.peak.1));
    }
}

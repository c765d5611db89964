//! How long each phase took.

use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Timings {
    last: Instant,
    /// Each phase's name and time, and the process's peak memory in bytes when it ended.
    pub phases: Vec<(&'static str, Duration, u64)>,
}

impl Timings {
    pub fn start() -> Self {
        Self { last: Instant::now(), phases: Vec::new() }
    }

    /// Charges the time since the last call to `phase`.
    pub fn end(&mut self, phase: &'static str) {
        let now = Instant::now();
        self.phases.push((phase, now - std::mem::replace(&mut self.last, now), spv_infer_import::peak_memory()));
    }
}

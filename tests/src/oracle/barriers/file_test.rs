//! Writes a trial down, so that it can be read, and run as a file test.

use super::Trial;
use crate::device::Device;
use crate::generate::WORDS;

impl Trial {
    /// The kernel's optimised IR, under the directives that launch it on `devices` and state its result.
    pub fn file_test(&self, devices: &[Device]) -> String {
        let launch = self.launch();
        let targets: Vec<_> = devices.iter().map(|device| device.target()).collect();
        let mut directives = vec![
            format!("TARGETS: {}", targets.join(" ")),
            format!("FLAGS: {}", self.build.flags()),
            format!("RUN: test global={} local={}", joined(&launch.global, ","), joined(&launch.local, ",")),
            format!("ARG: buffer 0*{}", self.expected.out.len()),
        ];
        directives.extend(self.expected.out.chunks(8).map(|words| format!("EXPECT: {}", joined(words, " "))));
        directives.push(format!("ARG: buffer 1..{}", WORDS + 1));
        directives.extend(self.must_report_panic().then(|| "PANICS: panic".to_owned()));
        directives.iter().map(|directive| format!("; {directive}\n")).collect::<String>() + &self.ir
    }
}

fn joined(numbers: &[impl ToString], separator: &str) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

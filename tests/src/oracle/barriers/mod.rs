//! Runs a kernel of many invocations on host threads and on the drivers, and compares what they write.

mod build;
mod file_test;

pub use build::Build;

use super::differential::{Failure, compile_for};
use super::threads::{self, Expected, Order};
use crate::case;
use crate::device::{Argument, Device, Launch, Outcome, Session};
use crate::generate::barriers::syntax::{Array, Dialect, Kernel};
use crate::generate::barriers::{Feature, kernel};
use crate::generate::input;
use anyhow::{Context, Error, Result, bail, ensure};

/// A kernel that is ready to be compiled, with what it must do.
pub struct Trial {
    pub kernel: Kernel,
    pub build: Build,
    ir: String,
    expected: Expected,
}

impl Trial {
    /// A failure here is the generator's or LLVM's, and not the compiler's.
    pub fn new(bytes: &[u8], build: Build, without: &[Feature]) -> Result<Self> {
        let kernel = kernel(bytes, build.dialect, without);
        let expected = threads::run(&kernel, Order::LowestFirst).context(Failure::Host)?;
        let ir = build.ir(&kernel).context(Failure::Host)?;
        Ok(Self { kernel, build, ir, expected })
    }

    /// Subgroups of 32 change only the dialects that have warps.
    pub fn runs_on(&self, device: Device) -> bool {
        device != Device::Intel || matches!(self.kernel.dialect, Dialect::Cuda | Dialect::Hip)
    }

    /// Compiles the kernel for a device, and runs it there. Each error has a [`Failure`].
    pub fn check(&self, session: &mut Session) -> Result<()> {
        self.check_module_for(session.device, session)
    }

    /// Runs the module that is meant for `device` on any driver that can read it.
    pub fn check_module_for(&self, device: Device, session: &mut Session) -> Result<()> {
        let compiled = compile_for(device, &self.ir, &case::options(device.target(), &self.build.flags())?)?;
        let outcome = session.execute(compiled.words(), self.launch()).context(Failure::Crashed(device))?;
        self.compare(&outcome).map_err(|error| self.blame(error, device))
    }

    /// Before a wrong result counts against the compiler, the reference looks for a race.
    fn blame(&self, error: Error, device: Device) -> Error {
        if threads::run(&self.kernel, Order::HighestFirst).is_ok_and(|other| other == self.expected) {
            return error.context(Failure::WrongResult(device));
        }
        error.context("the reference's result depends on the order of its threads").context(Failure::Host)
    }

    fn launch(&self) -> Launch {
        let Kernel { block, grid, .. } = &self.kernel;
        Launch {
            global: block.iter().zip(grid).map(|(size, count)| (size * count) as usize).collect(),
            local: block.iter().map(|&size| size as usize).collect(),
            may_panic: self.expected.panics,
            ..Launch::new("test", vec![Argument::words(vec![0; self.expected.out.len()]), Argument::words(input())])
        }
    }

    fn compare(&self, outcome: &Outcome) -> Result<()> {
        let found = outcome.words(0);
        let expected = &self.expected.out;
        let wrong: Vec<_> = (0..expected.len()).filter(|&index| found[index] != expected[index]).collect();
        if let Some(&first) = wrong.first() {
            let stride = self.kernel.length(Array::Out) as usize;
            let place = format!("word {} of block {}", first % stride, first / stride);
            bail!(
                "{} of {} words are wrong: {place} is {}, not {}",
                wrong.len(),
                found.len(),
                found[first],
                expected[first]
            );
        }
        ensure!(!self.must_report_panic() || outcome.panic.is_some(), "no panic was reported");
        Ok(())
    }

    fn must_report_panic(&self) -> bool {
        self.build.reports_panics && self.expected.panics
    }
}

//! Runs a kernel of many invocations on host threads and on the drivers, and compares what they write.

mod build;
mod file_test;

use anyhow::{Context, Error, Result, bail, ensure};
pub use build::Build;

use super::differential::{Failure, compile_for};
use super::threads::{self, Expected, Order};
use crate::case;
use crate::device::{Argument, Device, Launch, Outcome, Session};
use crate::generate::barriers::syntax::{Array, Dialect, Kernel};
use crate::generate::barriers::{Feature, kernel};
use crate::generate::input;

/// A kernel that is ready to be compiled, with what it must do.
pub struct Trial {
    pub kernel: Kernel,
    pub build: Build,
    ir: String,
    expected: Expected,
}

/// How a driver's result stands to the reference's, for a kernel that passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    Agreed,
    /// The driver is wrong, by the word of another.
    Overruled,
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
        let has_warps = matches!(self.kernel.dialect, Dialect::Cuda | Dialect::Hip);
        match device {
            Device::Intel => has_warps,
            Device::ShortWarp => has_warps && self.kernel.block.iter().product::<u32>() <= 16,
            _ => true,
        }
    }

    /// Compiles the kernel for a device, and runs it there. Each error has a [`Failure`].
    ///
    /// OpenCL's drivers rewrite the control flow around barriers, and have faults of their own there. One is overruled
    /// if there is an `arbiter`, and that gets the right result from the same module, or if the driver's own optimiser
    /// crashes on a module that is valid.
    pub fn check(&self, session: &mut Session, arbiter: Option<&mut Session>) -> Result<Agreement> {
        let device = session.device;
        let compiled = compile_for(device, &self.ir, &case::options(device.target(), &self.build.flags())?)?;
        let Err(error) = self.execute(compiled.words(), session) else { return Ok(Agreement::Agreed) };
        let has_optimiser_crashed = format!("{error:#}").contains("Running pass");
        let overrules = |arbiter| has_optimiser_crashed || self.execute(compiled.words(), arbiter).is_ok();
        if device.is_opencl() && arbiter.is_some_and(overrules) {
            return Ok(Agreement::Overruled);
        }
        Err(error)
    }

    fn execute(&self, words: &[u32], session: &mut Session) -> Result<()> {
        let outcome = session.execute(words, self.launch()).context(Failure::Crashed(session.device))?;
        self.compare(&outcome).map_err(|error| self.blame(error, session.device))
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

//! What each API's backend is given for one launch.

use super::parameter::argument_title;
use super::{Argument, Error, Launch, Parameter};

/// A launch that has passed the checks that both APIs share. Each argument suits its parameter and is on the device.
pub(super) struct CheckedLaunch<'a> {
    pub entry: &'a crate::reflection::EntryPoint,
    pub parameters: &'a [Parameter],
    pub arguments: &'a [Argument<'a>],
    pub launch: &'a Launch,
    /// The size of a workgroup, if the launch or the kernel gives one.
    pub local: Option<[usize; 3]>,
}

impl CheckedLaunch<'_> {
    /// Says in an error which argument it is about.
    pub fn blame(&self, index: usize, error: Error) -> Error {
        error.about(argument_title(&self.entry.name, index, &self.parameters[index]))
    }
}

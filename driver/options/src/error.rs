//! The error of the compiler, and of its options.

use std::fmt;

use spv_infer_ir::{Diagnostic, ErrorKind};

/// Why an input was refused. Its text says where, why, and what to do instead.
///
/// The text lists every cause that was found. The methods describe the first.
#[derive(Clone)]
pub struct Error(#[doc(hidden)] pub Diagnostic);

impl Error {
    /// What sort of trouble it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind()
    }

    /// The function that the trouble is in, by its name in the IR, without the `@`.
    pub fn function(&self) -> Option<&str> {
        self.0.function()
    }

    /// The instruction that was refused, as the message quotes it.
    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction()
    }

    /// The file that the IR's debug info gives for the instruction, or else the name of the `Source`.
    pub fn file(&self) -> Option<&str> {
        Some(&self.0.position()?.file)
    }

    /// The line in [`file`](Self::file), counted from 1.
    pub fn line(&self) -> Option<u32> {
        Some(self.0.position()?.line_and_column?.0)
    }

    /// The column in [`line`](Self::line), counted from 1.
    pub fn column(&self) -> Option<u32> {
        // Debug info gives column 0 where it knows only the line.
        Some(self.0.position()?.line_and_column?.1).filter(|&column| column != 0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same text, so that `unwrap` in a build script reads well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

//! Why a module, a device or a launch failed.

use std::fmt;

use spv_infer_ir::printable;

/// What sort of trouble an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No driver for the API is installed, or none has a device.
    NoDevice,
    /// The device lacks a feature that the module needs, or the launch is past one of its limits.
    Unsupported,
    /// The bytes are not a module that can be launched.
    InvalidModule,
    /// A name, a size or an argument is wrong.
    InvalidArgument,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// The driver refused a call, or lost the device.
    Driver,
    /// The kernel ran, and one of its invocations panicked. [`Error::panic`] says where.
    Panicked,
}

/// Where a kernel panicked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panic {
    /// The function, by its name in the source.
    pub function: String,
    /// The source file, if the IR names one.
    pub file: Option<String>,
    /// The line in that file, counted from 1.
    pub line: Option<u32>,
    /// What went wrong, if that is known.
    pub message: Option<String>,
    /// What the launch printed.
    pub printed: String,
}

/// Its text says what failed, and what to do instead.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    text: String,
    panic: Option<Box<Panic>>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, text: printable(&message.into()), panic: None }
    }

    #[doc(hidden)]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[doc(hidden)]
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    #[doc(hidden)]
    pub fn help(self, help: impl fmt::Display) -> Self {
        Self { text: printable(&format!("{}\n  help: {help}", self.text)), ..self }
    }

    /// Says what the error is about, such as one argument.
    #[doc(hidden)]
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { text: printable(&format!("{subject}: {}", self.text)), ..self }
    }

    /// What sort of trouble it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For [`ErrorKind::Panicked`], where that happened.
    pub fn panic(&self) -> Option<&Panic> {
        self.panic.as_deref()
    }
}

impl From<Panic> for Error {
    fn from(panic: Panic) -> Self {
        let mut text = format!("the kernel panicked in `{}`", panic.function);
        text.extend(panic.message.as_ref().map(|message| format!(": {message}")));
        text.extend(panic.file.as_ref().map(|file| format!("\n  --> {file}")));
        text.extend(panic.file.as_ref().and(panic.line).map(|line| format!(":{line}")));
        Self { kind: ErrorKind::Panicked, text: printable(&text), panic: Some(Box::new(panic)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The same text, so that `unwrap` reads well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub fn inconsistent() -> Error {
    Error::new(ErrorKind::InvalidModule, "the module's reflection does not agree with its kernel")
}

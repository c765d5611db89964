//! Errors and warnings, as the programs print them.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

/// A wrong command line, which ends a program with status 2.
pub fn usage(message: impl Display) -> clap::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n"))
}

/// Reports a refusal, with status 1.
pub fn exit_code(outcome: Result<(), impl Display>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    const ERROR: Style = AnsiColor::Red.on_default().bold();
    // There is nowhere left to report a failure to report.
    let _ = writeln!(anstream::stderr(), "{ERROR}error:{ERROR:#} {error}");
    ExitCode::FAILURE
}

pub fn warn(warning: impl Display) {
    const WARNING: Style = AnsiColor::Yellow.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{WARNING}warning:{WARNING:#} {warning}");
}

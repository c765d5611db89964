//! The three programs. This module is public only so that their `main` functions and the C API can reach it.

mod common;
mod compile;
mod files;
mod flags;
mod identity;
mod infer;
mod job;
mod lowering;
mod messages;
mod peers;
mod run;

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use clap_complete::Shell;
use common::Common;
pub use compile::main as compile;
pub use flags::options;
pub use infer::main as infer;
use messages::{exit_code, usage, warn};
pub use run::main as run;

use crate::Error;

/// Parses the command line, runs the program, and reports a refusal with status 1.
fn start<A: CommandFactory + FromArgMatches, E: Display>(program: impl FnOnce(A) -> Result<(), E>) -> ExitCode {
    spv_infer_import::own_process();
    let version = format!("{} (LLVM {})", env!("CARGO_PKG_VERSION"), spv_infer_import::llvm_version());
    let arguments =
        A::from_arg_matches(&A::command().version(version).get_matches()).unwrap_or_else(|error| error.exit());
    exit_code(program(arguments))
}

fn print_completions<A: CommandFactory>(shell: Shell) -> Result<(), Error> {
    let mut command = A::command();
    let mut script = Vec::new();
    let name = command.get_name().to_owned();
    clap_complete::generate(shell, &mut command, name, &mut script);
    files::write_all(&[(PathBuf::from("-"), script)])
}

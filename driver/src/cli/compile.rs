//! `spv-compile`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::Common;
use super::job::{Form, Job};
use super::lowering::LoweringOptions;
use super::peers::Peer;
use crate::pipeline::steps;

const EXAMPLES: &str = "\
Examples:
  spv-compile kernel.ll                                 writes kernel.spv, for OpenCL
  spv-compile kernel.bc --target vulkan1.3 --reflect kernel.json
  spv-compile lib.ll --entry blur --target vulkan       makes a kernel of a plain Rust, C or Zig function
  spv-compile kernel.ll -S                              prints the assembly
  spv-compile --as llvm-spirv kernel.bc --spirv-ext=+all

Exit status: 0 when done, 1 when the input is refused, 2 for a wrong command line.";

/// Compiles LLVM IR to SPIR-V for OpenCL, Vulkan or WebGPU
#[derive(Parser)]
#[command(name = "spv-compile", after_help = EXAMPLES, arg_required_else_help = true)]
struct CompileCommand {
    /// LLVM text or bitcode, linked into one module; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Where to write [default: the first input with the extension .spv, .spv.h or .wgsl; with -S or -, standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// As the first argument: take that program's command line. A link with its name does the same
    #[arg(long = "as", value_name = "PROGRAM")]
    peer: Option<Peer>,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    lowering: LoweringOptions,

    /// What to write
    #[arg(long, value_name = "FORM", default_value = "spirv", conflicts_with = "assembly")]
    emit: Form,

    /// Write SPIR-V assembly
    #[arg(short = 'S')]
    assembly: bool,

    /// Emit the source's lines, names and text, from the IR's debug info
    #[arg(short = 'g')]
    line_info: bool,

    /// Write the entry points, bindings and needed device features as JSON
    #[arg(long, value_name = "FILE")]
    reflect: Option<PathBuf>,

    /// Print each phase's time and the peak memory to standard error
    #[arg(long)]
    timings: bool,

    /// Check the compiler's own IR after each pass, to find its bugs
    #[arg(long)]
    verify: bool,

    /// Print the compiler's own IR to standard error after this pass; a wrong name lists them all (repeatable)
    #[arg(long, value_name = "PASS", value_parser = PossibleValuesParser::new(steps()), hide_possible_values = true)]
    print_after: Vec<String>,

    /// Print a completion script for this shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
}

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    if let Some((peer, words)) = Peer::requested(&words) {
        spv_infer_import::own_process();
        return match peer.job(words) {
            Ok(job) => super::exit_code(job.run()),
            // A peer has one status for every failure.
            Err(error) if error.print().is_err() || error.use_stderr() => ExitCode::FAILURE,
            Err(_) => ExitCode::SUCCESS,
        };
    }
    super::start(|arguments: CompileCommand| match arguments.completions {
        Some(shell) => super::print_completions::<CompileCommand>(shell),
        None => arguments.job().run(),
    })
}

impl CompileCommand {
    fn job(self) -> Job {
        if self.peer.is_some() {
            super::usage("--as must be the first argument").exit();
        }
        let mut options = self.lowering.added_to(self.common.options());
        options.line_info = self.line_info;
        options.reads_sources = true;
        options.verify = self.verify;
        let form = if self.assembly { Form::Assembly } else { self.emit };
        let extension = match form {
            Form::Binary => Some("spv"),
            Form::Header => Some("spv.h"),
            Form::Wgsl => Some("wgsl"),
            _ => None,
        };
        let job = Job::new(self.inputs, self.output, extension, form, options);
        Job { reflection: self.reflect, prints_timings: self.timings, print_after: self.print_after, ..job }
    }
}

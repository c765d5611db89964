//! `spv-compile`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::identity::{OutputPath, check_outputs, is_standard};
use super::lowering::LoweringOptions;
use super::{Common, files};
use crate::pipeline::steps;
use crate::timings::Timings;
use crate::{Compiled, Error, Options, Source};

const EXAMPLES: &str = "\
Examples:
  spv-compile kernel.ll                                 writes kernel.spv, for OpenCL
  spv-compile kernel.bc --target vulkan1.3 --reflect kernel.json
  spv-compile lib.ll --entry blur --target vulkan       makes a kernel of a plain Rust, C or Zig function
  spv-compile kernel.ll -S                              prints the assembly

Exit status: 0 when done, 1 when the input is refused, 2 for a wrong command line.";

/// Compiles LLVM IR to SPIR-V for OpenCL, Vulkan or WebGPU
#[derive(Parser)]
#[command(name = "spv-compile", after_help = EXAMPLES, arg_required_else_help = true)]
struct CompileCommand {
    /// LLVM text or bitcode, linked into one module; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Where to write [default: the first input with the extension .spv; with -S or -, standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    lowering: LoweringOptions,

    /// Write SPIR-V assembly
    #[arg(short = 'S')]
    assembly: bool,

    /// Emit the IR's source lines as OpLine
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

/// Compiles, and prints the module as each of `passes` ends, so that it shows even if a later pass fails.
fn compile_printing(sources: &[Source], options: &Options, mut passes: Vec<String>) -> Result<Compiled, Error> {
    // A closed standard error is no reason to stop.
    let print = |text: String| drop(std::io::stderr().write_all(text.as_bytes()));
    let compiled = crate::compile_observed(sources, options, &mut |pass, module| {
        if passes.iter().any(|wanted| wanted == pass) {
            print(format!("; after {pass}\n{module}\n"));
            passes.retain(|other| other != pass);
        }
    })?;
    for pass in passes {
        print(format!("; {pass} does not run for this input, target and level\n"));
    }
    Ok(compiled)
}

pub fn main() -> ExitCode {
    super::start(|arguments: CompileCommand| match arguments.completions {
        Some(shell) => super::print_completions::<CompileCommand>(shell),
        None => compile(arguments),
    })
}

fn compile(arguments: CompileCommand) -> Result<(), Error> {
    let CompileCommand { inputs, assembly, line_info, verify, .. } = arguments;
    let prints = assembly || is_standard(&inputs[0]);
    let output = arguments.output.unwrap_or_else(|| if prints { "-".into() } else { inputs[0].with_extension("spv") });
    let mut named = vec![OutputPath { path: &output, flag: "-o" }];
    named.extend(arguments.reflect.as_deref().map(|path| OutputPath { path, flag: "--reflect" }));
    check_outputs(&inputs, &named)?;
    let options = Options { line_info, verify, ..arguments.lowering.added_to(arguments.common.options()) };
    let compiled = compile_printing(&files::read_all(&inputs)?, &options, arguments.print_after)?;
    let mut outputs = vec![(output, if assembly { compiled.assembly().into_bytes() } else { compiled.bytes() })];
    outputs.extend(arguments.reflect.map(|path| (path, compiled.reflection_json().into_bytes())));
    files::write_all(&outputs)?;
    compiled.warnings().iter().for_each(super::warn);
    if arguments.timings {
        // The module is written, so a closed standard error is no failure.
        let _ = std::io::stderr().write_all(table(&compiled.timings).as_bytes());
    }
    Ok(())
}

fn table(timings: &Timings) -> String {
    let total =
        timings.phases.iter().fold(("total", Default::default(), 0), |sum: (_, std::time::Duration, _), phase| {
            (sum.0, sum.1 + phase.1, phase.2)
        });
    let row = |&(name, time, peak): &(&str, std::time::Duration, u64)| {
        format!("{name:<20} {:>10.3} ms {:>8.1} MB\n", time.as_secs_f64() * 1e3, peak as f64 / f64::from(1 << 20))
    };
    timings.phases.iter().chain([&total]).map(row).collect()
}

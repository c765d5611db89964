//! `spv-infer`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, ValueEnum};
use clap_complete::Shell;

use super::{Common, files};
use crate::{Error, Report};

const EXAMPLES: &str = "\
Examples:
  spv-infer dump kernel.ll
  spv-infer dump library.bc --format summary            signatures only, and what causes the casts
  spv-infer dump kernel.ll --target vulkan --lowered    each object's storage type, and each pointer's form
  spv-infer dump kernel.ll --format dot | dot -Tsvg > graph.svg
  spv-infer dump library.bc --format c > library.h      the structs and the prototypes
  spv-infer why kernel.ll saxpy x                       why %x in @saxpy has its type
  spv-infer why kernel.ll %s1 4                         why %s1 has its member at byte 4

Exit status: 0 when done, 1 when the input is refused, 2 for a wrong command line.";

/// Infers what each pointer in an LLVM module points to
#[derive(Parser)]
#[command(name = "spv-infer", after_help = EXAMPLES)]
enum Command {
    /// Print each signature and each pointer's type, with every cast and fallback
    Dump {
        /// LLVM text or bitcode, linked into one module; - is standard input
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,

        /// How to print the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,

        /// Report on this function only
        #[arg(long, value_name = "NAME")]
        function: Option<String>,

        #[command(flatten)]
        subject: ReportOptions,
    },
    /// Print the instructions that led to one pointer's type, or to one member of a struct
    Why {
        /// LLVM text or bitcode; - is standard input
        input: PathBuf,

        /// The function's name, in the IR or in the source; or a struct's name, with its %
        function: String,

        /// The pointer's name or number in the input, or a global's name; or a member's offset or name
        value: String,

        #[command(flatten)]
        subject: ReportOptions,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    /// Only the signatures, and the commonest causes of casts
    Summary,
    Json,
    Dot,
    /// The input, with the types as metadata
    Ll,
    /// A header of the structs and the prototypes
    C,
}

#[derive(clap::Args)]
struct ReportOptions {
    #[command(flatten)]
    common: Common,

    /// Report on the module that spv-compile solves, not on the module as written
    #[arg(long)]
    lowered: bool,
    #[command(flatten, next_help_heading = "Compiling")]
    lowering: super::lowering::LoweringOptions,
}

impl ReportOptions {
    fn report(self, inputs: &[PathBuf]) -> Result<Report, Error> {
        let infer = if self.lowered { crate::infer_lowered } else { crate::infer };
        let report = infer(&files::read_all(inputs)?, &self.lowering.added_to(self.common.options()))?;
        report.warnings().iter().for_each(super::warn);
        Ok(report)
    }
}

pub fn main() -> ExitCode {
    super::start(|command| match command {
        Command::Dump { inputs, format: Format::Ll, function, subject } => {
            if function.is_some() || subject.lowered {
                let message = "--format ll writes the whole input, so it takes neither --function nor --lowered";
                Command::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
            }
            files::print(&crate::annotate(
                &files::read_all(&inputs)?,
                &subject.lowering.added_to(subject.common.options()),
            )?)
        }
        Command::Dump { inputs, format, function, subject } => {
            let report =
                function.iter().try_fold(subject.report(&inputs)?, |report, name| report.only_function(name))?;
            let text = match format {
                Format::Text => report.answers.text(),
                Format::Summary => report.answers.summary(),
                Format::Json => report.json(),
                Format::Dot => report.dot(),
                Format::C => report.header(),
                Format::Ll => unreachable!("the arm above has it"),
            };
            spv_infer_ir::release(report);
            files::print(&text)
        }
        Command::Why { input, function, value, subject } => {
            files::print(&subject.report(&[input])?.answers.why(&function, &value).map_err(Error)?)
        }
        Command::Completions { shell } => super::print_completions::<Command>(shell),
    })
}

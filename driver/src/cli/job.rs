//! One compile, from files to files, whichever command line asked for it.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use spv_infer_ir::{Diagnostic, ErrorKind};

use super::files;
use super::identity::{OutputPath, check_outputs, is_standard};
use crate::timings::Timings;
use crate::{Compiled, Error, Options, Source};

pub struct Job {
    pub inputs: Vec<PathBuf>,
    /// If the inputs are OpenCL C, the flags with which clang compiles each.
    pub clang_flags: Option<Vec<OsString>>,
    pub options: Options,
    pub output: PathBuf,
    pub form: Form,
    pub reflection: Option<PathBuf>,
    pub prints_timings: bool,
    /// The passes after which the IR is printed.
    pub print_after: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// A .spv file
    #[value(name = "spirv")]
    Binary,
    /// The same as -S
    Assembly,
    /// A header for C and C++, with the words in an array that is named after the file
    Header,
    /// WGSL for a browser, with --target webgpu
    Wgsl,
    /// The inputs are only linked.
    #[value(skip)]
    Bitcode,
    #[value(skip)]
    Nothing,
}

impl Job {
    /// The default output is the first input with `extension`. Without one, it is standard output.
    pub fn new(
        inputs: Vec<PathBuf>,
        output: Option<PathBuf>,
        extension: Option<&str>,
        form: Form,
        options: Options,
    ) -> Self {
        let beside_input = extension.filter(|_| !is_standard(&inputs[0])).map(|it| inputs[0].with_extension(it));
        let output = output.or(beside_input).unwrap_or_else(|| "-".into());
        Self {
            inputs,
            clang_flags: None,
            options,
            output,
            form,
            reflection: None,
            prints_timings: false,
            print_after: Vec::new(),
        }
    }

    pub fn run(self) -> Result<(), Error> {
        let mut named = vec![OutputPath { path: &self.output, flag: "-o" }];
        named.extend(self.reflection.as_deref().map(|path| OutputPath { path, flag: "--reflect" }));
        check_outputs(&self.inputs, &named)?;
        let sources = match &self.clang_flags {
            Some(flags) => self.inputs.iter().map(|input| compile_opencl_c(input, flags)).collect::<Result<_, _>>()?,
            None => files::read_all(&self.inputs)?,
        };
        if self.form == Form::Bitcode {
            let linked = spv_infer_import::link_to_bitcode(&crate::inputs(&sources, &self.options)).map_err(Error)?;
            return files::write_all(&[(self.output, linked)]);
        }
        let compiled = compile_printing(&sources, &self.options, self.print_after)?;
        let mut reflection = Cow::Borrowed(compiled.reflection());
        let mut outputs = match self.form {
            Form::Binary => vec![(self.output, compiled.bytes())],
            Form::Assembly => vec![(self.output, compiled.assembly().into_bytes())],
            Form::Header => {
                let named_after = if is_standard(&self.output) { &self.inputs[0] } else { &self.output };
                let text = header(&named_after.file_prefix().unwrap_or_default().to_string_lossy(), compiled.words());
                vec![(self.output, text.into_bytes())]
            }
            Form::Wgsl => {
                let wgsl = compiled.wgsl()?;
                reflection = Cow::Owned(wgsl.reflection);
                vec![(self.output, wgsl.text.into_bytes())]
            }
            Form::Bitcode | Form::Nothing => Vec::new(),
        };
        outputs.extend(self.reflection.map(|path| (path, reflection.to_json().into_bytes())));
        files::write_all(&outputs)?;
        compiled.warnings().iter().for_each(super::warn);
        if self.prints_timings {
            // The module is written, so a closed standard error is no failure.
            let _ = std::io::stderr().write_all(table(&compiled.timings).as_bytes());
        }
        Ok(())
    }
}

/// For `blur`, it defines `blur_spv`.
fn header(stem: &str, words: &[u32]) -> String {
    let start = if stem.starts_with(|it: char| it.is_ascii_alphabetic()) { "" } else { "module_" };
    let name = stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let row = |row: &[u32]| format!("   {}\n", row.iter().map(|word| format!(" {word:#010x},")).collect::<String>());
    let rows: String = words.chunks(8).map(row).collect();
    format!(
        "#pragma once\n#include <stdint.h>\n\nstatic const uint32_t {start}{name}_spv[{}] = {{\n{rows}}};\n",
        words.len()
    )
}

/// Runs the clang that `CLANG` names, or else that of this build's LLVM. It prints its own messages.
fn compile_opencl_c(input: &Path, flags: &[OsString]) -> Result<Source, Error> {
    let usual = format!("clang-{}", spv_infer_import::LLVM_RELEASE);
    let clang = PathBuf::from(std::env::var_os("CLANG").unwrap_or(usual.into()));
    let mut command = Command::new(&clang);
    command.args(flags).args(["-c", "-emit-llvm", "-o", "-", "-x", "cl"]).arg(input);
    let output = command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output().map_err(|error| {
        let refusal = Diagnostic::of(ErrorKind::System, format!("cannot run {}: {error}", clang.display()));
        Error(refusal.help("install it, or name another clang in the variable CLANG"))
    })?;
    if !output.status.success() {
        return Err(Error(Diagnostic::of(
            ErrorKind::InvalidInput,
            format!("clang cannot compile {}", input.display()),
        )));
    }
    Ok(Source::new(input.to_string_lossy(), output.stdout))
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

//! File tests: a case is a source file whose comments say what the compiler must make of it.

mod directives;
pub mod front_end;
mod run;
mod text;
mod values;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use directives::Expectations;
use spv_infer::{Compiled, Feature, Options, Source, Target, testing};
use spv_infer_import::LLVM_RELEASE;
use text::Subject;

use crate::device::Device;
use crate::validate::validate;
use crate::{oracle, tools};

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The first build, with the first flags.
    Quick,
    /// Every combination of builds and flags, and each launch with `-O0` too.
    Thorough,
}

impl Case {
    /// Every case under `folder`, in order. Folders named `inputs` hold what cases link or include.
    pub fn find_all(folder: &Path) -> Result<Vec<Self>> {
        let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        let mut cases = Vec::new();
        for path in paths.into_iter().filter(|path| !path.ends_with("inputs")) {
            if path.is_dir() {
                cases.extend(Self::find_all(&path)?);
            } else if front_end::EXTENSIONS.contains(&front_end::extension(&path)) {
                cases.push(Self { text: String::from_utf8_lossy(&fs::read(&path)?).into_owned(), path });
            } else {
                bail!("{} is not a case: move it to a folder named `inputs`", path.display());
            }
        }
        Ok(cases)
    }

    fn comment(&self) -> &'static str {
        if matches!(front_end::extension(&self.path), "ll" | "ir") { ";" } else { "//" }
    }

    pub fn targets(&self) -> Vec<&str> {
        directives::targets(&self.text, self.comment())
    }

    /// Checks the case on one target.
    pub fn check(&self, target: &str, effort: Effort) -> Result<()> {
        let expected = Expectations::parse(&self.text, self.comment(), target)?;
        if LLVM_RELEASE < 23 && self.path.parent().is_some_and(|folder| folder.ends_with("llvm-23")) {
            let refusal = spv_infer::compile(&[front_end::source(&self.path, &[])?], &Options::default()).err();
            let message = refusal.context("IR from a newer LLVM was not refused")?.to_string();
            ensure!(message.contains("from its source against LLVM 23"), "{message}");
            return Ok(());
        }
        let most = if effort == Effort::Quick { 1 } else { usize::MAX };
        let mut executed = HashSet::new();
        for build in or_default(&expected.builds, front_end::default_builds(&self.path)).into_iter().take(most) {
            let mut sources = vec![front_end::source(&self.path, &split(build)?)?];
            for link in expected.links.iter().map(|name| self.path.with_file_name(name)) {
                let build = if link.extension() == self.path.extension() { split(build)? } else { Vec::new() };
                sources.push(front_end::source(&link, &build).with_context(|| link.display().to_string())?);
            }
            for flags in or_default(&expected.flags, &[""]).into_iter().take(most) {
                check_variant(&self.text, &expected, &sources, target, flags, effort, &mut executed)
                    .with_context(|| format!("BUILD `{build}`, FLAGS `{flags}`"))?;
            }
        }
        Ok(())
    }
}

fn or_default<'a>(lines: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if lines.is_empty() { default.to_vec() } else { lines.iter().map(String::as_str).collect() }
}

fn split(line: &str) -> Result<Vec<String>> {
    shlex::split(line).with_context(|| format!("unbalanced quotes in `{line}`"))
}

/// The options for a target and some `spv-compile` flags, with the IR verifier on.
pub fn options(target: &str, flags: &str) -> Result<Options> {
    let mut options = Options::default();
    if let Some(device) = Device::with_warps(target) {
        options.target = Some(if device.is_opencl() { Target::OPENCL } else { Target::VULKAN });
        options.features.push(Feature::SubgroupsOf32);
    } else {
        options.target = Some(target.parse().map_err(|error| anyhow!("{error}"))?);
    }
    options.verify = true;
    let mut words = split(flags)?.into_iter();
    while let Some(flag) = words.next() {
        let mut operand = || words.next().with_context(|| format!("{flag} needs a value"));
        match flag.as_str() {
            "--entry" => options.entries.push(operand()?),
            "--feature" => options.features.push(operand()?.parse().map_err(|error| anyhow!("{error}"))?),
            "--profile" => options.profile = Some(operand()?.parse()?),
            "--with" | "--without" => {
                for name in operand()?.split(',') {
                    let profile = options.profile.take().unwrap_or(spv_infer::Profile::ANY);
                    options.profile = Some(if flag == "--with" { profile.with(name) } else { profile.without(name) }?);
                }
            }
            "--host" => options.host = operand()?.parse()?,
            "--abi" => match operand()?.as_str() {
                "full" => options.abi.extend(spv_infer::Abi::ALL),
                name => options.abi.push(serde_json::from_value(name.into())?),
            },
            "--device-floats" => options.device_floats = true,
            "--check-bounds" => options.check_bounds = true,
            "--fast-math" => options.fast_math = true,
            "--workgroup-size" => {
                let size = options.workgroup_size.insert([1; 3]);
                for (axis, number) in size.iter_mut().zip(operand()?.split(',')) {
                    *axis = number.parse()?;
                }
            }
            "--local-bytes" => options.local_bytes = Some(operand()?.parse()?),
            "--recursion-depth" => options.recursion_depth = Some(operand()?.parse()?),
            "--alloca-size" => options.alloca_size = Some(operand()?.parse()?),
            "--heap-size" => options.heap_size = Some(operand()?.parse()?),
            "--private-frames" => options.private_frames = true,
            "--panic-on-unsupported" => options.panic_on_unsupported = true,
            "-O0" => options.unoptimised = true,
            "-g" => options.line_info = true,
            _ => bail!("unknown flag {flag}"),
        }
    }
    Ok(options)
}

/// `executed` holds the modules that have already passed their launches.
fn check_variant(
    text: &str,
    expected: &Expectations,
    sources: &[Source],
    target: &str,
    flags: &str,
    effort: Effort,
    executed: &mut HashSet<Vec<u32>>,
) -> Result<()> {
    let options = &options(target, flags)?;
    let refused = |error: spv_infer::Error| anyhow!("refused: {error}");
    let compiled =
        expected.needs_module().then(|| spv_infer::compile(sources, options)).transpose().map_err(refused)?;
    let module = || compiled.as_ref().context("no module was compiled");
    if let Some(compiled) = &compiled {
        validate(compiled, options).map_err(|error| with_assembly(error, compiled))?;
        if std::env::var_os("SPV_INFER_ROUND_TRIPS").is_some() {
            oracle::round_trips(sources, options)?;
        }
    }
    for (subject, checks) in &expected.checks {
        let text = match subject {
            Subject::Inferred => spv_infer::infer(sources, options).map_err(refused)?.text(),
            Subject::Lowered => spv_infer::infer_lowered(sources, options).map_err(refused)?.text(),
            Subject::Why { function, value } => {
                spv_infer::infer(sources, options).and_then(|report| report.why(function, value)).map_err(refused)?
            }
            Subject::Ir => {
                let passes: Vec<_> = expected.passes.iter().map(String::as_str).collect();
                testing::run_passes(text, &passes, options).map_err(refused)?
            }
            Subject::After { pass } => {
                let mut shown = None;
                let mut keep = |_, text| shown = Some(text);
                testing::compile_showing(sources, options, &|name| name == pass, &mut keep).map_err(refused)?;
                shown.with_context(|| format!("the pass `{pass}` did not run"))?
            }
            Subject::Refusal => match spv_infer::compile(sources, options) {
                Ok(_) => anyhow::bail!("it was not refused"),
                Err(error) if error.kind() == spv_infer::ErrorKind::Internal => return Err(error.into()),
                Err(refusal) => refusal.to_string(),
            },
            Subject::Warnings => module()?.warnings().iter().map(|warning| format!("{warning}\n")).collect(),
            Subject::Assembly => module()?.assembly(),
            Subject::Reflection => module()?.reflection_json(),
            Subject::Wgsl => module()?.wgsl().map_err(refused)?.text,
            Subject::ReadBack => tools::read_back(module()?.words())?,
        };
        text::check(checks, &text).with_context(|| format!("{subject:?}"))?;
    }
    if expected.runs.is_empty() {
        return Ok(());
    }
    let usual = Device::of(options.target.as_ref().context("no target")?);
    let device = Device::with_warps(target).unwrap_or(usual);
    let optimised = module()?;
    if executed.insert(optimised.words().to_vec()) {
        execute(&expected.runs, device, optimised).map_err(|error| with_assembly(error, optimised))?;
    }
    if effort == Effort::Quick {
        return Ok(());
    }
    let mut options = options.clone();
    options.unoptimised = true;
    let unoptimised = spv_infer::compile(sources, &options).map_err(refused).context("-O0")?;
    if executed.insert(unoptimised.words().to_vec()) {
        let outcome = validate(&unoptimised, &options).and_then(|()| execute(&expected.runs, device, &unoptimised));
        outcome.map_err(|error| with_assembly(error, &unoptimised)).context("-O0")?;
    }
    Ok(())
}

fn execute(runs: &[run::Run], device: Device, compiled: &Compiled) -> Result<()> {
    let is_shader = !device.is_opencl() && compiled.reflection().runtime.is_none();
    let words = compiled.words();
    let default_entry = if is_shader { "main" } else { "test" };
    let launches: Vec<_> = runs.iter().map(|run| run.launch(default_entry)).collect();
    for (index, outcome) in device.execute(words, &launches)?.iter().enumerate() {
        runs[index].check(outcome).with_context(|| format!("launch {} of `{}`", index + 1, launches[index].entry))?;
    }
    Ok(())
}

/// Assembly is long, so a failure shows it only when asked.
fn with_assembly(error: anyhow::Error, compiled: &Compiled) -> anyhow::Error {
    match std::env::var_os("SPV_INFER_SHOW_ASSEMBLY") {
        Some(_) => anyhow!("{error:#}\n{}", compiled.assembly()),
        None => error,
    }
}

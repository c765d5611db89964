//! What must hold of generated input. Each check is a function of bytes, for proptest and for fuzzers.

mod barriers;
mod differential;
mod interpreter;
mod regions;
mod solver;
pub mod threads;

use anyhow::{Context, Result, bail, ensure};
use arbitrary::Unstructured;
pub use barriers::{Agreement, Build, Trial};
pub use differential::{Failure, Hardware, Passed, Variant, differential};
pub use regions::regions;
pub use solver::{constraints, has_no_fallback, well_typed};
use spv_infer::{Compiled, ErrorKind, Feature, Options, Source, Target, testing};

use crate::generate::{self, Graph};
use crate::validate::validate;

fn options(target: Target, features: &[Feature]) -> Options {
    let mut options = Options::default();
    options.target = Some(target);
    options.features = features.to_vec();
    options.verify = true;
    options
}

/// OpenCL, and Vulkan with no feature or with those that `choice` picks.
fn both_targets(choice: u8) -> [Options; 2] {
    let features = match choice % 8 {
        5 => &[Feature::VariablePointers][..],
        6 => &[Feature::PhysicalStorageBuffer],
        7 => &[Feature::VariablePointers, Feature::PhysicalStorageBuffer],
        _ => &[],
    };
    [options(Target::OPENCL, &[]), options(Target::VULKAN, features)]
}

fn compile(text: &str, options: &Options) -> Result<Compiled, spv_infer::Error> {
    spv_infer::compile(&[Source::new("generated.ll", text)], options)
}

fn compile_valid(text: &str, options: &Options) -> Result<Compiled> {
    let compiled = compile(text, options)?;
    validate(&compiled, options)?;
    Ok(compiled)
}

/// The module, unless the input is refused. A failure of the compiler's own checks is no refusal.
fn compile_or_refuse(text: &str, options: &Options) -> Result<Option<Compiled>> {
    match compile(text, options) {
        Err(error) if error.kind() == ErrorKind::Internal => bail!(error),
        outcome => Ok(outcome.ok()),
    }
}

fn describe(options: &Options, text: &str) -> String {
    let target = options.target.map(|target| target.to_string()).unwrap_or_default();
    format!(
        "{text}\n; for {target} with {:?} and {:?}",
        options.features,
        options.profile.as_ref().map(ToString::to_string)
    )
}

/// The last byte also chooses the features.
fn program(bytes: &[u8]) -> String {
    let choices = &mut Unstructured::new(bytes);
    if bytes.last().is_some_and(|&last| last >= 160) {
        return generate::with_flat_pointers(&generate::program_with_heap(choices));
    }
    generate::program(choices)
}

/// A well-defined program compiles to a valid module for both targets.
pub fn generated(bytes: &[u8]) -> Result<()> {
    let text = program(bytes);
    for options in both_targets(bytes.last().copied().unwrap_or(0)) {
        compile_valid(&text, &options).with_context(|| describe(&options, &text))?;
    }
    Ok(())
}

/// After each pass, the IR's text parses to IR that has the same text.
pub fn round_trips(sources: &[Source], options: &Options) -> Result<()> {
    let mut shown = Vec::new();
    testing::compile_showing(sources, options, &|_| true, &mut |pass, text| shown.push((pass, text)))?;
    shown.dedup_by(|later, earlier| later.1 == earlier.1);
    for (pass, text) in shown {
        let again = testing::reprint(&text).with_context(|| format!("after `{pass}`:\n{text}"))?;
        let changed = text.lines().zip(again.lines()).find(|(before, after)| before != after);
        ensure!(again == text, "after `{pass}`, parsing changes {changed:?}");
    }
    Ok(())
}

/// [`round_trips`] holds of a generated program.
pub fn generated_round_trips(bytes: &[u8]) -> Result<()> {
    let sources = [Source::new("generated.ll", program(bytes))];
    both_targets(bytes.last().copied().unwrap_or(0)).iter().try_for_each(|options| round_trips(&sources, options))
}

/// A mutated program is refused, or compiles to a valid module.
pub fn mutated(bytes: &[u8]) -> Result<()> {
    let (edits, rest) = bytes.split_at(bytes.len().min(24));
    let text = generate::mutate(&program(rest), &mut Unstructured::new(edits));
    for options in both_targets(bytes.last().copied().unwrap_or(0)) {
        let check = || compile_or_refuse(&text, &options)?.map_or(Ok(()), |compiled| validate(&compiled, &options));
        check().with_context(|| describe(&options, &text))?;
    }
    Ok(())
}

/// Any graph becomes valid structured control flow that takes the same path, with no block copied.
pub fn structured(bytes: &[u8]) -> Result<()> {
    let graph = Graph::generate(&mut Unstructured::new(bytes));
    let text = graph.text();
    let options = options(Target::VULKAN, &[]);
    let check = || {
        let compiled = compile_valid(&text, &options)?;
        let products = crate::module::all(compiled.words(), spirv::Op::IMul).count();
        ensure!(products <= text.matches(" mul ").count(), "a block was copied");
        let result = interpreter::run(compiled.words())?;
        ensure!(result == graph.result(), "the result is {result}, not {}", graph.result());
        Ok(())
    };
    check().with_context(|| describe(&options, &text))
}

/// No name, signature, type name or format makes the compiler panic or fail its own checks.
pub fn names(bytes: &[u8]) -> Result<()> {
    let mut text = generate::module_with_names(bytes);
    // LLVM's parser trusts the operands of an old intrinsic as it upgrades the call, so another process takes that risk.
    if bytes.windows(b"\nllvm.".len()).any(|window| window == b"\nllvm.") {
        let Ok(upgraded) = generate::host::upgrade(&text) else { return Ok(()) };
        text = upgraded;
    }
    both_targets(0)
        .iter()
        .try_for_each(|options| compile_or_refuse(&text, options).map(drop).with_context(|| describe(options, &text)))
}

/// Any text as inline PTX gives a valid module or a refusal. Returns whether it gave a module.
pub fn ptx(bytes: &[u8]) -> Result<bool> {
    let text = generate::module_with_ptx(bytes);
    let mut is_accepted = false;
    let features = if bytes.len().is_multiple_of(2) { &[][..] } else { &[Feature::SubgroupsOf32] };
    for options in [Target::OPENCL, Target::VULKAN].map(|target| options(target, features)) {
        if let Some(compiled) = compile_or_refuse(&text, &options).with_context(|| describe(&options, &text))? {
            validate(&compiled, &options).with_context(|| describe(&options, &text))?;
            is_accepted = true;
        }
    }
    Ok(is_accepted)
}

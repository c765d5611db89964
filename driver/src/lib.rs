//! Compiles LLVM IR to SPIR-V for OpenCL, Vulkan and WebGPU, and tells why each pointer got its type.
//!
//! Bytes go in, and words or a diagnostic come out. The compiler touches no file unless asked, and any thread may call it.
//! With the cargo feature `run`, the module `run` launches what it has compiled.
//!
//! ```
//! use spv_infer::{Options, Source, Target};
//!
//! let ir = r#"
//!     target triple = "spirv64-unknown-unknown"
//!     define spir_kernel void @answer(ptr addrspace(1) %out) {
//!       store i32 42, ptr addrspace(1) %out
//!       ret void
//!     }"#;
//! let sources = [Source::new("answer.ll", ir)];
//! let mut options = Options::default();
//! options.target = Some(Target::VULKAN);
//!
//! let module = spv_infer::compile(&sources, &options)?;
//! assert_eq!(module.words()[0], 0x0723_0203);
//! assert!(spv_infer::infer(&sources, &options)?.text().contains("i32 addrspace(1)* %out"));
//! # Ok::<(), spv_infer::Error>(())
//! ```

#![warn(missing_docs)]

mod annotated;
mod assembly;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod pipeline;
pub mod reflection;
mod results;
mod source;
mod source_text;
mod stack;
#[doc(hidden)]
pub mod testing;
mod timings;
#[cfg(feature = "wgsl")]
mod wgsl;

use pipeline::{Observer, Output, Pipeline};
#[doc(no_inline)]
pub use reflection::{Abi, Reflection};
pub use results::{Compiled, Report, Warning};
pub use source::Source;
use spv_infer_core::Addressing;
#[doc(inline)]
pub use spv_infer_core::report::answers;
use spv_infer_import::{ImportPlan, Input, Purpose};
#[doc(inline)]
pub use spv_infer_ir::ErrorKind;
use spv_infer_ir::{Diagnostic, Metadata, Module};
#[doc(inline)]
pub use spv_infer_options::{Error, Feature, Host, Options, Profile, Target};
#[cfg(feature = "run")]
#[doc(inline)]
pub use spv_infer_run as run;
use spv_infer_targets::Config;
use spv_infer_targets::native::IMPORTED_INTRINSIC;
use stack::on_large_stack;
use timings::Timings;
#[cfg(feature = "wgsl")]
pub use wgsl::Wgsl;

/// Links the sources and compiles them to one SPIR-V module. The same input gives the same words.
pub fn compile(sources: &[Source], options: &Options) -> Result<Compiled, Error> {
    compile_observed(sources, options, &mut |_, _| {})
}

fn compile_observed(sources: &[Source], options: &Options, observer: Observer) -> Result<Compiled, Error> {
    with_remedies(options, &mut |options| {
        with_module(sources, options, true, |module, config, timings| {
            let Output { words, reflection, mut warnings } =
                Pipeline::new(config, timings, observer).compile(module)?;
            warnings.extend(options.device()?.check(&reflection)?);
            let warnings = warnings.into_iter().map(Warning).collect();
            let is_for_webgpu = options.target == Some(Target::WEBGPU);
            Ok(Compiled { words, reflection, warnings, is_for_webgpu, timings: timings.clone() })
        })
    })
}

/// A few things that a module may ask of its host change how it is imported or bound, and only a later pass finds that it
/// needs them. Such a module is compiled again.
fn with_remedies<T>(options: &Options, attempt: &mut dyn FnMut(&Options) -> Result<T, Error>) -> Result<T, Error> {
    let mut refusal = match attempt(options) {
        Err(refusal) => refusal,
        done => return done,
    };
    let Some(remedy) = refusal.0.remedy() else { return Err(refusal) };
    for options in options.with_remedy(remedy) {
        match with_remedies(&options, attempt) {
            Err(other) if other.0.remedy() != Some(remedy) => refusal = other,
            Err(_) => {}
            done => return done,
        }
    }
    Err(refusal)
}

/// Infers the type of every pointer in the sources, as they were written.
///
/// For Vulkan the types are those of the output, unless the sources do not compile and so have none.
/// The report then has a [warning](Report::warnings).
pub fn infer(sources: &[Source], options: &Options) -> Result<Report, Error> {
    let (written, addressing) = with_module(sources, options, false, |module, config, _| {
        let addressing = config.profile.pointers.addressing;
        Ok((spv_infer_core::report::Report::as_written(module, addressing), addressing))
    })?;
    if addressing != Addressing::Logical {
        return Ok(Report { answers: written, warnings: Vec::new() });
    }
    Ok(match infer_lowered(sources, options) {
        Ok(emitted) => Report { answers: emitted.answers.with_input(written), ..emitted },
        Err(Error(refusal)) => {
            let warning =
                Warning(refusal.note("the module does not compile, so the report has the types of the input"));
            Report { answers: written, warnings: vec![warning] }
        }
    })
}

/// Like [`infer`], on the module that [`compile`] solves. For Vulkan it also gives each object's storage type.
pub fn infer_lowered(sources: &[Source], options: &Options) -> Result<Report, Error> {
    with_remedies(options, &mut |options| {
        with_module(sources, options, true, |module, config, timings| {
            let answers = Pipeline::new(config, timings, &mut |_, _| {}).report(module)?;
            Ok(Report { answers, warnings: Vec::new() })
        })
    })
}

/// The sources, linked and as LLVM's text, with the types that [`infer`] finds in them as metadata.
pub fn annotate(sources: &[Source], options: &Options) -> Result<String, Error> {
    with_module(sources, options, false, |module, config, _| {
        let report = spv_infer_core::report::Report::as_written(module, config.profile.pointers.addressing);
        spv_infer_import::annotate(&inputs(sources, options), &annotated::notes(&report.answers()))
    })
}

fn inputs<'s>(sources: &'s [Source], options: &'s Options) -> Vec<Input<'s>> {
    let triple = options.peer.triple.as_deref();
    sources.iter().map(|source| Input { name: &source.name, bytes: &source.bytes, triple }).collect()
}

/// What to import of a module with this triple.
fn import_plan(options: &Options, triple: &str) -> Result<ImportPlan, Diagnostic> {
    let profile = options.config(triple)?.profile;
    Ok(ImportPlan {
        keeps_exports: profile.environment.can_link && !options.peer.drops_exports,
        promotes_variables: profile.has_logical_pointers() || options.check_bounds,
        merges_marker_spaces: !profile.has_logical_pointers(),
        host_sets_variables: profile.host.has(Abi::Variables),
        is_fast_math: options.fast_math,
        links_bfloats: profile.has_kernel_extension_for(spirv::Capability::BFloat16TypeKHR),
        also_reads: &spv_infer_runtime::REPLACEABLE,
    })
}

fn allow_intrinsics(module: &mut Module, prefixes: &[String]) {
    for prefix in prefixes {
        for function in module.functions.values_mut().filter(|function| function.name.starts_with(prefix)) {
            function.metadata.push((IMPORTED_INTRINSIC, Metadata::Null));
        }
    }
}

fn with_module<T>(
    sources: &[Source],
    options: &Options,
    is_compiled: bool,
    run: impl FnOnce(Module, Config, &mut Timings) -> Result<T, Diagnostic>,
) -> Result<T, Error> {
    let load_and_run = || {
        let mut timings = Timings::start();
        let plan = |triple: &str| import_plan(options, triple);
        let purpose = if is_compiled { Purpose::Compile(&plan) } else { Purpose::Report };
        let mut module = spv_infer_import::load(&inputs(sources, options), &options.entries, purpose, &mut |step| {
            timings.end(step)
        })?;
        let mut config = options.config(&module.triple)?;
        config.line_info |= options.peer.follows_debug_info && !module.locations.is_empty();
        allow_intrinsics(&mut module, &options.peer.imported_intrinsics);
        if options.line_info && options.reads_sources {
            source_text::read(&mut module.source_files);
        }
        run(module, config, &mut timings)
    };
    on_large_stack(load_and_run)
        .map_err(|Error(error)| Error(if let [only] = sources { error.in_file(&only.name) } else { error }))
}

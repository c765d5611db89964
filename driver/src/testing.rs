//! What the project's own tests need of the pipeline. None of it is a stable interface.

use spv_infer_ir::{parse, verify};
use spv_infer_targets::native;

use crate::pipeline::Pipeline;
use crate::timings::Timings;
use crate::{Compiled, Error, Options, Source};

/// Parses the compiler's own IR, runs these passes in turn, and prints the result.
pub fn run_passes(text: &str, passes: &[&str], options: &Options) -> Result<String, Error> {
    let mut module = parse(text, &native::named).map_err(Error)?;
    verify(&module).map_err(Error)?;
    let config = options.config(&module.triple).map_err(Error)?;
    let mut timings = Timings::start();
    let mut unobserved = |_, _: &_| {};
    let mut pipeline = Pipeline::new(config, &mut timings, &mut unobserved);
    for pass in passes {
        module = pipeline.run_alone(pass, module).map_err(Error)?;
    }
    Ok(module.to_string())
}

/// Compiles, and shows `observer` the IR after each pass that it `wants`.
pub fn compile_showing(
    sources: &[Source],
    options: &Options,
    wants: &(dyn Fn(&str) -> bool + Sync),
    observer: &mut dyn FnMut(&'static str, String),
) -> Result<Compiled, Error> {
    crate::compile_observed(sources, options, &mut |pass, module| {
        if wants(pass) {
            observer(pass, module.to_string());
        }
    })
}

/// Prints IR, parses that, and prints it again.
pub fn reprint(text: &str) -> Result<String, Error> {
    Ok(parse(text, &native::named).map_err(Error)?.to_string())
}

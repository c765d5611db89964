//! Runs global constructors at compile time, since nothing runs before a kernel on a device.
//!
//! ```text
//! struct Squares { int of[4]; Squares() { for (int i = 0; i < 4; i++) of[i] = i * i; } } squares;
//! ```
//!
//! An interpreter runs each constructor in order, and what it leaves in the variables becomes their initialisers:
//! here `{0, 1, 4, 9}`. One that cannot be run changes nothing. The variables that it could have written are then
//! unknown. If the module uses one, or if the constructor may print or panic, it is left to the device.

mod deferred;
mod effects;
mod environment;
mod failed;

use effects::is_service;
use environment::Startup;
use failed::Failed;
use rustc_hash::FxHashSet;
use spv_infer_ir::evaluate::{Contents, Machine, Stuck};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

pub fn run(module: &mut Imported, _: &mut Context) -> Result<()> {
    let failed = interpret(module);
    if failed.is_empty() {
        return Ok(());
    }
    let roots = module.live_functions().filter(|(_, function)| function.is_root()).map(|(id, _)| id);
    let exports = module.live_globals().filter(|(_, it)| it.linkage == Linkage::External && it.initializer.is_some());
    let mut used = FxHashSet::from_iter(module.globals_reached_from(roots, exports.map(|(id, _)| id)));
    let effects = effects::find(module, &failed);

    // A constructor that is needed also needs those before it that share a variable with it.
    let mut needed = Vec::new();
    for failure in failed.iter().rev() {
        if let Some(&variable) = failure.variables.iter().find(|&&id| used.contains(&id) && !is_service(module, id)) {
            failure.check(module, variable)?;
        } else if !effects.on_device.contains(&failure.constructor) {
            if effects.on_host.contains(&failure.constructor) {
                let warning = failure.left_to_host(module);
                module.warnings.push(warning);
            }
            continue;
        }
        used.extend(&failure.variables);
        needed.push(failure);
    }
    let in_order: Vec<FuncId> = needed.iter().rev().map(|failure| failure.constructor).collect();
    let variables = needed.iter().flat_map(|failure| &failure.variables).copied();
    let filled = variables.filter(|&id| !is_service(module, id)).collect();
    if in_order.is_empty() {
        return Ok(());
    }
    deferred::run_at_first_use(module, &in_order, &filled, !effects.on_device.is_empty());
    spv_infer_runtime::link_guards(module)
}

/// Runs each constructor that can be run, and gives the others.
fn interpret(module: &mut Module) -> Vec<Failed> {
    let mut failed = Vec::new();
    let mut startup = Startup::default();
    let mut steps_left = limits::CONSTRUCTOR_STEPS;
    for constructor in std::mem::take(&mut module.constructors) {
        let mut machine = Machine::new(module, &startup, &mut steps_left);
        let outcome = machine.call(constructor, Vec::new()).map(|_| machine.into_variables());
        let initializers: Result<Vec<_>, Stuck> = outcome.and_then(|variables| {
            let initializer = |(id, contents): (GlobalId, Contents)| {
                let ty = module.globals[id].ty;
                Ok((id, contents.to_constant(module, ty)?))
            };
            variables.into_iter().map(initializer).collect()
        });
        match initializers {
            Ok(initializers) => {
                for (global, value) in initializers {
                    module.globals[global].initializer = Some(value);
                }
                deferred::empty_if_kernel(module, constructor);
            }
            Err(reason) => {
                let mut variables = module.globals_reached_from([constructor], []);
                if effects::calls_another_file(module, constructor) {
                    let is_exported =
                        |it: &Global| it.was_exported || it.linkage == Linkage::External && it.initializer.is_some();
                    variables.extend(module.live_globals().filter(|(_, it)| is_exported(it)).map(|(id, _)| id));
                }
                variables.retain(|&global| !module.globals[global].is_constant);
                startup.unknown.extend(&variables);
                failed.push(Failed { constructor, reason, variables });
            }
        }
    }
    failed
}

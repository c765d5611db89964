//! Runs global constructors at compile time, since nothing runs before a kernel on a device.
//!
//! ```text
//! struct Squares { int of[4]; Squares() { for (int i = 0; i < 4; i++) of[i] = i * i; } } squares;
//! ```
//!
//! An interpreter runs each constructor in order, and what it leaves in the variables becomes their initialisers:
//! here `{0, 1, 4, 9}`. One that cannot be run changes nothing. The variables that it could have written are then
//! unknown, and the module is refused if it uses one.

mod library;
mod machine;
mod memory;
mod numbers;

use rustc_hash::FxHashMap;

use super::Importer;
use crate::ir::{Builder, FuncId, GlobalId, Linkage, Module};
use crate::llvm::{LLVMValueKind, Val};
use crate::{Diagnostic, Result, limits, symbol};
use machine::Machine;

/// Why a constructor cannot be run. The text completes "it cannot be run at compile time, because it".
#[derive(Clone)]
struct Stuck(String);

type Outcome<T> = std::result::Result<T, Stuck>;

fn stuck<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stuck(reason.into()))
}

impl Importer<'_> {
    /// Imports the functions of `llvm.global_ctors`, and returns them in the order in which they run.
    pub(super) fn constructors(&mut self, module: &mut Module) -> Result<Vec<FuncId>> {
        let Some(list) = self.unit.global("llvm.global_ctors").and_then(Val::initializer) else {
            return Ok(Vec::new());
        };
        if list.kind() != LLVMValueKind::LLVMConstantArrayValueKind {
            return Ok(Vec::new());
        }
        // Each entry is a priority, a function, and a variable that only matters to a linker.
        let mut constructors = Vec::new();
        for entry in (0..list.operand_count()).map(|index| list.operand(index)) {
            if let (Some(priority), Some(function)) = (entry.element(0).as_u64(), entry.element(1).as_function()) {
                constructors.push((priority, self.function(module, function)?));
            }
        }
        self.finish(module)?;
        constructors.sort_by_key(|&(priority, _)| priority);
        Ok(constructors.into_iter().map(|(_, function)| function).collect())
    }
}

/// With `host_may_launch`, a constructor that is a kernel, as C++ for OpenCL makes them, may be left to the host.
pub(super) fn run(module: &mut Module, constructors: &[FuncId], host_may_launch: bool) -> Result<()> {
    let mut unknown = FxHashMap::<GlobalId, (FuncId, Stuck)>::default();
    let mut steps_left = limits::CONSTRUCTOR_STEPS;
    for &constructor in constructors {
        let is_kernel = module.functions[constructor].is_kernel();
        let outcome = Machine::new(module, &|global| unknown.contains_key(&global), &mut steps_left).run(constructor);
        match outcome.and_then(|changes| changes.into_initializers(module)) {
            Ok(initializers) => {
                for (global, value) in initializers {
                    module.globals[global].initializer = Some(value);
                }
                // A host that still launches it must not do the work twice.
                if is_kernel {
                    module.functions[constructor].body = None;
                    Builder::new(module, constructor).ret(None);
                }
            }
            Err(reason) => {
                for global in module.globals_reached_from([constructor], []) {
                    if !module.globals[global].is_constant {
                        unknown.entry(global).or_insert_with(|| (constructor, reason.clone()));
                    }
                }
            }
        }
    }
    if unknown.is_empty() {
        return Ok(());
    }

    let roots = module.live_functions().filter(|(_, function)| function.is_root()).map(|(id, _)| id);
    let exports = module.live_globals().filter(|(_, it)| it.linkage == Linkage::External && it.initializer.is_some());
    let mut left_to_host = Vec::new();
    for global in module.globals_reached_from(roots, exports.map(|(id, _)| id)) {
        let Some(&(constructor, Stuck(ref reason))) = unknown.get(&global) else { continue };
        let (name, constructor_name) =
            (symbol(&module.globals[global].name), symbol(&module.functions[constructor].name));
        let problem = Diagnostic::new(format!("{name} needs a global constructor, which a device does not run"))
            .note(format!("{constructor_name} cannot be run at compile time, because it {reason}"));
        if !(host_may_launch && module.functions[constructor].is_kernel()) {
            return Err(problem.help("give it a constant initialiser"));
        }
        if !left_to_host.contains(&constructor) {
            left_to_host.push(constructor);
            module.warnings.push(problem.help(format!("launch the kernel {constructor_name} once, before any other")));
        }
    }
    Ok(())
}

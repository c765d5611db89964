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
mod library;
mod machine;
mod memory;
mod numbers;

pub use deferred::{ACQUIRE as GUARD_ACQUIRE, RELEASE as GUARD_RELEASE};

use rustc_hash::FxHashSet;

use super::Importer;
use super::runtime::{HEAP, STANDARD_STREAMS};
use crate::ir::*;
use crate::llvm::{LLVMValueKind, Val};
use crate::{Diagnostic, Result, limits, symbol};
use machine::Machine;

/// Why a constructor cannot be run. The text completes "it cannot be run at compile time, because it".
#[derive(Clone, PartialEq)]
struct Stuck(String);

impl Stuck {
    fn out_of_steps() -> Self {
        Self(format!("takes more than {} steps", limits::CONSTRUCTOR_STEPS))
    }
}

type Outcome<T> = std::result::Result<T, Stuck>;

fn stuck<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stuck(reason.into()))
}

impl Importer<'_> {
    /// Imports the constructors, and returns them in the order in which they run.
    pub(super) fn constructors(&mut self, module: &mut Module) -> Result<Vec<FuncId>> {
        let mut listed = Vec::new();
        for global in self.unit.globals() {
            let Some(contents) = global.initializer() else { continue };
            if global.name() == b"llvm.global_ctors" {
                // Each entry is a priority, a function, and a variable that only matters to a linker.
                listed.extend(elements(contents).map(|entry| (entry.element(0).as_u64(), entry.element(1))));
            } else if let Some(priority) = priority_of_section(global.section()) {
                listed.extend(elements(contents).chain([contents]).map(|function| (Some(priority), function)));
            }
        }
        listed.sort_by_key(|&(priority, _)| priority);
        let mut constructors = Vec::new();
        for source in listed.into_iter().filter_map(|(_, function)| function.as_function()) {
            let function = self.function(module, source)?;
            constructors.push(without_parameters(module, function));
        }
        self.finish(module)?;
        Ok(constructors)
    }
}

/// The elements of a constant array. Any other constant has none.
fn elements(constant: Val<'_>) -> impl Iterator<Item = Val<'_>> {
    let is_array = constant.kind() == LLVMValueKind::LLVMConstantArrayValueKind;
    let count = if is_array { constant.operand_count() } else { 0 };
    (0..count).map(move |index| constant.operand(index))
}

/// When the functions run whose addresses are in this section, if a program's start runs them at all.
fn priority_of_section(section: &[u8]) -> Option<u64> {
    const DEFAULT: u64 = 65_535;
    match str::from_utf8(section).ok()? {
        ".preinit_array" => Some(0),
        ".init_array" | ".ctors" => Some(DEFAULT),
        name if name.starts_with("__DATA,__mod_init_func") || name.starts_with(".CRT$XC") => Some(DEFAULT),
        name => name.strip_prefix(".init_array.")?.parse().ok(),
    }
}

/// glibc passes `argc`, `argv` and the environment to a constructor. A device has none of those, so it passes zeros.
fn without_parameters(module: &mut Module, constructor: FuncId) -> FuncId {
    let params: Vec<TypeId> = module.functions[constructor].params.iter().map(|param| param.ty).collect();
    if params.is_empty() {
        return constructor;
    }
    let name = format!("{}.start", module.functions[constructor].name);
    let caller = module.functions.push(Function::new(&name, &[], TypeId::VOID));
    let mut b = Builder::new(module, caller);
    let zeros: Vec<Value> = params.into_iter().map(|ty| b.zero(ty)).collect();
    b.call(constructor, &zeros);
    b.ret(None);
    caller
}

/// A constructor that cannot be run at compile time.
struct Failed {
    constructor: FuncId,
    reason: Stuck,
    /// The variables that it may use.
    variables: Vec<GlobalId>,
}

/// Returns whether any has been left to the device. `exported` holds the variables that another file could name.
pub(super) fn run(module: &mut Module, constructors: &[FuncId], exported: &[GlobalId]) -> Result<bool> {
    let failed = interpret(module, constructors, exported);
    if failed.is_empty() {
        return Ok(false);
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
                module.warnings.push(failure.left_to_host(module));
            }
            continue;
        }
        used.extend(&failure.variables);
        needed.push(failure);
    }
    let in_order: Vec<FuncId> = needed.iter().rev().map(|failure| failure.constructor).collect();
    let variables = needed.iter().flat_map(|failure| &failure.variables).copied();
    let filled = variables.filter(|&id| !is_service(module, id)).collect();
    if !in_order.is_empty() {
        deferred::run_at_first_use(module, &in_order, &filled, !effects.on_device.is_empty());
    }
    Ok(!in_order.is_empty())
}

/// The heap and the streams work whichever constructors have used them, so they alone make none of those needed.
fn is_service(module: &Module, variable: GlobalId) -> bool {
    let name = &*module.globals[variable].name;
    name.starts_with(HEAP) || STANDARD_STREAMS.contains(&name)
}

/// Why a device cannot run a constructor either.
enum Obstacle {
    Unshared(GlobalId),
    TooLong,
}

impl Failed {
    fn obstacle(&self, module: &Module) -> Option<Obstacle> {
        // One invocation runs it for all, and cannot fill another workgroup's variables, or a shader's statics. A host
        // too fills only one thread's `thread_local`.
        let is_apart = |global: &Global| {
            global.space == Space::WORKGROUP || global.space == Space::PRIVATE && !module.has_flat_pointers
        };
        let unshared = self.variables.iter().copied().find(|&id| is_apart(&module.globals[id]));
        unshared.map(Obstacle::Unshared).or((self.reason == Stuck::out_of_steps()).then_some(Obstacle::TooLong))
    }

    fn left_to_host(&self, module: &Module) -> Diagnostic {
        let constructor = symbol(&module.functions[self.constructor].name);
        Diagnostic::new(format!("the global constructor {constructor} is the host's code, and is left out"))
            .note("a device cannot run it, and no kernel uses a variable that it fills")
    }

    /// Refuses it unless a device can run it. `needed` is a variable that it fills, and that the module uses.
    fn check(&self, module: &Module, needed: GlobalId) -> Result<()> {
        let refusal = match self.obstacle(module) {
            Some(Obstacle::Unshared(variable)) => {
                let name = symbol(&module.globals[variable].name);
                Diagnostic::new(format!("a global constructor uses {name}, which invocations do not all share"))
            }
            Some(Obstacle::TooLong) => {
                let name = symbol(&module.globals[needed].name);
                Diagnostic::new(format!(
                    "{name} needs a global constructor, which would keep a launch waiting too long"
                ))
            }
            None => return Ok(()),
        };
        let constructor = symbol(&module.functions[self.constructor].name);
        let reason = format!("{constructor} cannot be run at compile time, because it {}", self.reason.0);
        Err(refusal.note(reason).help("give the variable a constant initialiser, or fill it in a kernel"))
    }
}

/// Runs each constructor that can be run, and gives the others.
fn interpret(module: &mut Module, constructors: &[FuncId], exported: &[GlobalId]) -> Vec<Failed> {
    let (mut failed, mut unknown) = (Vec::new(), FxHashSet::<GlobalId>::default());
    let mut steps_left = limits::CONSTRUCTOR_STEPS;
    for &constructor in constructors {
        let outcome = Machine::new(module, &|global| unknown.contains(&global), &mut steps_left).run(constructor);
        match outcome.and_then(|changes| changes.into_initializers(module)) {
            Ok(initializers) => {
                for (global, value) in initializers {
                    module.globals[global].initializer = Some(value);
                }
                deferred::empty_if_kernel(module, constructor);
            }
            Err(reason) => {
                let mut variables = module.globals_reached_from([constructor], []);
                if effects::calls_another_file(module, constructor) {
                    variables.extend(exported);
                }
                variables.retain(|&global| !module.globals[global].is_constant);
                unknown.extend(&variables);
                failed.push(Failed { constructor, reason, variables });
            }
        }
    }
    failed
}

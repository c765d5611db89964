//! Finds the constructors that matter even if no kernel uses their variables, because they print or end the program.
//!
//! A translation unit may also hold code that only a host runs, such as a constructor that opens a file. That is told
//! by what it needs and no device has, and is no part of the device's program.

use rustc_hash::FxHashSet;
use spv_infer_ir::*;
use spv_infer_runtime::{HEAP, STANDARD_STREAMS};

use super::environment::STREAMS_INIT;
use super::failed::Failed;

const PRINTS: &str = "printf puts putchar fprintf fputs fputc putc fwrite";
/// The failed checks of the C++ library are not among these, since every use of a container has some.
const ENDS: &str = "abort exit _exit _Exit quick_exit __assert_fail __assert_rtn llvm.trap llvm.ubsantrap";
/// Code generation expands these, so they have no bodies yet.
const EXPANDED: &str = "fflush memcpy memmove mempcpy memset memcmp bcmp memchr strcpy stpcpy strchr strlen strnlen \
    strcmp strncmp";

/// These change what every later computation gives.
const SETS_ROUNDING: &str = "fesetround fesetenv feupdateenv llvm.set.rounding";

/// The heap and the streams work whichever constructors have used them, so they alone make none of those needed.
pub(super) fn is_service(module: &Module, variable: GlobalId) -> bool {
    let name = &*module.globals[variable].name;
    name.starts_with(HEAP) || STANDARD_STREAMS.contains(&name)
}

fn is_in(list: &str, function: &Function) -> bool {
    function.body.is_none() && list.split(' ').any(|name| *name == *function.name)
}

/// The constructors that may have an effect outside the module's variables.
#[derive(Default)]
pub(super) struct VisibleConstructors {
    pub on_device: FxHashSet<FuncId>,
    pub on_host: FxHashSet<FuncId>,
}

pub(super) fn find(module: &Module, failed: &[Failed]) -> VisibleConstructors {
    let calls = module.call_graph();
    let mut found = VisibleConstructors::default();
    let mut filled_by_host = FxHashSet::default();
    for failure in failed {
        let functions = callees(module, &calls, failure.constructor);
        let variables = failure.variables.iter().copied().filter(|&id| !is_service(module, id));
        let needs_host = !functions.iter().all(|it| is_on_device(module, it));
        let is_for_host = needs_host
            || failure.obstacle(module).is_some()
            || variables.clone().any(|id| filled_by_host.contains(&id));
        if is_for_host {
            filled_by_host.extend(variables);
        }
        if functions.iter().any(|it| is_in(SETS_ROUNDING, it)) {
            found.on_device.insert(failure.constructor);
        } else if needs_host || functions.iter().any(|it| is_in(PRINTS, it) || is_in(ENDS, it)) {
            let side = if is_for_host { &mut found.on_host } else { &mut found.on_device };
            side.insert(failure.constructor);
        }
    }
    found
}

/// Whether it calls a function that is not in the module and may be the program's own, as those of `std::` cannot be.
pub(super) fn calls_another_file(module: &Module, constructor: FuncId) -> bool {
    let is_of_std = |name: &str| ["_ZS", "_ZNS", "_ZNKS", "__cxa_"].iter().any(|prefix| name.starts_with(prefix));
    let functions = callees(module, &module.call_graph(), constructor);
    functions.iter().any(|it| it.body.is_none() && !is_on_device(module, it) && !is_of_std(&it.name))
}

/// A function that is only named, such as the destructor that `__cxa_atexit` is given, counts if a pointer is called.
fn callees<'m>(module: &'m Module, calls: &CallGraph, constructor: FuncId) -> Vec<&'m Function> {
    let mut reached = calls.reached_from(&[constructor]);
    let mut code = reached.iter().flat_map(|&id| &module.functions[id].body).flat_map(Body::code);
    if code.any(|(_, inst)| inst.op == Op::CallIndirect) {
        reached = module.functions_reached_from(constructor);
    }
    reached.into_iter().map(|id| &module.functions[id]).collect()
}

fn is_on_device(module: &Module, function: &Function) -> bool {
    if let Some(body) = &function.body {
        let is_possible = |inst: &Inst| {
            !matches!(inst.op, Op::Unsupported(_)) && !inst.args.iter().any(|&arg| names_undefined(module, arg))
        };
        return body.code().all(|(_, inst)| is_possible(inst));
    }
    let name = &*function.name;
    let unwinds = name.contains("longjmp") || name.starts_with("__cxa_") && name.ends_with("throw");
    let is_panic = function.no_return && !unwinds;
    let is_listed = is_in(PRINTS, function) || is_in(ENDS, function) || is_in(EXPANDED, function);
    is_panic
        || evaluate::intrinsics::is_maths(function)
        || is_listed
        || name.starts_with("llvm.")
        || name == STREAMS_INIT
}

/// Whether an operand holds the address of a variable that only a host has, such as `std::cout`.
fn names_undefined(module: &Module, operand: Value) -> bool {
    let mut found = false;
    if operand.as_const().is_some() {
        module.walk_constant(operand, &mut |part| {
            found |= matches!(*part, Const::Global(id) if module.globals[id].initializer.is_none() && !is_service(module, id));
        });
    }
    found
}

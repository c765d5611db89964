//! Runs on the device the constructors that the interpreter cannot run, such as those that allocate.
//!
//! Each kernel and each exported function that needs them starts with them, under a guard such as a function's static
//! has. So they run once, in the first launch:
//!
//! ```text
//! if (__cxa_guard_acquire(&guard)) { first(); second(); __cxa_guard_release(&guard); }
//! ```

use rustc_hash::FxHashSet;
use spv_infer_ir::*;
use spv_infer_runtime::{GUARD_ACQUIRE, GUARD_RELEASE};

use super::environment::STREAMS_INIT;

/// `filled` holds the variables that the constructors may write. If they are `visible`, every root needs them.
pub(super) fn run_at_first_use(
    module: &mut Module,
    constructors: &[FuncId],
    filled: &FxHashSet<GlobalId>,
    visible: bool,
) {
    // No kernel uses C++'s streams, so they need no setting up.
    let streams_init = module.live_functions().find(|(_, it)| *it.name == *STREAMS_INIT && it.body.is_none());
    if let Some(id) = streams_init.filter(|(_, it)| it.result == TypeId::VOID).map(|(id, _)| id) {
        module.functions[id].linkage = Linkage::Internal;
        Builder::new(module, id).ret(None);
    }
    let mut bodies = Vec::new();
    for &constructor in constructors {
        bodies.push(if module.functions[constructor].is_kernel() {
            module.copy_function(constructor)
        } else {
            constructor
        });
        empty_if_kernel(module, constructor);
    }
    let uses_filled = |&root: &FuncId| module.globals_reached_from([root], []).iter().any(|id| filled.contains(id));
    let roots = module.live_functions().filter(|(_, function)| function.is_root()).map(|(id, _)| id);
    let users: Vec<FuncId> = roots.filter(|root| visible || uses_filled(root)).collect();
    let once = run_once(module, &bodies);
    for user in users {
        let function = &module.functions[user];
        // A constructor may call an exported function, and must not wait there for itself.
        let outer = if function.entry.is_some() || function.variadic { user } else { module.wrap(user) };
        Builder::new(module, outer).at_entry(|b| b.call(once, &[]));
    }
    // Another module would read these without running the constructors, so it must fail to link.
    for &id in filled {
        let global = &mut module.globals[id];
        if global.initializer.is_some() {
            global.linkage = Linkage::Internal;
        }
    }
}

/// C++ for OpenCL makes a constructor a kernel. A host that still launches it must not do the work twice.
pub(super) fn empty_if_kernel(module: &mut Module, constructor: FuncId) {
    if module.functions[constructor].is_kernel() {
        module.functions[constructor].body = None;
        Builder::new(module, constructor).ret(None);
    }
}

/// A function that calls the constructors, unless that has been done.
fn run_once(module: &mut Module, constructors: &[FuncId]) -> FuncId {
    let initializer = Some(module.zero(TypeId::I32));
    let guard = Global { initializer, ..Global::new("constructors.guard", Space::GLOBAL, TypeId::I32) };
    let guard = module.globals.push(guard);
    let pointer = module.types.ptr(Space::GENERIC);
    let [acquire, release] = [(GUARD_ACQUIRE, TypeId::I32), (GUARD_RELEASE, TypeId::VOID)].map(|(name, result)| {
        module.functions.push(Function { linkage: Linkage::External, ..Function::new(name, &[pointer], result) })
    });
    let once = module.functions.push(Function::new("constructors", &[], TypeId::VOID));
    let mut b = Builder::new(module, once);
    let guard = b.address_of(guard);
    let guard = b.cast(CastOp::Space, guard, pointer);
    let answer = b.call(acquire, &[guard]);
    let is_first = b.icmp_imm(IntPredicate::Ne, answer, 0);
    b.if_then(is_first, |b| {
        for &constructor in constructors {
            b.call(constructor, &[]);
        }
        b.call(release, &[guard]);
    });
    b.ret(None);
    once
}

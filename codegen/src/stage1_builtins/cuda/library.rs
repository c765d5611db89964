//! Calls functions that the module did not name itself: the runtime's, from `codegen/runtime/cuda`, and intrinsics.

use spv_infer_core::ir::*;
use spv_infer_core::link_library;

use crate::support::runtime::runtime;

/// A function that was added is near the end.
fn added(module: &Module, name: &str) -> Option<FuncId> {
    module.functions.iter().rfind(|(_, function)| &*function.name == name && !function.removed).map(|(id, _)| id)
}

/// Links the function on its first use. `None` if the runtime has none of this name.
pub fn function(module: &mut Module, name: &str) -> Option<FuncId> {
    let runtime = runtime(None);
    runtime.names.binary_search(&name).ok()?;
    if let Some(known) = added(module, name).filter(|&id| module.functions[id].body.is_some()) {
        return Some(known);
    }
    let bitcode = runtime.bitcode[usize::from(module.types.data_layout.pointer_bits == 32)];
    link_library(module, bitcode, &[name]).expect("the compiler's own runtime can be read")[0]
}

/// Calls a function that the runtime is known to have.
pub fn call(b: &mut Builder, name: &str, args: &[Value]) -> Value {
    let callee = function(b, name).expect("the runtime defines this function");
    b.call(callee, args)
}

/// Calls a declaration, which a later step lowers. Each name must stand for one signature.
pub fn call_declared(b: &mut Builder, name: &str, args: &[Value], result: TypeId) -> Value {
    let callee = added(b, name).unwrap_or_else(|| {
        let params: Vec<TypeId> = args.iter().map(|&arg| b.ty(arg)).collect();
        b.functions.push(Function { linkage: Linkage::External, ..Function::new(name, &params, result) })
    });
    b.call(callee, args)
}

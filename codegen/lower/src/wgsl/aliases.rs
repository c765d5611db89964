//! Inlines each call that gives a function two ways to one variable, as `f(&x, &x)` does. WGSL refuses those.

use cranelift_entity::EntitySet;
use spv_infer_ir::edit::inline::inline_calls;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

pub fn inline_aliased_calls(module: &mut Typed, _: &mut Context) -> Result<()> {
    let budget = limits::inlining_budget(module);
    for function in module.call_graph().bottom_up() {
        // What is inlined may pass both pointers on.
        while let Some(body) = &module.functions[function].body {
            let callees: EntitySet<FuncId> =
                entity_set(body.code().filter_map(|(_, inst)| aliased_callee(module, body, inst)));
            if callees.is_empty() {
                break;
            }
            let what = "the size of this function, with each call that passes one variable twice inlined,";
            limits::within(body.code().count(), budget, what).map_err(|error| error.in_function(module, function))?;
            inline_calls(&mut Builder::new(module, function), &callees)?;
        }
    }
    module.remove_unreachable();
    Ok(())
}

fn aliased_callee(module: &Module, body: &Body, inst: &Inst) -> Option<FuncId> {
    let callee = inst.callee()?;
    let pointers = inst.args.iter().filter(|&&arg| module.types.is_pointer(module.type_of(body, arg)));
    let roots: Vec<Value> = pointers.map(|&pointer| root(body, pointer)).collect();
    let is_named_too =
        |root| module.as_global(root).is_some_and(|it| module.globals_reached_from([callee], []).contains(&it));
    roots
        .iter()
        .enumerate()
        .any(|(index, &root)| roots[..index].contains(&root) || is_named_too(root))
        .then_some(callee)
}

fn root(body: &Body, pointer: Value) -> Value {
    body.definition(pointer)
        .filter(|inst| matches!(inst.op, Op::Chain { .. }))
        .map_or(pointer, |inst| root(body, inst.args[0]))
}

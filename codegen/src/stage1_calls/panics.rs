//! Makes a panic end the invocation. A function that may panic also returns whether it did, and its callers return
//! in turn. `OpUnreachable` would instead let a driver delete the check that led there.

use cranelift_entity::EntitySet;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

use super::messages::TRAP;

/// This follows the lowering of indirect calls, as it changes signatures.
pub fn return_on_panic(module: &mut Module) -> Result<()> {
    let traps: Vec<FuncId> =
        module.live_functions().filter(|(_, function)| &*function.name == TRAP).map(|(id, _)| id).collect();
    if traps.is_empty() {
        return Ok(());
    }
    let graph = CallGraph::new(module);
    let (mut panics, mut is_called) = (EntitySet::new(), EntitySet::new());
    for component in graph.components.iter() {
        let callees = || component.iter().flat_map(|&id| &graph.callees[id]);
        callees().for_each(|&callee| _ = is_called.insert(callee));
        if callees().any(|callee| traps.contains(callee) || panics.contains(*callee)) {
            component.iter().for_each(|&id| _ = panics.insert(id));
        }
    }
    let mut has_address = EntitySet::new();
    for (_, inst) in
        module.bodies().flat_map(|(_, body)| body.code()).filter(|(_, inst)| matches!(inst.op, Op::Call(_)))
    {
        for &arg in &inst.args {
            module.walk_constant(arg, &mut |part| {
                if let (&Const::Function(id), Op::Call(callee)) = (part, &inst.op)
                    && module.functions[*callee].body.is_none()
                {
                    has_address.insert(id);
                }
            });
        }
    }
    // The function that gives a flag in place of each. One that the outside calls must keep its signature.
    let mut flagged = rustc_hash::FxHashMap::default();
    let panicking: Vec<FuncId> = module.definitions().into_iter().filter(|&id| panics.contains(id)).collect();
    for &id in panicking.iter().filter(|&&id| is_called.contains(id)) {
        let inner = if module.functions[id].is_root() || has_address.contains(id) { move_body(module, id) } else { id };
        let result = module.functions[inner].result;
        module.functions[inner].result =
            if result == TypeId::VOID { TypeId::BOOL } else { module.types.tuple(&[result, TypeId::BOOL]) };
        module.functions[inner].no_return = false;
        // Only a function that returns nothing may have an `sret` parameter.
        module.functions[inner].params.iter_mut().for_each(|param| param.is_result = false);
        flagged.insert(id, inner);
    }
    let inner: rustc_hash::FxHashSet<FuncId> = flagged.values().copied().collect();
    let moved = panicking.iter().filter_map(|id| flagged.get(id).filter(|&inner| inner != id));
    for &function in panicking.iter().chain(moved) {
        let gives_flag = inner.contains(&function);
        Builder::new(module, function).rewrite(|b, id| {
            let Inst { op, ty, args, .. } = b.body[id].clone();
            Ok(match op {
                Op::Return if gives_flag => {
                    let no = b.bool(false);
                    let result =
                        args.first().map_or(no, |&value| b.construct(b.functions[function].result, &[value, no]));
                    b.body[id].args = Args::from_slice(&[result]);
                    Rewrite::Keep
                }
                Op::Call(callee) if traps.contains(&callee) => {
                    leave(b, gives_flag);
                    b.block = b.new_block();
                    Rewrite::Remove
                }
                Op::Call(callee) if let Some(&callee) = flagged.get(&callee) => {
                    let result = b.call(callee, &args);
                    let did_panic = if ty == TypeId::VOID { result } else { b.extract(result, 1) };
                    let (exit, onward) = (b.new_block(), b.new_block());
                    b.branch(did_panic, exit, onward);
                    b.block = exit;
                    leave(b, gives_flag);
                    b.block = onward;
                    if ty == TypeId::VOID { Rewrite::Remove } else { Rewrite::Replace(b.extract(result, 0)) }
                }
                _ => Rewrite::Keep,
            })
        })?;
    }
    traps.into_iter().for_each(|trap| module.functions[trap].removed = true);
    Ok(())
}

/// Returns after a panic, with a zero for the result that there is not.
fn leave(b: &mut Builder, gives_flag: bool) {
    let result = match b.functions[b.function].result {
        TypeId::VOID => None,
        ty if !gives_flag => Some(b.zero(ty)),
        TypeId::BOOL => Some(b.bool(true)),
        ty => {
            let parts = [b.module.zero(b.module.types.member(ty, 0).ty), b.bool(true)];
            Some(b.construct(ty, &parts))
        }
    };
    b.ret(result);
}

/// Moves a function's body to a new internal one, and leaves a call of itself, for the caller to redirect.
fn move_body(module: &mut Module, id: FuncId) -> FuncId {
    let outer = &mut module.functions[id];
    let inner = Function {
        body: outer.body.take(),
        params: outer.params.clone(),
        ..Function::new(&format!("{}.body", outer.name), &[], outer.result)
    };
    let inner = module.functions.push(inner);
    let mut b = Builder::new(module, id);
    let result = b.call(id, &b.params());
    b.ret((b.ty(result) != TypeId::VOID).then_some(result));
    inner
}

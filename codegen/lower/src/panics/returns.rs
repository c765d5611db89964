//! Makes a panic end the invocation. A function that may panic also returns whether it did, and its callers return
//! in turn. `OpUnreachable` would instead let a driver delete the check that led there.
//!
//! ```text
//! int get(int i) {                       {int, bool} get(int i) {
//!     if (i > 9) trap();          =>         if (i > 9) return {0, true};
//!     return table[i];                       return {table[i], false};
//! }                                      }
//! ```

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use crate::panics::traps::TRAP;

/// This follows the lowering of indirect calls, as it changes signatures.
pub fn return_on_panic(module: &mut Imported, _: &mut Context) -> Result<()> {
    let traps: Vec<FuncId> =
        module.live_functions().filter(|(_, function)| &*function.name == TRAP).map(|(id, _)| id).collect();
    if traps.is_empty() {
        return Ok(());
    }
    let graph = module.call_graph();
    let panicking = graph.reaching(module, |inst| matches!(inst.op, Op::Call(it) if traps.binary_search(&it).is_ok()));
    panicking.iter().for_each(|id| module.functions[id].may_panic = true);
    let called = graph.called();
    let passed = passed_to_built_ins(module);

    // The function that gives a flag in place of each. One that the outside calls must keep its signature.
    let mut flagged = FxHashMap::default();
    let mut functions = Vec::from_iter(panicking.iter());
    for id in panicking.iter().filter(|&id| called.contains(id)) {
        let mut inner = id;
        if module.functions[id].is_root() || passed.contains(id) {
            inner = move_body(module, id);
            functions.push(inner);
        }
        add_flag(module, inner);
        flagged.insert(id, inner);
    }
    let giving_flags: FxHashSet<FuncId> = flagged.values().copied().collect();
    for function in functions {
        let gives_flag = giving_flags.contains(&function);
        Builder::new(module, function).rewrite(|b, id| {
            Ok(match b.body[id].op {
                Op::Return if gives_flag => {
                    let did_panic = b.bool(false);
                    let result = match b.body[id].args[..] {
                        [value] => b.construct(b.functions[function].result, &[value, did_panic]),
                        _ => did_panic,
                    };
                    b.body[id].args = Args::from_slice(&[result]);
                    Rewrite::Keep
                }
                Op::Call(callee) if traps.binary_search(&callee).is_ok() => {
                    leave(b, gives_flag);
                    b.block = b.new_block();
                    Rewrite::Remove
                }
                Op::Call(callee) if let Some(&callee) = flagged.get(&callee) => {
                    checked_call(b, id, callee, |b| leave(b, gives_flag))
                }
                _ => Rewrite::Keep,
            })
        })?;
    }
    for trap in traps {
        module.functions[trap].removed = true;
    }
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

/// The functions whose addresses go to a built-in, such as a block that is enqueued.
pub(crate) fn passed_to_built_ins(module: &Module) -> EntitySet<FuncId> {
    let mut passed = EntitySet::new();
    for inst in module.code() {
        let is_import = matches!(inst.op, Op::Call(callee) if module.functions[callee].body.is_none());
        if is_import || matches!(inst.op, Op::Native(_)) {
            for &arg in &inst.args {
                module.walk_constant(arg, &mut |part| {
                    if let &Const::Function(id) = part {
                        passed.insert(id);
                    }
                });
            }
        }
    }
    passed
}

fn add_flag(module: &mut Module, id: FuncId) {
    let function = &mut module.functions[id];
    function.result = match function.result {
        TypeId::VOID => TypeId::BOOL,
        result => module.types.tuple(&[result, TypeId::BOOL]),
    };
    function.no_return = false;
    // Only a function that returns nothing may have an `sret` parameter.
    for param in &mut function.params {
        param.is_result = false;
    }
}

/// Replaces the call `id` with one to `callee`, which gives a flag, and runs `on_panic` if that is set.
fn checked_call(b: &mut Builder, id: InstId, callee: FuncId, on_panic: impl FnOnce(&mut Builder)) -> Rewrite {
    let has_value = b.body[id].ty != TypeId::VOID;
    let result = b.call(callee, &b.body[id].args.clone());
    let did_panic = if has_value { b.extract(result, 1) } else { result };
    let exit = b.new_block();
    let onward = b.new_block();
    b.branch(did_panic, exit, onward);
    b.block = exit;
    on_panic(b);
    b.block = onward;
    if has_value { Rewrite::Replace(b.extract(result, 0)) } else { Rewrite::Remove }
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
    Builder::new(module, id).forward_to(id);
    inner
}

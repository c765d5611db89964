//! Makes a full heap a panic where the program does not ask.

use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use crate::panics::traps::{HEAP_IS_FULL, declare_trap, panic_if};

/// The functions of the runtime that give null when the heap is full.
const ALLOCATORS: [&str; 8] =
    ["malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "memalign", "strdup", "strndup"];

/// A host's heap is seldom full, so many programs use a block with no test. One that does test is given its null.
pub fn check_untested_blocks(module: &mut Imported, _: &mut Context) -> Result<()> {
    let is_allocator = |function: &Function| function.is_runtime && ALLOCATORS.contains(&&*function.name);
    let allocators: Vec<FuncId> = module.live_functions().filter(|it| is_allocator(it.1)).map(|it| it.0).collect();
    if allocators.is_empty() {
        return Ok(());
    }
    let allocates = |inst: &Inst| matches!(inst.op, Op::Call(callee) if allocators.contains(&callee));
    let trap = declare_trap(module, HEAP_IS_FULL);
    for function in module.definitions() {
        let Function { body: Some(body), is_runtime: false, .. } = &module.functions[function] else { continue };
        let calls =
            body.placed_code().filter(|&(block, id)| allocates(&body[id]) && !may_be_tested(module, body, block, id));
        let untested: Vec<InstId> = calls.map(|(_, id)| id).collect();
        if untested.is_empty() {
            continue;
        }
        Builder::new(module, function).rewrite(|b, id| {
            if !untested.contains(&id) {
                return Ok(Rewrite::Keep);
            }
            let ty = b.body[id].ty;
            let address = b.emit_like(id, ty, &b.body[id].args.clone());
            let null = b.zero(ty);
            let is_null = b.icmp(IntPredicate::Eq, address, null);
            panic_if(b, is_null, trap);
            Ok(Rewrite::Replace(address))
        })?;
    }
    Ok(())
}

/// Whether the function compares the result of a call, or leaves that to its own callers.
fn may_be_tested(module: &Module, body: &Body, block: BlockId, call: InstId) -> bool {
    let is_null_test = |inst: &Inst| {
        let is_null = |&arg: &Value| module.as_const(arg) == Some(&Const::Zero);
        matches!(inst.op, Op::ICmp(_)) && inst.args.iter().any(is_null)
    };
    // Unoptimised code stores the address in a member, and tests what it loads from there.
    if body.blocks[block].insts.iter().skip_while(|&&id| id != call).any(|&id| is_null_test(&body[id])) {
        return true;
    }
    let mut copies = vec![Value::from(call)];
    let mut is_used = false;
    for (id, inst) in body.code() {
        if inst.args.iter().any(|arg| copies.contains(arg)) {
            match inst.op {
                Op::ICmp(_) => return true,
                Op::Cast(_) | Op::Phi(_) | Op::Select => copies.push(id.into()),
                Op::Return => {}
                _ => is_used = true,
            }
        }
    }
    !is_used
}

//! Finds panics, and drops the code that only builds their messages.
//!
//! Afterwards each panic is a call to `llvm.trap` and then `unreachable`.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, Result};

pub const TRAP: &str = "llvm.trap";

/// These never return, but neither do they end the program.
const UNWINDING: [&str; 7] = [
    "__cxa_throw",
    "__cxa_rethrow",
    "_Unwind_RaiseException",
    "_CxxThrowException",
    "longjmp",
    "_longjmp",
    "siglongjmp",
];

/// For a function with no effect that outlives a panic, other than through its arguments: which of those it may write.
type Quiet = SecondaryMap<FuncId, Option<Vec<usize>>>;

fn is_trap(function: &Function) -> bool {
    let is_target_specific = function.name.starts_with("llvm.spv.") || function.name.contains("__spirv_");
    function.body.is_none() && function.no_return && !is_target_specific
}

pub fn drop_panic_messages(module: &mut Module) -> Result<()> {
    // Where nothing catches it, a failed check in the C++ library ends the program, as a panic does.
    let is_library_throw = |function: &Function| {
        function.no_return
            && function.name.starts_with("_Z")
            && function.name.contains("St")
            && function.name.contains("__throw_")
    };
    let catches = module.catches_exceptions;
    module
        .functions
        .values_mut()
        .filter(|function| !catches && is_library_throw(function))
        .for_each(|function| function.body = None);
    let is_unwinding = |function: &Function| {
        function.body.is_none() && (UNWINDING.contains(&&*function.name) || catches && is_library_throw(function))
    };
    if !module.live_functions().any(|(_, function)| function.no_return || is_unwinding(function)) {
        return Ok(());
    }
    let trap = module.functions.push(Function { no_return: true, ..Function::new(TRAP, &[], TypeId::VOID) });
    let mut quiet = Quiet::new();
    for id in CallGraph::new(module).bottom_up().collect::<Vec<_>>() {
        let function = &module.functions[id];
        let Some(body) = &function.body else {
            let is_pure = function.name.starts_with("llvm.")
                && function.result != TypeId::VOID
                && !function.name.contains("atomic");
            let is_hint = &*function.name == "llvm.assume";
            let takes_pointers = function.params.iter().any(|param| module.types.has_pointers(param.ty));
            quiet[id] = (is_trap(function) || is_hint || is_pure && !takes_pointers).then(Vec::new);
            continue;
        };
        let throws = |inst: &Inst| matches!(inst.op, Op::Call(callee) if is_unwinding(&module.functions[callee]));
        if let Some((inst, _)) = body.code().find(|(_, inst)| throws(inst)) {
            let refusal = Diagnostic::new("a device cannot unwind the stack").at(module, id, body, inst);
            return Err(refusal.help("return an error instead of throwing one, or call abort"));
        }
        cut(module, id, trap, &quiet);
        quiet[id] = written_params(module.body(id), &quiet);
    }
    module.remove_unreachable();
    Ok(())
}

/// The variable or parameter that a pointer is derived from, if that is plain to see.
fn root(body: &Body, mut pointer: Value) -> Option<InstId> {
    // A bound on the steps keeps the whole search linear.
    for _ in 0..32 {
        match body.definition(pointer)? {
            Inst { op: Op::Offset(_) | Op::Cast(CastOp::Space | CastOp::Bitcast), args, .. } => pointer = args[0],
            Inst { op: Op::Alloca { .. } | Op::Param, .. } => return pointer.as_inst(),
            _ => return None,
        }
    }
    None
}

/// The pointers that an instruction writes through, or `None` if it has some other effect.
fn writes(inst: &Inst, quiet: &Quiet) -> Option<Args> {
    match inst.op {
        _ if inst.flags.has(Flags::VOLATILE) => None,
        Op::Store { .. } | Op::MemCopy { .. } | Op::MemSet { .. } => Some(Args::from_slice(&inst.args[..1])),
        Op::Call(callee) => quiet[callee].as_ref()?.iter().map(|&index| inst.args.get(index).copied()).collect(),
        _ => (!inst.has_effect() || inst.op.is_terminator()).then(Args::new),
    }
}

fn written_params(body: &Body, quiet: &Quiet) -> Option<Vec<usize>> {
    let mut written = EntitySet::new();
    for (_, inst) in body.code() {
        for pointer in writes(inst, quiet)? {
            written.insert(root(body, pointer)?);
        }
    }
    Some((0..body.params.len()).filter(|&index| written.contains(body.params[index])).collect())
}

/// Moves each panic back to the last instruction before it whose effect could be seen.
fn cut(module: &mut Module, function: FuncId, trap: FuncId, quiet: &Quiet) {
    let body = module.body(function);
    let is_local = |pointer| root(body, pointer).is_some_and(|root| body[root].op != Op::Param);
    let is_silent = |id: &InstId| writes(&body[*id], quiet).is_some_and(|pointers| pointers.into_iter().all(is_local));
    let never_returns = |id: &InstId| matches!(body[*id].op, Op::Call(callee) if module.functions[callee].no_return);
    let panic_in = |block: BlockId| body.blocks[block].insts.iter().position(|id| never_returns(id) && is_silent(id));
    if body.order.iter().all(|&block| panic_in(block).is_none()) {
        return;
    }
    // How many of a block's instructions stay, and the panic that it leads to.
    let mut cuts = SecondaryMap::<BlockId, Option<(usize, InstId)>>::new();
    for &block in body.order.iter().rev() {
        let insts = &body.blocks[block].insts;
        let mut next = body.successors(block).iter().map(|&next| cuts[next].filter(|cut| cut.0 == 0));
        let inherited = next.next().flatten().filter(|_| next.all(|cut| cut.is_some()));
        let own = panic_in(block).map(|at| (at, insts[at]));
        cuts[block] = own
            .or(inherited.map(|(_, panic)| (insts.len() - 1, panic)))
            .map(|(end, panic)| (insts[..end].iter().rposition(|id| !is_silent(id)).map_or(0, |last| last + 1), panic));
    }
    let mut b = Builder::new(module, function);
    for (block, &cut) in cuts.iter() {
        if let Some((kept, panic)) = cut {
            b.body.blocks[block].insts.truncate(kept);
            (b.block, b.origin) = (block, b.body[panic].origin);
            b.call(trap, &[]);
            b.emit(Op::Unreachable, TypeId::VOID, &[]);
        }
    }
    b.settle();
    b.body.remove_dead_code();
    drop_unread_variables(&mut b.body);
}

/// Optimisers hoist the filling of a message's variables far from the panic, which was all that read them.
fn drop_unread_variables(body: &mut Body) {
    let target = |body: &Body, inst: &Inst| match inst.op {
        Op::Store { .. } | Op::MemCopy { .. } | Op::MemSet { .. } if !inst.flags.has(Flags::VOLATILE) => {
            root(body, inst.args[0]).filter(|&root| body[root].op != Op::Param)
        }
        _ => None,
    };
    let mut fillers = SecondaryMap::<InstId, Vec<InstId>>::new();
    let mut pending = Vec::new();
    for (id, inst) in body.code() {
        match target(body, inst) {
            Some(variable) => fillers[variable].push(id),
            None if inst.has_effect() => pending.push(id),
            None => {}
        }
    }
    let mut live = EntitySet::new();
    while let Some(id) = pending.pop() {
        if live.insert(id) {
            pending.extend(body[id].args.iter().filter_map(|arg| arg.as_inst()).chain(fillers[id].iter().copied()));
        }
    }
    for &block in &body.order {
        body.blocks[block].insts.retain(|&id| live.contains(id));
    }
}

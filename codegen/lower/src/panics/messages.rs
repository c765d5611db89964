//! Finds panics, and drops the code that only builds their messages.
//!
//! A *panic* is a call that never returns and has no effect that could be seen. It moves backward over every instruction
//! that has none either, and into a block's predecessor if all of that one's paths panic:
//!
//! ```text
//! store %index, ptr %message
//! call @panic_fmt(ptr %message)     =>     call @llvm.trap()
//! unreachable                              unreachable
//! ```
//!
//! The functions are summarised from the callees up, so the formatting machinery behind `panic_fmt` goes too.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use super::traps::{TRAP, end_in_trap};
use super::{rust_locations, sites};

/// These never return, but neither do they end the program.
pub const UNWINDING: [&str; 7] = [
    "__cxa_throw",
    "__cxa_rethrow",
    "_Unwind_RaiseException",
    "_CxxThrowException",
    "longjmp",
    "_longjmp",
    "siglongjmp",
];

/// What a call may do that could be seen after a panic.
#[derive(Clone, Default)]
enum CallEffects {
    #[default]
    Unknown,
    /// It only writes through the arguments at these positions.
    Writes(Vec<usize>),
}

type Summaries = SecondaryMap<FuncId, CallEffects>;

fn is_trap(function: &Function) -> bool {
    let is_target_specific = function.name.starts_with("llvm.spv.") || function.name.contains("__spirv_");
    function.body.is_none() && function.no_return && !is_target_specific
}

/// Whether it is one of the C++ library's failed checks, such as `std::__throw_length_error`.
fn is_library_throw(function: &Function) -> bool {
    let name = &function.name;
    function.no_return && name.starts_with("_Z") && name.contains("St") && name.contains("__throw_")
}

/// Whether it is where Rust's or Zig's `std` prints a panic and a backtrace, which takes most of an operating system.
fn is_panic_report(function: &Function) -> bool {
    let parts = ["3std9panicking", "3std5alloc8rust_oom", "3std7process5abort", "debug.defaultPanic"];
    function.no_return && parts.iter().any(|part| function.name.contains(part))
}

fn effects_of_declaration(module: &Module, function: &Function) -> CallEffects {
    let name = &*function.name;
    let only_computes = name.starts_with("llvm.")
        && !name.contains("atomic")
        && function.result != TypeId::VOID
        && !function.params.iter().any(|param| module.types.has_pointers(param.ty));
    if is_trap(function) || only_computes { CallEffects::Writes(Vec::new()) } else { CallEffects::Unknown }
}

/// If the host will be told of panics, `keeps_sites` keeps each apart from the others, with what it says of itself.
pub fn drop_panic_messages(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let keeps_sites = config.profile.host.hears_panics();
    // CUDA and HIP have the function behind `assert` without `noreturn`, and their headers may define it. Only its
    // callers know the message.
    let is_for_gpu = module.triple.starts_with("nvptx") || module.triple.contains("amd");
    for function in module.functions.values_mut() {
        let is_wrapper = is_for_gpu && matches!(&*function.name, "_ZL13__assert_failPKcS0_jS0_" | "__assert_fail");
        if is_wrapper || function.body.is_none() && &*function.name == "__assertfail" {
            function.name = "__assertfail".into();
            function.body = None;
            function.no_return = true;
        }
    }
    // Where nothing catches it, a failed check in a standard library ends the program, as a panic does.
    let catches = module.catches_exceptions;
    if !catches {
        for function in module.functions.values_mut().filter(|it| is_library_throw(it) || is_panic_report(it)) {
            function.body = None;
        }
    }
    let is_unwinding = |function: &Function| {
        function.body.is_none() && (UNWINDING.contains(&&*function.name) || catches && is_library_throw(function))
    };
    if !module.live_functions().any(|(_, function)| function.no_return || is_unwinding(function)) {
        return Ok(());
    }
    if keeps_sites {
        rust_locations::copy_for_callers(module);
    }
    let trap = module.functions.push(Function { no_return: true, ..Function::new(TRAP, &[], TypeId::VOID) });
    let mut summaries = Summaries::new();
    for id in module.call_graph().bottom_up().collect::<Vec<_>>() {
        let function = &module.functions[id];
        let Some(body) = &function.body else {
            summaries[id] = effects_of_declaration(module, function);
            continue;
        };
        let throws = |inst: &Inst| matches!(inst.op, Op::Call(callee) if is_unwinding(&module.functions[callee]));
        if let Some((inst, _)) = body.code().find(|(_, inst)| throws(inst)) {
            let refusal = Diagnostic::new("a device cannot unwind the stack").at(module, id, body, inst);
            return Err(
                refusal.help("return an error or call abort instead, or make it a panic with --panic-on-unsupported")
            );
        }
        // The sites in a function that only panics are no news, and its callers have their own.
        let shared_trap = (!keeps_sites || function.no_return).then_some(trap);
        if keeps_sites && function.no_return {
            rust_locations::note_own(module, id);
        }
        hoist_panics(module, id, shared_trap, &mut summaries);
        summaries[id] = written_params(module.body(id), &summaries).map_or(CallEffects::Unknown, CallEffects::Writes);
    }
    module.remove_unreachable();
    Ok(())
}

/// The variable or parameter that a pointer is derived from, if that is plain to see.
fn source(body: &Body, mut pointer: Value) -> Option<InstId> {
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
fn writes(inst: &Inst, summaries: &Summaries) -> Option<Args> {
    match inst.op {
        _ if inst.flags.has(Flags::VOLATILE) => None,
        Op::Store { .. } | Op::MemCopy { .. } | Op::MemSet { .. } => Some(Args::from_slice(&inst.args[..1])),
        Op::Call(callee) => match &summaries[callee] {
            CallEffects::Writes(positions) => {
                positions.iter().map(|&position| inst.args.get(position).copied()).collect()
            }
            CallEffects::Unknown => None,
        },
        _ => (!inst.has_effect() || inst.op.is_terminator()).then(Args::new),
    }
}

fn written_params(body: &Body, summaries: &Summaries) -> Option<Vec<usize>> {
    let mut written = EntitySet::new();
    for (_, inst) in body.code() {
        for pointer in writes(inst, summaries)? {
            written.insert(source(body, pointer)?);
        }
    }
    Some((0..body.params.len()).filter(|&index| written.contains(body.params[index])).collect())
}

/// A block that is sure to panic.
#[derive(Clone, Copy)]
struct PanicPoint {
    /// How many of its instructions stay.
    kept: usize,
    /// The call that it leads to, whose source line the trap takes.
    panic: InstId,
}

/// Moves each panic back to the last instruction before it whose effect could be seen. Without a `shared_trap`, each
/// panic gets its own, and so none moves ahead of the branch that chooses between two.
fn hoist_panics(module: &mut Module, function: FuncId, shared_trap: Option<FuncId>, summaries: &mut Summaries) {
    let body = module.body(function);
    let is_local = |pointer| source(body, pointer).is_some_and(|source| body[source].op != Op::Param);
    let is_silent =
        |id: &InstId| writes(&body[*id], summaries).is_some_and(|pointers| pointers.into_iter().all(is_local));
    let never_returns = |id: &InstId| matches!(body[*id].op, Op::Call(callee) if module.functions[callee].no_return);
    let panic_in = |block: BlockId| body.blocks[block].insts.iter().position(|id| never_returns(id) && is_silent(id));
    if body.order.iter().all(|&block| panic_in(block).is_none()) {
        return;
    }
    let mut cuts = SecondaryMap::<BlockId, Option<PanicPoint>>::new();
    for &block in body.order.iter().rev() {
        let insts = &body.blocks[block].insts;
        let successors = body.successors(block);
        let (end, panic) = if let Some(position) = panic_in(block) {
            (position, insts[position])
        } else if successors.iter().all(|&next| cuts[next].is_some_and(|cut| cut.kept == 0))
            && let Some(cut) = successors.first().and_then(|&first| cuts[first])
            && (shared_trap.is_some()
                || successors.iter().all(|&next| cuts[next].is_some_and(|it| it.panic == cut.panic)))
        {
            (insts.len() - 1, cut.panic)
        } else {
            continue;
        };
        let kept = insts[..end].iter().rposition(|id| !is_silent(id)).map_or(0, |last_seen| last_seen + 1);
        cuts[block] = Some(PanicPoint { kept, panic });
    }
    let mut b = Builder::new(module, function);
    for (block, &cut) in cuts.iter() {
        if let Some(PanicPoint { kept, panic }) = cut {
            let trap = shared_trap.unwrap_or_else(|| sites::describe(&mut b, panic));
            summaries[trap] = CallEffects::Writes(Vec::new());
            b.body.blocks[block].insts.truncate(kept);
            b.block = block;
            b.origin = b.body[panic].origin;
            end_in_trap(&mut b, trap);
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
            source(body, inst.args[0]).filter(|&source| body[source].op != Op::Param)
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
    let needed_by =
        |id: InstId| body[id].args.iter().filter_map(|arg| arg.as_inst()).chain(fillers[id].iter().copied());
    let live = entity_set(reachable(pending, |_| true, needed_by));
    for &block in &body.order {
        body.blocks[block].insts.retain(|&id| live.contains(id));
    }
}

//! Makes CUDA's relaxed atomics relaxed.
//!
//! Up to release 22, clang writes `atomicAdd` as `atomicrmw add seq_cst`, and its back end for PTX ignores that order. So
//! does this, unless the module shows some sign of passing data from one thread to another: a fence, a volatile access, a
//! lock, a test of whether a count is complete, or an order that CUDA's functions never get.

use spv_infer_ir::*;
use spv_infer_targets::native::core_opcode;

/// From this release on, clang writes the order that the source means.
const FIRST_EXACT_CLANG: u32 = 23;

pub fn relax(module: &mut Module) {
    if !module.triple.starts_with("nvptx") || !module.code().any(is_plain_update) || !is_from_older_clang(module) {
        return;
    }
    let mut own = module.definitions();
    own.retain(|&function| !module.functions[function].is_runtime);
    if own.iter().map(|&id| module.body(id)).any(|body| body.code().any(|(_, inst)| may_pass_data(module, body, inst)))
    {
        return;
    }
    for function in own {
        module.body_mut(function).edit_values(|_, inst| {
            if is_plain_update(inst)
                && let Op::Atomic(_, order, _) = &mut inst.op
            {
                *order = Ordering::Relaxed;
            }
        });
    }
}

/// An exchange is left out, since programs build locks from those and forget the fence.
fn is_plain_update(inst: &Inst) -> bool {
    use AtomicOp::{CompareExchange, Exchange, Load, Store};
    matches!(inst.op, Op::Atomic(op, Ordering::Sequential, Scope::System) if !matches!(op, Load | Store | Exchange | CompareExchange))
}

fn may_pass_data(module: &Module, body: &Body, inst: &Inst) -> bool {
    match inst.op {
        // The last block knows itself by its ticket, and a wait polls by adding zero.
        Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => {
            inst.args.iter().any(|&arg| body.definition(arg).is_some_and(is_plain_update))
        }
        Op::Atomic(AtomicOp::Add | AtomicOp::Or, ..) if is_plain_update(inst) => {
            module.as_bits(inst.args[1]) == Some(0)
        }
        Op::Atomic(_, order, _) => order != Ordering::Relaxed && !is_plain_update(inst),
        Op::Load { .. } | Op::Store { .. } => inst.flags.has(Flags::VOLATILE),
        Op::Fence(..) => true,
        _ => core_opcode(inst) == Some(spirv::Op::MemoryBarrier),
    }
}

fn is_from_older_clang(module: &Module) -> bool {
    let release = |text: &str| text.split_once("clang version ")?.1.split('.').next()?.parse::<u32>().ok();
    let names = module.metadata("llvm.ident").into_iter().flat_map(Metadata::items).flat_map(Metadata::items);
    names.filter_map(Metadata::as_text).filter_map(release).max().is_some_and(|latest| latest < FIRST_EXACT_CLANG)
}

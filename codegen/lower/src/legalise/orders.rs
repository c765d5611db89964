//! Says each memory order in the terms that the device's memory model has.
//!
//! An order becomes a fence. Without sequential consistency, `store seq_cst; load seq_cst` gets one between the two, since
//! a release and then an acquire may pass each other. Without orders at all, an atomic is relaxed and stands between two.

use spirv::MemorySemantics as Semantics;
use spv_infer_ir::Ordering::*;
use spv_infer_ir::*;
use spv_infer_targets::Profile;
use spv_infer_targets::native::core_opcode;

pub fn lower(module: &mut Module, profile: &Profile) -> Result<()> {
    if !profile.memory.has_memory_orders {
        module
            .rewrite_where(|_, inst| matches!(inst.op, Op::Atomic(..) | Op::Fence(..) | Op::Native(_)), without_orders)
    } else if !profile.memory.has_sequential_consistency {
        module.rewrite_where(
            |_, inst| matches!(inst.op, Op::Atomic(AtomicOp::Load, Sequential, _)),
            |b, id| {
                if let Op::Atomic(_, _, scope) = b.body[id].op {
                    b.emit(Op::Fence(AcquireRelease, scope), TypeId::VOID, &[]);
                }
                Ok(Rewrite::Keep)
            },
        )
    } else {
        Ok(())
    }
}

fn without_orders(b: &mut Builder, id: InstId) -> Result<Rewrite> {
    const FENCE: Op = Op::Fence(Sequential, Scope::Workgroup);
    match (b.body[id].op.clone(), core_opcode(&b.body[id])) {
        (Op::Atomic(op, Relaxed, _), _) => b.body[id].op = Op::Atomic(op, Relaxed, Scope::Device),
        (Op::Atomic(op, ..), _) => {
            b.body[id].op = Op::Atomic(op, Relaxed, Scope::Device);
            b.emit(FENCE, TypeId::VOID, &[]);
            let old = b.emit_like(id, b.body[id].ty, &b.body[id].args.clone());
            b.emit(FENCE, TypeId::VOID, &[]);
            return Ok(Rewrite::Replace(old));
        }
        (Op::Fence(..), _) => b.body[id].op = FENCE,
        (_, Some(spirv::Op::ControlBarrier | spirv::Op::MemoryBarrier)) => {
            let mut args = b.body[id].args.clone();
            if let [.., scope, semantics] = &mut args[..] {
                let classes = Semantics::WORKGROUP_MEMORY | Semantics::CROSS_WORKGROUP_MEMORY | Semantics::IMAGE_MEMORY;
                let ordered =
                    b.as_bits(*semantics).map_or(classes, |it| Semantics::from_bits_truncate(it as u32) & classes);
                *scope = b.u32(spirv::Scope::Workgroup as u32);
                *semantics = b.u32((ordered | Semantics::SEQUENTIALLY_CONSISTENT).bits());
            }
            b.body[id].args = args;
        }
        _ => {}
    }
    Ok(Rewrite::Keep)
}

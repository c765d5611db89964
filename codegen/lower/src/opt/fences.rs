//! Has a barrier order buffers only if one may have been accessed since the workgroup's last such barrier.
//!
//! That earlier barrier already orders all that came before it against all that comes after:
//!
//! ```text
//! tile[i] = in[i];
//! barrier();              orders buffers and workgroup memory
//! tile[i] += tile[j];
//! barrier();              orders only workgroup memory
//! ```

use cranelift_entity::EntitySet;
use spirv::MemorySemantics as Semantics;
use spv_infer_core::Stored;
use spv_infer_core::storage::Solution;
use spv_infer_ir::*;
use spv_infer_targets::Context;
use spv_infer_targets::native::core_opcode;

use crate::vulkan::qualifiers::reaches_buffer;

/// A barrier that orders buffers and workgroup memory, and nothing else: its semantics without the buffers.
fn narrower_semantics(module: &Module, inst: &Inst) -> Option<Semantics> {
    let (Some(spirv::Op::ControlBarrier), &[_, scope, semantics]) = (core_opcode(inst), &inst.args[..]) else {
        return None;
    };
    let is_own = module.as_bits(scope)? >= spirv::Scope::Workgroup as u64;
    let semantics = Semantics::from_bits(module.as_bits(semantics)? as u32)?;
    let narrower = Semantics::ACQUIRE_RELEASE | Semantics::WORKGROUP_MEMORY;
    (is_own && semantics == narrower | Semantics::UNIFORM_MEMORY).then_some(narrower)
}

fn is_of_workgroup(module: &Module, barrier: &Inst) -> bool {
    barrier.args[..2].iter().all(|&scope| module.as_bits(scope) == Some(spirv::Scope::Workgroup as u64))
}

pub fn narrow_barriers(stored: &mut Stored, _: &mut Context) -> Result<()> {
    let (module, solution) = stored.edit();
    let has_barriers = |body: &Body| body.code().any(|(_, inst)| narrower_semantics(module, inst).is_some());
    let functions: Vec<FuncId> = module.bodies().filter(|(_, body)| has_barriers(body)).map(|(id, _)| id).collect();
    if functions.is_empty() {
        return Ok(());
    }
    let called = module.call_graph().called();
    for function in functions {
        for (barrier, semantics) in needless(module, solution, function, called.contains(function)) {
            module.body_mut(function)[barrier].args[2] = module.u32(semantics.bits());
        }
    }
    Ok(())
}

/// The barriers that need not order buffers, each with its new semantics. A callee or a caller may access any.
fn needless(module: &Module, solution: &Solution, function: FuncId, is_called: bool) -> Vec<(InstId, Semantics)> {
    let body = module.body(function);
    let may_access = |inst: &Inst| match inst.op {
        Op::Call(_) | Op::Fence(..) | Op::Native(Native { kind: NativeKind::Effect, .. }) => true,
        _ => reaches_buffer(module, solution, function, inst),
    };
    // The blocks that may start after an access that no barrier has ordered yet.
    let mut unordered = EntitySet::new();
    unordered.extend(is_called.then_some(body.order[0]));
    loop {
        let mut found = Vec::new();
        let mut has_changed = false;
        for &block in &body.order {
            let mut is_unordered = unordered.contains(block);
            for &id in &body.blocks[block].insts {
                match narrower_semantics(module, &body[id]) {
                    Some(semantics) if !is_unordered => found.push((id, semantics)),
                    Some(_) => is_unordered = !is_of_workgroup(module, &body[id]),
                    None => is_unordered |= may_access(&body[id]),
                }
            }
            for &next in body.successors(block).iter().filter(|_| is_unordered) {
                has_changed |= unordered.insert(next);
            }
        }
        if !has_changed {
            return found;
        }
    }
}

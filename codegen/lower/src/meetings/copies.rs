//! Deals with the native meetings that need their whole group, and that an invocation which has ended cannot join.
//!
//! An asynchronous copy becomes a plain one and a barrier. The others, such as those of pipes, are refused.

use spirv::Op as Opcode;
use spv_infer_front::cuda::block::thread_index;
use spv_infer_front::cuda::warps::Warp;
use spv_infer_front::opencl::barriers::{BUFFERS_AND_SHARED, control_barrier};
use spv_infer_ir::*;
use spv_infer_targets::meetings::{meet, native_scope, needs_whole_group};
use spv_infer_targets::native::core_opcode;

use super::forms::can_be_joined;
use super::sites::Sites;
use super::zones::Zone;
use crate::async_copy::copy_elements;

/// Gives whether `zones` had any copies.
pub fn replace(b: &mut Builder, sites: &Sites, zones: &[Zone], warp: &Warp) -> Result<bool> {
    let is_copy = |inst: &Inst| matches!(core_opcode(inst), Some(Opcode::GroupAsyncCopy | Opcode::GroupWaitEvents));
    let mut has_copies = false;
    for site in zones.iter().flatten().filter_map(|&block| sites.at[block]) {
        let inst = b.body[site.inst].clone();
        if is_copy(&inst) && native_scope(b, &inst) == Some(Scope::Workgroup) {
            has_copies = true;
        } else if needs_whole_group(&inst) && (is_copy(&inst) || !can_be_joined(b, &inst)) {
            let refusal = b.refuse(
                site.inst,
                "a whole group must execute this, and some of its invocations may take another path or return first",
            );
            return Err(refusal.help("move it ahead of every return, panic and branch that depends on the invocation"));
        }
    }
    if !has_copies {
        return Ok(false);
    }
    // An event may be waited for outside the zone, so all of the kernel's copies go.
    b.rewrite(|b, id| {
        let inst = b.body[id].clone();
        if !is_copy(&inst) || native_scope(b, &inst) != Some(Scope::Workgroup) {
            return Ok(Rewrite::Keep);
        }
        if inst.ty == TypeId::VOID {
            control_barrier(b, Scope::Workgroup, Scope::Workgroup, BUFFERS_AND_SHARED);
            return Ok(Rewrite::Remove);
        }
        copy_alone(b, &inst, warp).ok_or_else(|| b.refuse(id, "the type of this copy's elements is not known"))?;
        Ok(Rewrite::Replace(b.zero(inst.ty)))
    })?;
    Ok(true)
}

/// The first invocation that has not ended copies everything.
fn copy_alone(b: &mut Builder, copy: &Inst, warp: &Warp) -> Option<()> {
    let index = thread_index(b, &warp.profile);
    let leader = meet(b, Party::Workgroup, Exchange::Reduce(AtomicOp::UMin), TypeId::I32, &[index]);
    let is_leader = b.icmp(IntPredicate::Eq, index, leader);
    let [start, past_any_end, step] = [0, u32::MAX, 1].map(|number| b.u32(number));
    let first = b.select(is_leader, start, past_any_end);
    copy_elements(b, copy, first, step)
}

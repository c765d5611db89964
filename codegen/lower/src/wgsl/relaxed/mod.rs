//! Suits atomics to a device that has only relaxed ones, no fences, and a compare-and-exchange that may fail unnoticed.
//!
//! That is WebGPU. naga writes a fence as a barrier, drops each atomic's order, and gives only the old value of
//! `atomicCompareExchangeWeak`.
//!
//! | File | Does |
//! |---|---|
//! | `accesses` | lists the accesses to memory that invocations share |
//! | `paths` | finds what may run before or after an instruction |
//! | `orders` | refuses an order that a result may depend on; the others are dropped |
//! | `exchanges` | does without compare-and-exchange where it can |

mod accesses;
mod exchanges;
mod orders;
mod paths;

use paths::is_fence;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

pub fn lower(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let profile = &config.profile;
    let is_ordered = |inst: &Inst| is_fence(inst) || matches!(inst.op, Op::Atomic(..));
    if !module.code().any(is_ordered) {
        return Ok(());
    }
    module.remove_unreachable();
    let accesses = accesses::find(module)?;
    if !profile.memory.orders_accesses {
        orders::check(module, &accesses)?;
    }
    if !profile.memory.has_strong_exchange {
        exchanges::lower(module, &accesses)?;
    }
    if profile.memory.orders_accesses {
        return Ok(());
    }
    module.rewrite_where(
        |_, inst| is_ordered(inst),
        |b, id| {
            let Op::Atomic(_, order, _) = &mut b.body[id].op else { return Ok(Rewrite::Remove) };
            *order = Ordering::Relaxed;
            Ok(Rewrite::Keep)
        },
    )
}

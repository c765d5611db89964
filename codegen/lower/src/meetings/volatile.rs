//! Keeps a warp in lockstep over volatile shared memory, as HIP and older CUDA expect with no barrier in the source.
//!
//! ```text
//! s[i] += s[i + 16];      =>      meet(); x = s[i] + s[i + 16]; meet(); s[i] = x; meet();
//! ```

use spv_infer_ir::edit::addresses::underlying_object;
use spv_infer_ir::*;
use spv_infer_targets::meetings::meet;

pub fn is_cuda_with_shared_memory(module: &Module) -> bool {
    let is_cuda = module.triple.starts_with("nvptx") || module.triple.contains("amd");
    is_cuda && module.live_globals().any(|(_, global)| global.space == Space::WORKGROUP)
}

pub fn is_volatile_access(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load { .. } | Op::Store { .. }) && inst.flags.has(Flags::VOLATILE)
}

/// The builder is in a kernel, where a parameter is shared memory only if its type says so.
fn may_be_shared(b: &Builder, pointer: Value) -> bool {
    let object = underlying_object(&b.body, pointer);
    let is_param = b.body.definition(object).is_some_and(|inst| inst.op == Op::Param);
    let space = b.types.space(b.ty(object));
    space == Some(Space::WORKGROUP) || space == Some(Space::GENERIC) && !is_param
}

/// What has happened in the current block since the lanes last met.
#[derive(Clone, Copy, PartialEq)]
enum Since {
    /// They have not met in this block.
    Unknown,
    Nothing,
    Loads,
    Store,
}

/// Gives whether it added any.
pub fn add_meetings(b: &mut Builder) -> Result<bool> {
    let mut has_added = false;
    let mut since = Since::Unknown;
    b.rewrite(|b, id| {
        let inst = b.body[id].clone();
        let is_shared = is_volatile_access(&inst) && may_be_shared(b, inst.pointer());
        let is_store = matches!(inst.op, Op::Store { .. });
        if matches!(inst.op, Op::Meet(Meeting { party: Party::Workgroup, .. })) {
            since = Since::Nothing;
        }
        let must_meet = match since {
            Since::Unknown => is_shared,
            Since::Nothing => false,
            Since::Loads => is_shared && is_store,
            // Another lane may read it with a plain load.
            Since::Store => inst.op.is_access() || inst.has_effect(),
        };
        if must_meet {
            meet(b, Party::Present, Exchange::Nothing, TypeId::VOID, &[]);
            has_added = true;
            since = Since::Nothing;
        }
        if is_shared {
            since = if is_store { Since::Store } else { Since::Loads };
        } else if inst.op.is_terminator() {
            since = Since::Unknown;
        }
        Ok(Rewrite::Keep)
    })?;
    Ok(has_added)
}

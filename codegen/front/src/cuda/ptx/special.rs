//! The special registers, such as `%tid.x` and `%laneid`.

use spirv::BuiltIn;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_targets::Profile;

use super::syntax::ptx_text;
use crate::cuda::block;
use crate::cuda::warps::Warp;
use crate::tables::{AXES, look_up};

/// The built-in value behind a register that has the lanes `x`, `y` and `z`, and one of those.
pub fn launch_value(profile: &Profile, name: &str) -> Option<(BuiltIn, u32)> {
    let (register, axis) = name.split_once('.')?;
    let built_in = match register {
        "tid" => BuiltIn::LocalInvocationId,
        "ntid" => block::size_built_in(profile),
        "ctaid" => BuiltIn::WorkgroupId,
        "nctaid" => BuiltIn::NumWorkgroups,
        _ => return None,
    };
    Some((built_in, look_up(&AXES, axis)?))
}

pub fn read(b: &mut Builder, warp: &Warp, name: &str) -> Option<Value> {
    if name == "WARP_SZ" {
        return Some(b.u32(warp.lanes));
    }
    let name = name.strip_prefix('%')?;
    if let Some((built_in, axis)) = launch_value(&warp.profile, name) {
        let all = block::load(b, &warp.profile, built_in);
        return Some(b.extract(all, axis));
    }
    // Each mask is a pattern of bits that starts at the thread's own lane, or the complement of one.
    let (pattern, is_complement) = match name {
        "laneid" => return Some(warp.position(b)),
        "warpid" => {
            let thread = block::thread_index(b, &warp.profile);
            return Some(b.binary_imm(UDiv, thread, warp.lanes.into()));
        }
        // Cooperative groups always ask where their scratch memory is. Only a tile of several warps uses it, and such
        // a tile also waits by loading from it.
        "reserved_smem_offset_1"
            if !b.live_functions().filter_map(|(_, it)| ptx_text(it)).any(|text| text.contains("ld.acquire.cta.")) =>
        {
            let pointer = b.types.ptr(Space::WORKGROUP);
            return Some(b.zero(pointer));
        }
        "nwarpid" => return Some(b.u32(block::MOST_THREADS / warp.lanes)),
        "lanemask_eq" => (1, false),
        "lanemask_ge" => (!0, false),
        "lanemask_gt" => (!1, false),
        "lanemask_lt" => (!0, true),
        "lanemask_le" => (!1, true),
        _ => return None,
    };
    let pattern = b.u32(pattern);
    let lane = warp.position(b);
    let mask = b.binary(Shl, pattern, lane);
    Some(if is_complement { b.not(mask) } else { mask })
}

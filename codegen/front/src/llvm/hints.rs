//! The intrinsics that inform an optimiser, a profiler or a debugger, and those that ask what a device does not know.
//!
//! Each has an answer that LLVM always allows. `llvm.expect(x, 1)` is `x`, and `llvm.returnaddress` is null.

use spv_infer_ir::*;

use super::call::IntrinsicCall;

const WITHOUT_EFFECT: &[&str] = &[
    "assume",
    "clear_cache",
    "codeview.annotation",
    "debugtrap",
    "donothing",
    "fake.use",
    "invariant.end",
    "invariant.start",
    "pcmarker",
    "prefetch",
    "pseudoprobe",
    "reloc.none",
    "sideeffect",
    "var.annotation",
    "xray.customevent",
    "xray.typedevent",
];

const IDENTITIES: &[&str] = &[
    "annotation",
    "arithmetic.fence",
    "expect",
    "expect.with.probability",
    "launder.invariant.group",
    "preserve.static.offset",
    "preserve.union.access.index",
    "ptr.annotation",
    "ssa.copy",
    "strip.invariant.group",
    "threadlocal.address",
];

pub fn expand(b: &mut Builder, &IntrinsicCall { name, ty, args, .. }: &IntrinsicCall) -> Option<Value> {
    const ROUND_TO_NEAREST: i64 = 1;
    Some(match name {
        _ if WITHOUT_EFFECT.contains(&name) || name.starts_with("instrprof.") => b.undef(ty),
        _ if IDENTITIES.contains(&name) => args[0],
        _ if name.starts_with("allow.sanitize.") => b.bool(false),
        "is.constant" => b.bool(false),
        "allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition" => b.bool(true),
        "returnaddress" | "frameaddress" | "get.dynamic.area.offset" => b.zero(ty),
        "get.rounding" => b.int(ty, ROUND_TO_NEAREST),
        "objectsize" => {
            let wants_minimum = b.as_bits(args[1]) == Some(1);
            b.int(ty, if wants_minimum { 0 } else { -1 })
        }
        _ => return None,
    })
}

//! NVVM's intrinsics that depend on a warp or a block, as the PTX that each stands for.

use super::ptx;
use crate::stage1_builtins::call::{Declaration, Lowering};

/// Those that follow no rule, by the start of their names.
const IRREGULAR: [(&str, &str); 11] = [
    ("activemask", "activemask.b32 $0"),
    ("elect.sync", "elect.sync $0|$1, $2"),
    ("bar.warp.sync", "bar.warp.sync $0"),
    ("barrier.cta.sync.aligned.all", "bar.sync $0"),
    ("barrier.cta.sync.all", "bar.sync $0"),
    ("barrier.cta.sync.", "bar.sync $0, $1"),
    ("read.ptx.sreg.warpsize", "mov.u32 $0, WARP_SZ"),
    ("match.any.sync.i32", "match.any.sync.b32 $0, $2, $1"),
    ("match.any.sync.i64", "match.any.sync.b64 $0, $2, $1"),
    ("match.all.sync.i32", "match.all.sync.b32 $0|$1, $3, $2"),
    ("match.all.sync.i64", "match.all.sync.b64 $0|$1, $3, $2"),
];

pub fn resolve(d: &Declaration, name: &str) -> Option<Lowering> {
    let irregular = IRREGULAR.iter().find(|row| name.starts_with(row.0)).map(|row| row.1.to_owned());
    let parts: Vec<&str> = name.split('.').collect();
    ptx::translation(d, &irregular.or_else(|| collective(d, &parts))?)
}

/// An intrinsic has its mask of members first, and PTX has it last. `redux` is the exception.
fn collective(d: &Declaration, parts: &[&str]) -> Option<String> {
    let vote_type = |kind| if kind == "ballot" { "b32" } else { "pred" };
    Some(match *parts {
        ["shfl", "sync", kind, "i32" | "f32"] => format!("shfl.sync.{kind}.b32 $0, $2, $3, $4, $1"),
        ["shfl", "sync", kind, "i32p" | "f32p"] => format!("shfl.sync.{kind}.b32 $0|$1, $3, $4, $5, $2"),
        ["shfl", kind, "i32" | "f32"] => format!("shfl.{kind}.b32 $0, $1, $2, $3"),
        ["shfl", kind, "i32p" | "f32p"] => format!("shfl.{kind}.b32 $0|$1, $2, $3, $4"),
        ["vote", kind, "sync"] => format!("vote.sync.{kind}.{} $0, $2, $1", vote_type(kind)),
        ["vote", kind] => format!("vote.{kind}.{} $0, $1", vote_type(kind)),
        ["redux", "sync", kind @ ("umin" | "umax")] => format!("redux.sync.{}.u32 $0, $1, $2", &kind[1..]),
        ["redux", "sync", kind] => format!("redux.sync.{kind}.s32 $0, $1, $2"),
        ["barrier", "cta", "red", kind, ..] => {
            let operands: Vec<String> = (0..=d.params.len()).map(|number| format!("${number}")).collect();
            format!("bar.red.{kind}.{} {}", if kind == "popc" { "u32" } else { "pred" }, operands.join(", "))
        }
        ["barrier0", kind] => format!("{{ .reg .pred p; setp.ne.u32 p, $1, 0; bar.red.{kind}.u32 $0, 0, p; }}"),
        ["read", "ptx", "sreg", ref register @ ..] => format!("mov.u32 $0, %{}", register.join("_")),
        _ => return None,
    })
}

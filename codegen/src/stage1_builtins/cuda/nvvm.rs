//! NVVM's intrinsics, as the PTX that each stands for.
//!
//! Most have the instruction's own name and a letter for its type: `llvm.nvvm.fma.rz.ftz.f` is `fma.rz.ftz.f32`.

use spv_infer_core::ir::*;

use super::{ptx, refusal};
use crate::stage1_builtins::call::{Declaration, Lowering, lowering};
use crate::stage1_builtins::opencl::work_items;
use crate::support::constants::constant_string;

#[rustfmt::skip]
const TYPES: [(&str, &str); 19] = [
    ("s", "s16"), ("us", "u16"), ("i", "s32"), ("ui", "u32"), ("ll", "s64"), ("ull", "u64"), ("h", "f16"),
    ("f", "f32"), ("d", "f64"), ("f16", "f16"), ("f32", "f32"), ("f64", "f64"), ("bf16", "bf16"), ("ff", "f32"),
    ("f16x2", "f16x2"), ("v2f16", "f16x2"), ("bf16x2", "bf16x2"), ("v2bf16", "bf16x2"), ("i32", "b32"),
];

/// The first part of a name, and the opcode that takes its place.
#[rustfmt::skip]
const OPCODES: [(&str, &str); 20] = [
    ("add", "add"), ("mul", "mul"), ("fma", "fma"), ("div", "div"), ("rcp", "rcp"), ("sqrt", "sqrt"),
    ("rsqrt", "rsqrt"), ("sin", "sin"), ("cos", "cos"), ("ex2", "ex2"), ("lg2", "lg2"), ("sad", "sad"),
    ("fmin", "min"), ("fmax", "max"), ("fabs", "abs"), ("neg", "neg"), ("mulhi", "mul.hi"), ("mul24", "mul24.lo"),
    ("sub", "sub"), ("abs", "abs"),
];

/// Those that convert a float to its own type, with a modifier.
const ROUNDINGS: [(&str, &str); 5] =
    [("floor", "rmi"), ("ceil", "rpi"), ("trunc", "rzi"), ("round", "rni"), ("saturate", "sat")];

/// Those that follow no rule, by the start of their names.
const IRREGULAR: [(&str, &str); 22] = [
    ("lohi.i2d", "mov.b64 $0, {$1, $2}"),
    ("d2i.lo", "mov.b64 {$0, _}, $1"),
    ("d2i.hi", "mov.b64 {_, $0}, $1"),
    ("fns", "fns.b32 $0, $1, $2, $3"),
    ("activemask", "activemask.b32 $0"),
    ("elect.sync", "elect.sync $0|$1, $2"),
    ("bar.warp.sync", "bar.warp.sync $0"),
    ("barrier.cta.sync.aligned.all", "bar.sync $0"),
    ("barrier.cta.sync.all", "bar.sync $0"),
    ("barrier.cta.sync.", "bar.sync $0, $1"),
    ("read.ptx.sreg.warpsize", "mov.u32 $0, WARP_SZ"),
    ("membar.cta", "membar.cta"),
    ("membar.gl", "membar.gl"),
    ("membar.sys", "membar.sys"),
    ("nanosleep", "nanosleep.u32 $0"),
    ("prefetch", "prefetch"),
    ("match.any.sync.i32", "match.any.sync.b32 $0, $2, $1"),
    ("match.any.sync.i64", "match.any.sync.b64 $0, $2, $1"),
    ("match.all.sync.i32", "match.all.sync.b32 $0|$1, $3, $2"),
    ("match.all.sync.i64", "match.all.sync.b64 $0|$1, $3, $2"),
    ("cp.async.wait.", "cp.async.wait_all"),
    ("cp.async.commit.group", "cp.async.commit_group"),
];

fn look_up(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|row| row.0 == key).map(|row| row.1)
}

pub fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<Lowering> {
    // Nearly every kernel reads these, so they do not go through the parser.
    if let Some((built_in, axis)) = name.strip_prefix("read.ptx.sreg.").and_then(|it| ptx::launch_value(d.profile, it))
    {
        return work_items::query(module, d, built_in, Some(axis));
    } else if let Some(reason) = ptx::reason_to_refuse(name) {
        return refusal(d.name, reason);
    } else if name == "reflect" {
        return reflect(d);
    } else if name.starts_with("ldu.global.") || name.starts_with("ldg.global.") {
        d.fits("*:pi")?;
        return lowering(|b, call| b.load(call.ty, call.args[0], b.as_bits(call.args[1]).unwrap_or(1).max(1) as u32));
    }
    let irregular = IRREGULAR.iter().find(|row| name.starts_with(row.0)).map(|row| row.1.to_owned());
    let parts: Vec<&str> = name.split('.').collect();
    let text = irregular.or_else(|| collective(d, &parts)).or_else(|| {
        let opcode = on_memory(module, d, &parts).or_else(|| arithmetic(&parts))?;
        Some(if opcode.contains('$') { opcode } else { with_operands(d, &opcode) })
    })?;
    ptx::translation(d, &text)
}

/// An instruction whose operands are the result and then each parameter.
pub fn with_operands(d: &Declaration, opcode: &str) -> String {
    let operands: Vec<String> = (0..=d.params.len()).map(|number| format!("${number}")).collect();
    format!("{opcode} {}", operands.join(", "))
}

/// libdevice asks how it is being compiled. It gets the precise choice of each, and an architecture that has no more
/// than is supported here.
fn reflect(d: &Declaration) -> Option<Lowering> {
    d.fits("i:p")?;
    lowering(|b, call| {
        let answer = match constant_string(b, call.args[0]).as_deref() {
            Some("__CUDA_ARCH") => 800,
            Some("__CUDA_PREC_DIV" | "__CUDA_PREC_SQRT") => 1,
            _ => 0,
        };
        b.int(call.ty, answer)
    })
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
            with_operands(d, &format!("bar.red.{kind}.{}", if kind == "popc" { "u32" } else { "pred" }))
        }
        ["barrier0", kind] => format!("{{ .reg .pred p; setp.ne.u32 p, $1, 0; bar.red.{kind}.u32 $0, 0, p; }}"),
        ["read", "ptx", "sreg", ref register @ ..] => format!("mov.u32 $0, %{}", register.join("_")),
        _ => return None,
    })
}

fn on_memory(module: &Module, d: &Declaration, parts: &[&str]) -> Option<String> {
    Some(match *parts {
        // The atomics with no scope are LLVM's own instructions.
        ["atomic", operation, "gen", class, scope, ..] => {
            let ty = format!(
                "{}{}",
                if class == "f" { 'f' } else { 's' },
                d.fits("n:p+").map(|()| module.types.bits(d.result))?
            );
            format!("atom.{scope}.{operation}.{ty} $0, [$1], $2{}", if operation == "cas" { ", $3" } else { "" })
        }
        ["isspacep", space] => format!("isspacep.{space}"),
        ["cp", "async", _, "shared", "global", size] => format!("cp.async.shared.global [$0], [$1], {size}"),
        ["cp", "async", _, "shared", "global", size, "s"] => format!("cp.async.shared.global [$0], [$1], {size}, $2"),
        _ => return None,
    })
}

fn arithmetic(parts: &[&str]) -> Option<String> {
    let suffixes = |parts: &[&str]| parts.iter().map(|part| format!(".{part}")).collect::<String>();
    Some(match *parts {
        ["prmt", ref mode @ ..] => format!("prmt.b32{}", suffixes(mode)),
        ["idp4a", left, right] => format!("dp4a.{left}32.{right}32"),
        ["idp2a", left, right] => format!(
            "{{ .reg .b32 x; .reg .pred p; setp.ne.u32 p, $3, 0; shr.u32 x, $2, 16; selp.b32 x, x, $2, p; \
             dp2a.lo.{left}32.{right}32 $0, $1, x, $4; }}"
        ),
        ["fshl", "clamp", "i32"] => "shf.l.clamp.b32 $0, $2, $1, $3".into(),
        ["fshr", "clamp", "i32"] => "shf.r.clamp.b32 $0, $2, $1, $3".into(),
        ["sqrt", "f"] => "sqrt.rn.f32".into(),
        ["div", "full", ref rest @ ..] => format!("div.full{}.f32", suffixes(rest)),
        [name, ref modifiers @ .., ty] if let Some(opcode) = look_up(&OPCODES, name) => {
            format!("{opcode}{}.{}", suffixes(modifiers), look_up(&TYPES, ty)?)
        }
        [name, .., ty] if let Some(rounding) = look_up(&ROUNDINGS, name) => {
            format!("cvt.{rounding}.{0}.{0}", look_up(&TYPES, ty)?)
        }
        [name, mode, ref modifiers @ ..] => {
            let (from, to) = name.split_once('2')?;
            conversion(look_up(&TYPES, from)?, look_up(&TYPES, to)?, mode) + &suffixes(modifiers)
        }
        _ => return None,
    })
}

/// The opcode that converts between two of PTX's types, with a mode such as `rn`.
pub fn conversion(from: &str, to: &str, mode: &str) -> String {
    format!("cvt.{mode}{}.{to}.{from}", if to.contains('f') { "" } else { "i" })
}

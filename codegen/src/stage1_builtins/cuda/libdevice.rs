//! The functions of libdevice, for a build that has not linked it. Each is PTX, or else a function of `maths`.

use spv_infer_core::ir::*;

use super::nvvm::{conversion, with_operands};
use super::{maths, ptx};
use crate::stage1_builtins::call::{Declaration, Lowering};

/// An opcode alone takes the result and then each parameter.
#[rustfmt::skip]
const AS_PTX: &[(&str, &str)] = &[
    ("abs", "abs.s32"), ("llabs", "abs.s64"), ("sad", "sad.s32"), ("usad", "sad.u32"),
    ("min", "min.s32"), ("umin", "min.u32"), ("llmin", "min.s64"), ("ullmin", "min.u64"),
    ("max", "max.s32"), ("umax", "max.u32"), ("llmax", "max.s64"), ("ullmax", "max.u64"),
    ("mulhi", "mul.hi.s32"), ("umulhi", "mul.hi.u32"), ("mul64hi", "mul.hi.s64"), ("umul64hi", "mul.hi.u64"),
    ("mul24", "mul24.lo.s32"), ("umul24", "mul24.lo.u32"),
    ("clz", "clz.b32"), ("clzll", "clz.b64"), ("popc", "popc.b32"), ("popcll", "popc.b64"),
    ("brev", "brev.b32"), ("brevll", "brev.b64"),
    ("ffs", "neg.s32 $0, $1; and.b32 $0, $0, $1; clz.b32 $0, $0; sub.s32 $0, 32, $0"),
    ("ffsll", ".reg .b64 x; neg.s64 x, $1; and.b64 x, x, $1; clz.b64 $0, x; sub.s32 $0, 64, $0"),
    ("byte_perm", "and.b32 $0, $3, 0x7777; prmt.b32 $0, $1, $2, $0"),
    ("hadd", ".reg .b32 x; xor.b32 x, $1, $2; shr.s32 x, x, 1; and.b32 $0, $1, $2; add.s32 $0, $0, x"),
    ("uhadd", ".reg .b32 x; xor.b32 x, $1, $2; shr.u32 x, x, 1; and.b32 $0, $1, $2; add.s32 $0, $0, x"),
    ("rhadd", ".reg .b32 x; xor.b32 x, $1, $2; shr.s32 x, x, 1; or.b32 $0, $1, $2; sub.s32 $0, $0, x"),
    ("urhadd", ".reg .b32 x; xor.b32 x, $1, $2; shr.u32 x, x, 1; or.b32 $0, $1, $2; sub.s32 $0, $0, x"),
    ("vhaddu2", ".reg .b32 x; xor.b32 x, $1, $2; and.b32 x, x, 0x00010001; vavrg2.u32.u32.u32 $0, $1, $2, 0; sub.s32 $0, $0, x"),
    ("vhaddu4", ".reg .b32 x; xor.b32 x, $1, $2; and.b32 x, x, 0x01010101; vavrg4.u32.u32.u32 $0, $1, $2, 0; sub.s32 $0, $0, x"),
    ("int_as_float", "mov.b32"), ("uint_as_float", "mov.b32"), ("float_as_int", "mov.b32"), ("float_as_uint", "mov.b32"),
    ("longlong_as_double", "mov.b64"), ("double_as_longlong", "mov.b64"), ("hiloint2double", "mov.b64 $0, {$2, $1}"),
    ("double2loint", "mov.b64 {$0, _}, $1"), ("double2hiint", "mov.b64 {_, $0}, $1"), ("half2float", "cvt.f32.f16"),
    ("saturatef", "cvt.sat.f32.f32"), ("fast_fdividef", "div.approx.f32"), ("fast_tanhf", "tanh.approx.f32"),
    ("rcp64h", "rcp.approx.f64"), ("nanf", "mov.b32 $0, 0x7fffffff"), ("nan", "mov.b64 $0, 0xfff8000000000000"),
    ("frsqrt_rn", ".reg .f64 x; cvt.f64.f32 x, $1; sqrt.rn.f64 x, x; rcp.rn.f64 x, x; cvt.rn.f32.f64 $0, x"),
    ("fast_powf", "lg2.approx.f32 $0, $1; mul.f32 $0, $0, $2; ex2.approx.f32 $0, $0"),
    ("fast_sincosf", ".reg .f32 x; sin.approx.f32 x, $0; st.f32 [$1], x; cos.approx.f32 x, $0; st.f32 [$2], x"),
];

#[rustfmt::skip]
const TYPES: [(&str, &str); 7] =
    [("int", "s32"), ("uint", "u32"), ("ll", "s64"), ("ull", "u64"), ("half", "f16"), ("float", "f32"), ("double", "f64")];

/// The functions on packed lanes, without the count at the end of their names. `#` stands for that count.
#[rustfmt::skip]
const PACKED: [(&str, &str); 20] = [
    ("vadd", "vadd#.u32.u32.u32 $0, $1, $2, 0"), ("vsub", "vsub#.u32.u32.u32 $0, $1, $2, 0"),
    ("vaddss", "vadd#.s32.s32.s32.sat $0, $1, $2, 0"), ("vaddus", "vadd#.u32.u32.u32.sat $0, $1, $2, 0"),
    ("vsubss", "vsub#.s32.s32.s32.sat $0, $1, $2, 0"), ("vsubus", "vsub#.u32.u32.u32.sat $0, $1, $2, 0"),
    ("vneg", "vsub#.s32.s32.s32 $0, 0, $1, 0"), ("vnegss", "vsub#.s32.s32.s32.sat $0, 0, $1, 0"),
    ("vabs", "vabsdiff#.s32.s32.s32 $0, $1, 0, 0"), ("vabsss", "vabsdiff#.s32.s32.s32.sat $0, $1, 0, 0"),
    ("vabsdiffs", "vabsdiff#.s32.s32.s32 $0, $1, $2, 0"), ("vabsdiffu", "vabsdiff#.u32.u32.u32 $0, $1, $2, 0"),
    ("vsads", "vabsdiff#.s32.s32.s32.add $0, $1, $2, 0"), ("vsadu", "vabsdiff#.u32.u32.u32.add $0, $1, $2, 0"),
    ("vavgs", "vavrg#.s32.s32.s32 $0, $1, $2, 0"), ("vavgu", "vavrg#.u32.u32.u32 $0, $1, $2, 0"),
    ("vmaxs", "vmax#.s32.s32.s32 $0, $1, $2, 0"), ("vmaxu", "vmax#.u32.u32.u32 $0, $1, $2, 0"),
    ("vmins", "vmin#.s32.s32.s32 $0, $1, $2, 0"), ("vminu", "vmin#.u32.u32.u32 $0, $1, $2, 0"),
];

fn look_up(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|row| row.0 == key).map(|row| row.1)
}

pub fn resolve(module: &mut Module, d: &Declaration, name: &str) -> Option<Lowering> {
    let listed = look_up(AS_PTX, name).map(str::to_owned);
    if let Some(text) = listed.or_else(|| with_rounding(name)).or_else(|| on_packed_lanes(name)) {
        return ptx::translation(d, &if text.contains('$') { text } else { with_operands(d, &text) });
    }
    let is_single = d.params.iter().chain([&d.result]).any(|&ty| ty == TypeId::F32);
    let plain = match name {
        "finitef" | "isfinited" => "isfinite",
        "isnand" | "isinfd" | "signbitd" => &name[..name.len() - 1],
        _ if is_single => name.strip_suffix('f').unwrap_or(name),
        _ => name,
    };
    maths::by_name(module, d, plain)
}

/// Such as `float2int_rd` and `fadd_rz`.
fn with_rounding(name: &str) -> Option<String> {
    let (operation, mode) = name.rsplit_once('_')?;
    let mode = look_up(&[("rn", "rn"), ("rz", "rz"), ("ru", "rp"), ("rd", "rm")], mode)?;
    if let Some((from, to)) = operation.split_once('2') {
        return Some(conversion(look_up(&TYPES, from)?, look_up(&TYPES, to)?, mode));
    }
    let (opcode, ty) = match (operation, operation.split_at_checked(1)?) {
        ("fmaf" | "fmaf_ieee", _) => ("fma", "f32"),
        ("fma", _) => ("fma", "f64"),
        (_, ("f", opcode)) => (opcode, "f32"),
        (_, ("d", opcode)) => (opcode, "f64"),
        _ => return None,
    };
    Some(format!("{opcode}.{mode}.{ty}"))
}

/// Such as `vaddss4`. `vset` gives 1 in each lane where its comparison holds, and `vcmp` all ones.
fn on_packed_lanes(name: &str) -> Option<String> {
    let (operation, count) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let ones = look_up(&[("2", "0xffff"), ("4", "0xff")], count)?;
    if let Some(text) = look_up(&PACKED, operation) {
        return Some(text.replace('#', count));
    }
    let (kind, rest) = operation.split_at_checked(4)?;
    let (predicate, sign) = rest.split_at_checked(2)?;
    let (ty, scale) = (if sign == "s" { "s32" } else { "u32" }, look_up(&[("vset", "1"), ("vcmp", ones)], kind)?);
    Some(format!("vset{count}.{ty}.{ty}.{predicate} $0, $1, $2, 0; mul.lo.u32 $0, $0, {scale}"))
}

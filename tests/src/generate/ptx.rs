//! Modules with one statement of inline PTX, and statements that are nearly right.

use arbitrary::Unstructured;

use super::bytes::Choose;

/// The text may name these. The outputs `$0` to `$4` are an `i32`, a `float`, an `i64`, an `i16` and a predicate. The
/// inputs `$5` to `$9` are the same, `$10` points to a buffer, and `$11` to shared memory.
pub fn module_with_ptx(text: &[u8]) -> String {
    let escaped: String = text.iter().map(|byte| format!("\\{byte:02x}")).collect();
    format!(
        r#"target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [8 x i64] undef, align 16
define ptx_kernel void @test(ptr %out, ptr %in, i32 %word, float %float, i64 %long, i16 %short) {{
  %truth = icmp eq i32 %word, 0
  %all = call {{ i32, float, i64, i16, i1 }} asm sideeffect "{escaped}", "=r,=f,=l,=h,=b,r,f,l,h,b,l,l"(
    i32 %word, float %float, i64 %long, i16 %short, i1 %truth, ptr %in, ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  store {{ i32, float, i64, i16, i1 }} %all, ptr %out
  ret void
}}
"#
    )
}

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "mov.b32 $0, { $8, $8 }", "mov.b64 { $0, $1 }, $7", "mov.u32 $0, %lanemask_lt", "ld.global.nc.v2.u32 { $0, $1 }, [ $10 + 8 ]",
    "ld.acquire.gpu.u32 $0, [ $10 ]", "st.shared.v2.f32 [ $11 ], { $6, $6 }", "st.release.cta.b32 [ $11 ], $5",
    "atom.cas.acq_rel.b32 $0, [ $10 ], $5, 1", "red.add.noftz.f16x2 [ $10 ], $5", "atom.max.s32 $0, [ $11 ], $5",
    "fence.sc.gpu", "cvta.to.shared.u64 $2, $11", "isspacep.shared $4, $11", "cp.async.ca.shared.global [ $11 ], [ $10 ], 8, $5",
    "cvt.rn.f16.f32 $3, $6", "cvt.rzi.s32.bf16 $0, $8", "cvt.rp.bf16x2.f32 $0, $6, $6", "cvt.sat.u16.s64 $3, $7",
    "cvt.rm.f32.u64 $1, $7", "setp.lt.and.s32 $4 | $4, $5, 3, !$9", "set.gtu.f16x2.f16x2 $0, $5, $5", "selp.b32 $0, $5, 1, $9",
    "slct.f32.s32 $1, $6, 1.5, $5", "shfl.sync.down.b32 $0 | $4, $5, 1, 31, -1", "vote.sync.ballot.b32 $0, $9, $5",
    "match.all.sync.b64 $0 | $4, $7, -1", "redux.sync.min.s32 $0, $5, -1", "bar.red.popc.u32 $0, 0, $9", "bar.warp.sync $5",
    "elect.sync $0 | $4, -1", "fma.rn.relu.bf16 $3, $8, $8, $8", "add.rz.f32 $1, $6, 0f3f800000", "div.rn.f64 $2, $7, $7",
    "sqrt.approx.f32 $1, $6", "mul.f16x2 $0, $5, $5", "neg.f16 $3, $8", "copysign.f32 $1, $6, $6", "max.NaN.f32 $1, $6, $6",
    "ex2.approx.ftz.f32 $1, $6", "add.cc.u32 $0, $5, $5 ; madc.hi.u32 $0, $5, $5, 0", "mad.wide.s32 $2, $5, $5, $7",
    "rem.s32 $0, $5, $5", "xor.pred $4, $9, $9", "popc.b64 $0, $7", "brev.b32 $0, $5", "shr.s64 $2, $7, $5", "abs.s16 $3, $8",
    "sad.u32 $0, $5, $5, 1", "vadd4.s32.s32.u32.sat $0, $5, $5, 0", "bfe.s64 $2, $7, $5, 4", "prmt.b32 $0, $5, $5, $5",
    "cvt.rn.satfinite.e4m3x2.f32 $3, $6, $6", "cvt.rn.f16x2.e2m1x2 $0, $8", "cvt.rna.tf32.f32 $0, $6", "testp.normal.f32 $4, $6",
    "cvt.pack.sat.s8.s32.b32 $0, $5, $5, 0", "addc.cc.u32 $0, $5, $5", "min.ftz.xorsign.abs.f32 $1, $6, $6",
    "cvta.to.shared.u32 $0, $11 ; xor.b32 $0, $0, 8 ; ld.shared.u32 $0, [ $0 + 4 ]",
    "tex.2d.v4.f32.f32 { $1, _, _, _ }, [ $7, { $6, $6 } ]", "tex.level.a1d.v4.s32.f32 { $0, _, _, _ }, [ $7, { $5, $6 } ], $6",
    "suld.b.3d.v2.b16.clamp { $3, _ }, [ $7, { $5, $5, $5, $5 } ]", "sust.b.1d.b32.zero [ $7, { $5 } ], { $5 }",
];

const TYPES: [&str; 18] = [
    "pred", "b8", "u8", "s8", "b16", "u16", "s16", "b32", "u32", "s32", "b64", "s64", "f16", "f16x2", "bf16", "bf16x2",
    "f32", "f64",
];

/// Real instructions, each perhaps with a guard, and with a few of its words dropped or changed for others of their kind.
pub fn ptx_statement(bytes: &[u8]) -> String {
    let choices = &mut Unstructured::new(bytes);
    let mut text = String::new();
    for _ in 0..=choices.below(2) {
        text += choices.one_of(&["", "", "", "@$9 ", "@!$4 "]);
        let (opcode, operands) = split(choices.one_of(STATEMENTS));
        let parts: Vec<&str> = opcode.split('.').map(|part| change_modifier(choices, part)).collect();
        text += &parts.join(".");
        for word in operands.split(' ') {
            text += &format!(" {}", change_operand(choices, word));
        }
        text += ";";
    }
    text
}

fn split(statement: &str) -> (&str, &str) {
    statement.split_once(' ').unwrap_or((statement, ""))
}

fn change_modifier(choices: &mut Unstructured, part: &'static str) -> &'static str {
    if TYPES.contains(&part) && choices.one_in(2) {
        choices.one_of(&TYPES)
    } else if choices.one_in(16) {
        let other: Vec<&str> = split(choices.one_of(STATEMENTS)).0.split('.').collect();
        choices.one_of(&other)
    } else {
        part
    }
}

fn change_operand(choices: &mut Unstructured, word: &str) -> String {
    let comma = if word.ends_with(',') { "," } else { "" };
    match choices.below(48) {
        43..=45 if word.starts_with('$') => format!("${}{comma}", choices.below(13)),
        46 if word.starts_with('$') => format!("{}{comma}", choices.one_of(&["0", "-1", "64", "2.5", "_", "%tid.y"])),
        47 => String::new(),
        _ => word.to_owned(),
    }
}

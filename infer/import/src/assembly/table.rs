//! The instructions on SSE registers that assembly may use, each with the intrinsic or the row of
//! `codegen/runtime/x86` that computes it.

use spv_infer_ir::TypeId;

// The views of a register, each as the type and the number of its lanes.
const FLOAT: (TypeId, u32) = (TypeId::F32, 1);
const DOUBLE: (TypeId, u32) = (TypeId::F64, 1);
const FLOATS: (TypeId, u32) = (TypeId::F32, 4);
const DOUBLES: (TypeId, u32) = (TypeId::F64, 2);
const WORDS: (TypeId, u32) = (TypeId::I32, 4);
const LONGS: (TypeId, u32) = (TypeId::I64, 2);
const BYTES: (TypeId, u32) = (TypeId::I8, 16);

pub(super) struct SseInstruction {
    /// What follows `llvm.x86.` in its name.
    pub function: &'static str,
    /// Those of its result, and of all the registers that it reads.
    pub lanes: (TypeId, u32),
    /// The positions of the registers that it reads, among the last so many. If there are no more registers than that,
    /// the destination is the first of them.
    pub sources: &'static [usize],
    pub has_immediate: bool,
}

pub(super) fn row(mnemonic: &str) -> Option<SseInstruction> {
    let plain = |function, lanes, sources| SseInstruction { function, lanes, sources, has_immediate: false };
    let with_immediate = |function, lanes, sources| SseInstruction { function, lanes, sources, has_immediate: true };
    // AVX's form of an instruction only names the destination apart.
    Some(match mnemonic.strip_prefix('v').unwrap_or(mnemonic) {
        "sqrtss" => plain("asm.sqrtss", FLOAT, &[0]),
        "sqrtsd" => plain("asm.sqrtsd", DOUBLE, &[0]),
        "minss" => plain("asm.minss", FLOAT, &[0, 1]),
        "minsd" => plain("asm.minsd", DOUBLE, &[0, 1]),
        "maxss" => plain("asm.maxss", FLOAT, &[0, 1]),
        "maxsd" => plain("asm.maxsd", DOUBLE, &[0, 1]),
        "minps" => plain("sse.min.ps", FLOATS, &[0, 1]),
        "minpd" => plain("sse2.min.pd", DOUBLES, &[0, 1]),
        "maxps" => plain("sse.max.ps", FLOATS, &[0, 1]),
        "maxpd" => plain("sse2.max.pd", DOUBLES, &[0, 1]),
        "roundss" => with_immediate("asm.roundss", FLOAT, &[0]),
        "roundsd" => with_immediate("asm.roundsd", DOUBLE, &[0]),
        "fmaddss" | "fmadd213ss" => plain("asm.fmaddss", FLOAT, &[0, 1, 2]),
        "fmaddsd" | "fmadd213sd" => plain("asm.fmaddsd", DOUBLE, &[0, 1, 2]),
        "fmadd132ss" => plain("asm.fmaddss", FLOAT, &[0, 2, 1]),
        "fmadd132sd" => plain("asm.fmaddsd", DOUBLE, &[0, 2, 1]),
        "fmadd231ss" => plain("asm.fmaddss", FLOAT, &[1, 2, 0]),
        "fmadd231sd" => plain("asm.fmaddsd", DOUBLE, &[1, 2, 0]),
        "paddd" => plain("asm.paddd", WORDS, &[0, 1]),
        "pxor" => plain("asm.pxor", WORDS, &[0, 1]),
        "palignr" => with_immediate("asm.palignr", WORDS, &[0, 1]),
        "pshufd" => with_immediate("asm.pshufd", WORDS, &[0]),
        "pshufb" => plain("ssse3.pshuf.b.128", BYTES, &[0, 1]),
        "pclmulqdq" => with_immediate("pclmulqdq", LONGS, &[0, 1]),
        "sha256msg1" => plain("sha256msg1", WORDS, &[0, 1]),
        "sha256msg2" => plain("sha256msg2", WORDS, &[0, 1]),
        "sha256rnds2" => plain("sha256rnds2", WORDS, &[0, 1, 2]),
        "aesenc" => plain("aesni.aesenc", LONGS, &[0, 1]),
        "aesenclast" => plain("aesni.aesenclast", LONGS, &[0, 1]),
        "aesdec" => plain("aesni.aesdec", LONGS, &[0, 1]),
        "aesdeclast" => plain("aesni.aesdeclast", LONGS, &[0, 1]),
        "aesimc" => plain("aesni.aesimc", LONGS, &[0]),
        "aeskeygenassist" => with_immediate("aesni.aeskeygenassist", LONGS, &[0]),
        "pslldq" => with_immediate("asm.pslldq", WORDS, &[0]),
        _ => return None,
    })
}

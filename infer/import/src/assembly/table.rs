//! The instructions on SSE registers that assembly may use, each with the intrinsic or the row of
//! `codegen/runtime/x86` that computes it.

use spv_infer_ir::{TypeId, Types};

/// The type of an instruction's result, and of all the registers that it reads.
#[derive(Clone, Copy)]
pub(super) enum Lanes {
    Float,
    Double,
    Floats,
    Doubles,
    Words,
    Longs,
    Bytes,
}

impl Lanes {
    pub fn ty(self, types: &mut Types) -> TypeId {
        match self {
            Self::Float => TypeId::F32,
            Self::Double => TypeId::F64,
            Self::Floats => types.vector(TypeId::F32, 4),
            Self::Doubles => types.vector(TypeId::F64, 2),
            Self::Words => types.vector(TypeId::I32, 4),
            Self::Longs => types.vector(TypeId::I64, 2),
            Self::Bytes => types.vector(TypeId::I8, 16),
        }
    }
}

pub(super) struct Row {
    /// What follows `llvm.x86.` in its name.
    pub function: &'static str,
    pub lanes: Lanes,
    /// The positions of the registers that it reads, among the last so many. If there are no more registers than that,
    /// the destination is the first of them.
    pub sources: &'static [usize],
    pub has_immediate: bool,
}

pub(super) fn row(mnemonic: &str) -> Option<Row> {
    use Lanes::*;
    let plain = |function, lanes, sources| Row { function, lanes, sources, has_immediate: false };
    let with_immediate = |function, lanes, sources| Row { function, lanes, sources, has_immediate: true };
    // AVX's form of an instruction only names the destination apart.
    Some(match mnemonic.strip_prefix('v').unwrap_or(mnemonic) {
        "sqrtss" => plain("asm.sqrtss", Float, &[0]),
        "sqrtsd" => plain("asm.sqrtsd", Double, &[0]),
        "minss" => plain("asm.minss", Float, &[0, 1]),
        "minsd" => plain("asm.minsd", Double, &[0, 1]),
        "maxss" => plain("asm.maxss", Float, &[0, 1]),
        "maxsd" => plain("asm.maxsd", Double, &[0, 1]),
        "minps" => plain("sse.min.ps", Floats, &[0, 1]),
        "minpd" => plain("sse2.min.pd", Doubles, &[0, 1]),
        "maxps" => plain("sse.max.ps", Floats, &[0, 1]),
        "maxpd" => plain("sse2.max.pd", Doubles, &[0, 1]),
        "roundss" => with_immediate("asm.roundss", Float, &[0]),
        "roundsd" => with_immediate("asm.roundsd", Double, &[0]),
        "fmaddss" | "fmadd213ss" => plain("asm.fmaddss", Float, &[0, 1, 2]),
        "fmaddsd" | "fmadd213sd" => plain("asm.fmaddsd", Double, &[0, 1, 2]),
        "fmadd132ss" => plain("asm.fmaddss", Float, &[0, 2, 1]),
        "fmadd132sd" => plain("asm.fmaddsd", Double, &[0, 2, 1]),
        "fmadd231ss" => plain("asm.fmaddss", Float, &[1, 2, 0]),
        "fmadd231sd" => plain("asm.fmaddsd", Double, &[1, 2, 0]),
        "paddd" => plain("asm.paddd", Words, &[0, 1]),
        "pxor" => plain("asm.pxor", Words, &[0, 1]),
        "palignr" => with_immediate("asm.palignr", Words, &[0, 1]),
        "pshufd" => with_immediate("asm.pshufd", Words, &[0]),
        "pshufb" => plain("ssse3.pshuf.b.128", Bytes, &[0, 1]),
        "pclmulqdq" => with_immediate("pclmulqdq", Longs, &[0, 1]),
        "sha256msg1" => plain("sha256msg1", Words, &[0, 1]),
        "sha256msg2" => plain("sha256msg2", Words, &[0, 1]),
        "sha256rnds2" => plain("sha256rnds2", Words, &[0, 1, 2]),
        "aesenc" => plain("aesni.aesenc", Longs, &[0, 1]),
        "aesenclast" => plain("aesni.aesenclast", Longs, &[0, 1]),
        "aesdec" => plain("aesni.aesdec", Longs, &[0, 1]),
        "aesdeclast" => plain("aesni.aesdeclast", Longs, &[0, 1]),
        "aesimc" => plain("aesni.aesimc", Longs, &[0]),
        "aeskeygenassist" => with_immediate("aesni.aeskeygenassist", Longs, &[0]),
        "pslldq" => with_immediate("asm.pslldq", Words, &[0]),
        _ => return None,
    })
}

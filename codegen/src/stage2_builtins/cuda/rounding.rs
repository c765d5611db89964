//! libdevice's functions that name their rounding, such as `__nv_float2int_rd` and `__nv_fadd_rn`.
//!
//! A conversion is OpenCL's of the same mode. Arithmetic that rounds to the nearest is the plain operation, kept from
//! fusing. SPIR-V has no arithmetic that rounds in another direction, so such a call stays.

use spirv::OpenclStd100Op as Std;
use spv_infer_core::ir::*;

use crate::stage2_builtins::call::{Declaration, Lowering, lowering, require};
use crate::stage2_builtins::opencl::convert::conversion;
use crate::stage2_builtins::opencl::maths::extended;

const TYPE_NAMES: [&str; 6] = ["int", "ll", "uint", "ull", "float", "double"];

pub fn resolve(module: &Module, d: &Declaration, name: &str) -> Option<Lowering> {
    let (operation, mode) = name.rsplit_once('_')?;
    let mode = match mode {
        "rn" => "rte",
        "rz" => "rtz",
        "ru" => "rtp",
        "rd" => "rtn",
        _ => return None,
    };
    if let Some((from, to)) = operation.split_once('2') {
        require(TYPE_NAMES.contains(&from) && TYPE_NAMES.contains(&to))?;
        let signed = [from, to].map(|name| !name.starts_with('u'));
        if module.types.is_int(d.result) {
            return to_integer(module, d, mode, signed);
        }
        return conversion(module, d, mode, signed);
    }
    if mode == "rte" { to_nearest(d, operation) } else { None }
}

/// The result saturates. A NaN gives 0 if both types have 32 bits, and otherwise has only its top bit set.
fn to_integer(module: &Module, d: &Declaration, mode: &str, signed: [bool; 2]) -> Option<Lowering> {
    d.fits("i:f")?;
    let convert = conversion(module, d, &format!("sat_{mode}"), signed)?;
    if (d.params[0], d.result) == (TypeId::F32, TypeId::I32) {
        return Some(convert);
    }
    lowering(move |b, call| {
        let (integer, is_nan) = (convert(b, call), b.fcmp(FloatPredicate::Uno, call.args[0], call.args[0]));
        let top_bit = b.module.int(call.ty, 1 << (b.types.lane_bits(call.ty) - 1));
        b.select(is_nan, top_bit, integer)
    })
}

fn to_nearest(d: &Declaration, operation: &str) -> Option<Lowering> {
    let binary = |op| {
        d.fits("f:==")?;
        exactly(move |b, args| b.binary(op, args[0], args[1]))
    };
    match operation {
        "fadd" | "dadd" => binary(BinOp::FAdd),
        "fsub" | "dsub" => binary(BinOp::FSub),
        "fmul" | "dmul" => binary(BinOp::FMul),
        "fdiv" | "ddiv" => binary(BinOp::FDiv),
        "fmaf" | "fma" => d.fits("f:===").and(exactly(|b, args| extended(b, Std::fma, args))),
        "fsqrt" | "dsqrt" => d.fits("f:=").and(exactly(|b, args| extended(b, Std::sqrt, args))),
        "frcp" | "drcp" => d.fits("f:=").and(exactly(|b, args| {
            let one = b.module.float(b.ty(args[0]), 1.0);
            b.binary(BinOp::FDiv, one, args[0])
        })),
        _ => None,
    }
}

/// Builds with none of the call's own flags, which in CUDA always allow fusing.
fn exactly(build: impl Fn(&mut Builder, &[Value]) -> Value + 'static) -> Option<Lowering> {
    lowering(move |b, call| b.with_flags(Flags::CORRECTLY_ROUNDED, |b| build(b, &call.args)))
}

//! Computes a brief use of `double` with integers, on a device that has no such type.
//!
//! libdevice's `sinf` and its kin reduce a large argument by `float(double(bits) × constant)`, and clang has inlined that
//! by the time it is seen here. So any expression of doubles is replaced that starts from narrower numbers and ends as
//! a `float` or as bits. A double in memory, in a phi or in a call is still refused.

use rustc_hash::FxHashMap;
use spirv::FPRoundingMode::RTE;
use spirv::OpenclStd100Op as Std;
use spv_infer_ir::*;
use spv_infer_runtime::soft_float;
use spv_infer_targets::Profile;
use spv_infer_targets::native::opencl_opcode;

use super::operations::types::PtxType;
use super::operations::{Float, soft_float};

/// How deep an expression is followed.
const MOST_STEPS: u32 = 32;

pub fn soften(module: &mut Module, profile: &Profile) -> Result<()> {
    if profile.floats.widths.contains(64) || !module.triple.starts_with("nvptx") {
        return Ok(());
    }
    let may_end_one = |_: &Module, inst: &Inst| {
        let is_end = matches!(
            (&inst.op, inst.ty),
            (Op::Cast(CastOp::FpTrunc), TypeId::F32) | (Op::Cast(CastOp::Bitcast), TypeId::I64)
        );
        is_end && inst.decorations.is_empty()
    };
    module.rewrite_where(may_end_one, |b, id| {
        let double = b.body[id].args[0];
        let bits = (b.ty(double) == TypeId::F64).then(|| bits_of(b, double, MOST_STEPS, &mut FxHashMap::default()));
        Ok(match bits.flatten() {
            Some(bits) if b.body[id].ty == TypeId::I64 => Rewrite::Replace(bits),
            Some(bits) => {
                let word = soft_float::narrow(b, bits, FloatFormat::with_bits(32), RTE);
                Rewrite::Replace(soft_float::from_word(b, word, TypeId::F32))
            }
            None => Rewrite::Keep,
        })
    })?;
    // A division that is left would become a call, which is never removed.
    module.remove_dead_code();
    Ok(())
}

/// A double as an `i64`.
fn bits_of(b: &mut Builder, double: Value, steps: u32, known: &mut FxHashMap<Value, Value>) -> Option<Value> {
    if let Some(bits) = b.as_bits(double) {
        return Some(b.int(TypeId::I64, bits as i64));
    } else if let Some(&bits) = known.get(&double) {
        return Some(bits);
    }
    // A decoration may name another rounding.
    let inst = b.body.definition(double).filter(|inst| inst.decorations.is_empty())?.clone();
    let first = *inst.args.first()?;
    let steps = steps.checked_sub(1)?;
    let bits = match inst.op {
        Op::Cast(CastOp::Bitcast) => b.bitcast(first, TypeId::I64),
        Op::Cast(CastOp::FpExt) if b.ty(first) == TypeId::F32 => soft_float::widen_float(b, first),
        Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)) if b.types.bits(b.ty(first)) <= 64 => {
            soft_float::from_integer(b, first, op == CastOp::SiToFp, FloatFormat::with_bits(64), RTE)
        }
        Op::FNeg => {
            let bits = bits_of(b, first, steps, known)?;
            b.binary_imm(BinOp::Xor, bits, i64::MIN)
        }
        Op::Select => {
            let [if_true, if_false] = [1, 2].map(|position| bits_of(b, inst.args[position], steps, known));
            b.select(first, if_true?, if_false?)
        }
        _ => {
            let op = arithmetic(&inst)?;
            let args: Args = inst.args.iter().map(|&arg| bits_of(b, arg, steps, known)).collect::<Option<_>>()?;
            soft_float(b, op, &args, PtxType::F64, RTE)
        }
    };
    // Soft float ends by casting its bits to a double, which this sees through.
    let bits = PtxType::U64.read(b, bits).expect("it has 64 bits");
    known.insert(double, bits);
    Some(bits)
}

fn arithmetic(inst: &Inst) -> Option<Float> {
    Some(match (&inst.op, opencl_opcode(inst)) {
        (Op::Binary(BinOp::FAdd), _) => Float::Add,
        (Op::Binary(BinOp::FSub), _) => Float::Sub,
        (Op::Binary(BinOp::FMul), _) => Float::Mul,
        (Op::Binary(BinOp::FDiv), _) => Float::Div,
        (_, Some(Std::sqrt)) => Float::Sqrt,
        (_, Some(Std::fma)) => Float::Fma,
        _ => return None,
    })
}

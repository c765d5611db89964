//! Comparisons and classifications, which give 1 for a true scalar and -1 for a true lane.

use spv_infer_ir::*;
use spv_infer_targets::lanes::fold_lanes;
use spv_infer_targets::native;

use crate::call::{CallLowering, Declaration, lowering, require};

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    use FloatPredicate::*;
    let compare = |predicate| (Op::FCmp(predicate), "I:FF");
    let classify = |opcode| (native::core(opcode, NativeKind::Lanewise), "I:F");
    let (op, pattern) = match d.name {
        "isequal" => compare(Oeq),
        "isnotequal" => compare(Une),
        "isgreater" => compare(Ogt),
        "isgreaterequal" => compare(Oge),
        "isless" => compare(Olt),
        "islessequal" => compare(Ole),
        "islessgreater" => compare(One),
        "isordered" => compare(Ord),
        "isunordered" => compare(Uno),
        "isnan" => classify(spirv::Op::IsNan),
        "isinf" => classify(spirv::Op::IsInf),
        "isfinite" => classify(spirv::Op::IsFinite),
        "isnormal" => classify(spirv::Op::IsNormal),
        "signbit" => classify(spirv::Op::SignBitSet),
        "any" => return sign_bits(d, BinOp::Or),
        "all" => return sign_bits(d, BinOp::And),
        _ => return None,
    };
    d.fits(pattern)?;
    let types = &mut module.types;
    require(d.params.iter().all(|&ty| ty == d.params[0] && types.lanes(ty) == types.lanes(d.result)))?;
    let mask = types.with_lane(d.result, TypeId::BOOL);
    let is_vector = types.is_vector(d.result);
    lowering(move |b, call| {
        let answer = b.emit(op.clone(), mask, &call.args);
        b.resize(answer, call.ty, is_vector)
    })
}

fn sign_bits(declaration: &Declaration, combine: BinOp) -> Option<CallLowering> {
    declaration.fits("i:I")?;
    lowering(move |b, call| {
        let combined = fold_lanes(b, combine, call.args[0]);
        let negative = b.icmp_imm(IntPredicate::Slt, combined, 0);
        b.resize(negative, call.ty, false)
    })
}

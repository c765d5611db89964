//! Spells out the device's integer instructions at the widths that it lacks, in operations that can be legalised.
//!
//! `UMin` of two `i8` becomes a comparison and a select, and `OpUMulExtended` of two `i64` becomes a `mul i128`.

use spirv::GlslStd450Op as Glsl;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::atomics::apply;
use spv_infer_ir::*;
use spv_infer_targets::lanes::words;
use spv_infer_targets::native::core_opcode;

use super::Rules;
use super::growth::check_growth;

pub fn expand(module: &mut Module, rules: Rules) -> Result<()> {
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Native(_)),
        |b, id| {
            check_growth(b)?;
            let is_odd = |&arg: &Value| rules.is_odd_int(&b.types, b.types.lane(b.ty(arg)));
            let lowered = if b.body[id].args.iter().any(is_odd) { lower(b, id) } else { None };
            Ok(lowered.map_or(Rewrite::Keep, Rewrite::Replace))
        },
    )
}

fn lower(b: &mut Builder, id: InstId) -> Option<Value> {
    use spirv::Op::*;
    let inst = b.body[id].clone();
    match (&inst.op, core_opcode(&inst)) {
        (&Op::Native(Native { set: NativeSet::Glsl, opcode, .. }), _) => glsl(b, Glsl::from_u32(opcode)?, &inst.args),
        (_, Some(opcode @ (UMulExtended | SMulExtended))) => {
            let half = b.ty(inst.args[0]);
            let bits = b.types.lane_bits(half);
            let whole = b.int_lanes(half, 2 * bits);
            let [x, y] = inst.operands().map(|factor| b.resize(factor, whole, opcode == SMulExtended));
            let product = b.binary(Mul, x, y);
            let high = b.binary_imm(LShr, product, bits.into());
            let halves = [product, high].map(|part| b.resize(part, half, false));
            Some(b.construct(inst.ty, &halves))
        }
        (
            _,
            Some(
                GroupNonUniformBroadcast
                | GroupNonUniformBroadcastFirst
                | GroupNonUniformShuffle
                | GroupNonUniformShuffleXor
                | GroupNonUniformShuffleUp
                | GroupNonUniformShuffleDown,
            ),
        ) => Some(move_by_words(b, id, &inst)),
        _ => None,
    }
}

fn glsl(b: &mut Builder, function: Glsl, args: &[Value]) -> Option<Value> {
    Some(match (function, args) {
        (Glsl::UMin, &[x, y]) => apply(b, AtomicOp::UMin, x, &[y]),
        (Glsl::UMax, &[x, y]) => apply(b, AtomicOp::UMax, x, &[y]),
        (Glsl::SMin, &[x, y]) => apply(b, AtomicOp::SMin, x, &[y]),
        (Glsl::SMax, &[x, y]) => apply(b, AtomicOp::SMax, x, &[y]),
        (Glsl::UClamp | Glsl::SClamp, &[x, least, most]) => {
            let is_signed = function == Glsl::SClamp;
            let raised = glsl(b, if is_signed { Glsl::SMax } else { Glsl::UMax }, &[x, least])?;
            glsl(b, if is_signed { Glsl::SMin } else { Glsl::UMin }, &[raised, most])?
        }
        (Glsl::SAbs, &[x]) => {
            let zero = b.module.zero(b.ty(x));
            let negated = b.binary(Sub, zero, x);
            apply(b, AtomicOp::SMax, x, &[negated])
        }
        (Glsl::SSign, &[x]) => {
            let [least, most] = [-1, 1].map(|bound| b.module.int(b.ty(x), bound));
            return glsl(b, Glsl::SClamp, &[x, least, most]);
        }
        _ => return None,
    })
}

/// An instruction that gives another invocation's value, which is its second operand.
fn move_by_words(b: &mut Builder, id: InstId, inst: &Inst) -> Value {
    let mut args = inst.args.clone();
    let mut whole = b.zero(inst.ty);
    for (word, position) in words(b, inst.args[1]).into_iter().zip(0..) {
        args[1] = word;
        let moved = b.emit_like(id, b.ty(word), &args);
        let fitted = b.resize(moved, inst.ty, false);
        whole = b.or_shifted(whole, fitted, 32 * position);
    }
    whole
}

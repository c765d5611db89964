//! Carries an odd integer in the next wider one, and a long one in an array of words.
//!
//! The added high bits hold anything. Each operation that would read them clears or sign-extends them first.

use spv_infer_core::Result;
use spv_infer_core::ir::{BinOp::*, *};

use super::{Retyped, Rules, long_arithmetic, retype_values, value_map, words};

pub fn resize(module: &mut Module, rules: Rules) -> Result<()> {
    if !module.types.iter().any(|(ty, _)| rules.is_odd_int(&module.types, ty)) {
        return Ok(());
    }
    long_arithmetic::expand(module)?;
    let map = value_map(&mut module.types, |types, ty| match types[ty] {
        _ if !rules.is_odd_int(types, ty) => None,
        Type::Int(bits @ 65..) => Some(types.array(TypeId::I32, bits.div_ceil(32).into())),
        // Narrow arithmetic is an optional feature of Vulkan. An OpenCL kernel's argument must keep its size.
        Type::Int(bits) => Some(types.int(bits.next_power_of_two().max(if rules.is_vulkan { 32 } else { 8 }))),
        _ => None,
    });
    let convert = |module: &mut Module, id, ty| {
        let Const::Wide(long) = module.consts[id].clone() else { return None };
        let word = |index| (long[index as usize / 2] >> (index % 2 * 32)) as u32;
        let words: Vec<Value> = (0..module.types.member_count(ty)).map(|index| module.u32(word(index))).collect();
        Some(module.constant(ty, Const::Composite(words.into())))
    };
    retype_values(module, &map, convert, lower)
}

/// A carrier with all that is above its lowest `bits` bits cleared, or set to their sign.
pub fn clean(b: &mut Builder, value: Value, bits: u32, signed: bool) -> Value {
    match i64::from(b.types.lane_bits(b.ty(value)) - bits) {
        0 => value,
        spare if signed => {
            let raised = b.binary_imm(Shl, value, spare);
            b.binary_imm(AShr, raised, spare)
        }
        _ => b.binary_imm(And, value, (1i64 << bits).wrapping_sub(1)),
    }
}

fn lower(b: &mut Builder, retyped: &Retyped) -> Result<Rewrite> {
    let &Retyped { id, ref inst, old, old_args } = retyped;
    let is_long = |ty: TypeId| matches!(b.types[ty], Type::Int(65..));
    let computes = matches!(inst.op, Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Select);
    if computes && (is_long(old) || old_args.iter().copied().any(is_long)) {
        return Ok(Rewrite::Replace(words::lower(b, retyped)));
    }
    // For each operand whose high bits matter, whether it is signed.
    let reads: &[Option<bool>] = match inst.op {
        Op::Binary(Shl) => &[None, Some(false)],
        Op::Binary(AShr) => &[Some(true), Some(false)],
        Op::Binary(LShr | UDiv | URem) => &[Some(false); 2],
        Op::Binary(SDiv | SRem) => &[Some(true); 2],
        Op::ICmp(predicate) => &[Some(predicate.is_signed()); 2],
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => &[Some(false)],
        Op::Cast(CastOp::SExt | CastOp::SiToFp) => &[Some(true)],
        Op::Extract(ref path) if path.len() == 1 => return Ok(Rewrite::Replace(b.extract(inst.args[0], path[0]))),
        Op::Native(native) => {
            return Err(b.refuse(id, format!("{} does not take an integer of this width", native.name)));
        }
        _ => &[],
    };
    for (index, read) in reads.iter().enumerate() {
        if let &Some(signed) = read {
            b.body[id].args[index] = clean(b, inst.args[index], b.types.lane_bits(old_args[index]), signed);
        }
    }
    // What was promised about wrapping was promised at the old width.
    if matches!(inst.op, Op::Binary(_)) {
        (b.body[id].flags, b.body[id].decorations) = Default::default();
    }
    Ok(match inst.op {
        Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
            Rewrite::Replace(b.resize(b.body[id].args[0], inst.ty, op == CastOp::SExt))
        }
        _ => Rewrite::Keep,
    })
}

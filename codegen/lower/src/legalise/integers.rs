//! Integer legalisation: promotes an odd integer to the next wider one, and expands a long one into an array of words.
//!
//! The high bits that promotion adds hold anything. An operation that would read them clears or sign-extends them
//! first. So `add i24` is just `add i32`, and `lshr i24 %x, 1` becomes `lshr (and %x, 0xffffff), 1`.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::retyping::{Retyped, retype_values, value_map};
use super::words::{HighBits, define_high_bits};
use super::{Rules, long_arithmetic, words};

pub fn resize(module: &mut Module, rules: Rules) -> Result<()> {
    if !module.types.iter().any(|(ty, _)| rules.is_odd_int(&module.types, ty)) {
        return Ok(());
    }
    for (id, constant) in module.consts.iter() {
        if matches!(constant, Const::Specialised { .. }) && rules.is_odd_int(&module.types, module.consts.ty(id)) {
            return Err(Diagnostic::new("a specialisation constant is an integer of a width that the device lacks"));
        }
    }
    long_arithmetic::expand(module, rules)?;
    let map = value_map(&mut module.types, |types, ty| {
        if !rules.is_odd_int(types, ty) {
            return None;
        }
        let bits = types.lane_bits(ty);
        Some(match rules.widths.at_least(bits.max(rules.profile.integers.least_promoted_width)) {
            Some(promoted) => types.int(promoted),
            None => types.array(TypeId::I32, bits.div_ceil(32).into()),
        })
    });
    retype_values(module, &map, constant_words, |b, retyped| lower(b, retyped, rules))
}

/// A long constant as an array of type `ty`. A promoted one keeps its bits.
fn constant_words(module: &mut Module, id: ConstId, ty: TypeId) -> Option<Value> {
    let digits: Box<[u64]> = match &module.consts[id] {
        Const::Wide(digits) => digits.clone(),
        &Const::Bits(bits) if module.types.is_aggregate(ty) => [bits].into(),
        _ => return None,
    };
    let word = |index| (digits[index as usize / 2] >> (index % 2 * 32)) as u32;
    let words: Vec<Value> = (0..module.types.member_count(ty)).map(|index| module.u32(word(index))).collect();
    Some(module.constant(ty, Const::Composite(words.into())))
}

fn lower(b: &mut Builder, retyped: &Retyped, rules: Rules) -> Result<Rewrite> {
    use HighBits::{Any, Sign, Zero};
    let &Retyped { id, ref inst, old, old_args } = retyped;
    let is_long = |ty: TypeId| rules.is_long(&b.types, ty);
    let computes = matches!(inst.op, Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Select);
    if computes && (is_long(old) || old_args.iter().copied().any(is_long)) {
        return Ok(Rewrite::Replace(words::lower(b, retyped, rules)));
    }
    let needs: &[HighBits] = match inst.op {
        Op::Binary(Shl) => &[Any, Zero],
        Op::Binary(AShr) => &[Sign, Zero],
        Op::Binary(LShr | UDiv | URem) => &[Zero; 2],
        Op::Binary(SDiv | SRem) => &[Sign; 2],
        Op::ICmp(predicate) => &[HighBits::extension(predicate.is_signed()); 2],
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => &[Zero],
        Op::Cast(CastOp::SExt | CastOp::SiToFp) => &[Sign],
        Op::Extract(ref path) if path.len() == 1 => return Ok(Rewrite::Replace(b.extract(inst.args[0], path[0]))),
        Op::Native(native) => {
            let message = format!("{} does not take an integer of this width", native.name);
            let odd = old_args.iter().position(|&ty| rules.is_odd_int(&b.types, ty));
            let which = odd.map_or("the result".into(), |position| format!("operand {}", position + 1));
            return Err(b.refuse(id, format!("{message} ({which})")));
        }
        Op::Atomic(..) => return Err(b.refuse(id, "this atomic needs 64-bit integers, which the device lacks")),
        Op::Load { .. } | Op::Store { .. } => {
            return Err(b.refuse(id, "this memory holds an integer of a width that the device lacks"));
        }
        // Any other bitcast has become shifts, so this one is to or from a half.
        Op::Cast(CastOp::Bitcast) => {
            let pair = b.types.vector(TypeId::F16, 2);
            if old == TypeId::F16 {
                let halves = b.bitcast(inst.args[0], pair);
                return Ok(Rewrite::Replace(b.extract(halves, 0)));
            }
            let halves = b.splat(inst.args[0], pair);
            return Ok(Rewrite::Replace(b.bitcast(halves, inst.ty)));
        }
        _ => &[],
    };
    for (index, &high_bits) in needs.iter().enumerate() {
        b.body[id].args[index] = define_high_bits(b, inst.args[index], b.types.lane_bits(old_args[index]), high_bits);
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

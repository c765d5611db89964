//! Divisibility analysis: the factors that an integer has whatever its inputs are.
//!
//! ```text
//! select(%c, 24, 8 * %n)        a multiple of 8
//! %i = phi(0, %i + 4)           a multiple of 4
//! ```

use spv_infer_ir::*;

use crate::gcd;

/// How many instructions back factors are looked for.
const FACTOR_DEPTH: u32 = 5;
/// A phi with more values than this is not looked into.
const MOST_INCOMING: usize = 3;

/// A number that an integer, taken as unsigned, is sure to be a multiple of. It is 0 if the integer is.
pub fn known_factor(module: &Module, body: &Body, value: Value) -> u64 {
    factor_within(module, body, value, FACTOR_DEPTH, &[])
}

/// The two constants that a GEP may add. An optimiser makes such a GEP of `c ? &s->a : &s->b`.
pub(crate) fn chosen_offsets(module: &Module, body: &Body, gep: &Inst) -> Option<[i64; 2]> {
    let (Op::Offset(offset), &[_, index]) = (&gep.op, &gep.args[..]) else { return None };
    let select = body.definition(index).filter(|it| it.op == Op::Select && offset.strides[..] == [1])?;
    let choice = |value| Some(module.as_signed(value)?.wrapping_add(offset.constant)).filter(|&it| it >= 0);
    Some([choice(select.args[1])?, choice(select.args[2])?])
}

/// `open` holds the phis on the way here. By induction, each has whatever factor all its other values have.
fn factor_within(module: &Module, body: &Body, value: Value, depth: u32, open: &[Value]) -> u64 {
    if open.contains(&value) {
        return 0;
    }
    let inst = match body.definition(value) {
        Some(inst) if depth > 0 => inst,
        _ => return module.as_bits(value).unwrap_or(1),
    };
    let factor = |operand| factor_within(module, body, operand, depth - 1, open);
    // Arithmetic that may wrap keeps only the factors that are powers of two.
    let power_of_two = |factor: u64| factor & factor.wrapping_neg();
    let may_wrap = !inst.flags.has(Flags::NO_UNSIGNED_WRAP) && !inst.flags.has(Flags::NO_SIGNED_WRAP);
    let kept = |factor| if may_wrap { power_of_two(factor) } else { factor };
    match (&inst.op, &inst.args[..]) {
        (Op::Cast(CastOp::ZExt), &[narrow]) => factor(narrow),
        (Op::Cast(CastOp::SExt | CastOp::Trunc), &[other]) => power_of_two(factor(other)),
        (Op::Binary(BinOp::Mul), &[a, b]) => factor(a).checked_mul(factor(b)).map_or(1, kept),
        (Op::Binary(BinOp::LShr | BinOp::AShr), &[a, shift]) => match module.as_bits(shift) {
            Some(shift @ ..64) => (power_of_two(factor(a)) >> shift).max(1),
            _ => 1,
        },
        (Op::Binary(BinOp::Shl), &[a, shift]) => match module.as_bits(shift) {
            Some(shift @ ..64) => factor(a).checked_mul(1 << shift).map_or(1, kept),
            _ => 1,
        },
        (Op::Binary(BinOp::And), &[a, b]) => power_of_two(factor(a)).max(power_of_two(factor(b))),
        (Op::Binary(BinOp::Add | BinOp::Sub), &[a, b]) => kept(gcd(factor(a), factor(b))),
        (Op::Binary(BinOp::Or | BinOp::Xor), &[a, b]) => power_of_two(gcd(factor(a), factor(b))),
        (Op::Select, &[_, a, b]) => gcd(factor(a), factor(b)),
        (Op::Phi(_), incoming) if incoming.len() <= MOST_INCOMING => {
            let open: Args = open.iter().copied().chain([value]).collect();
            power_of_two(incoming.iter().map(|&it| factor_within(module, body, it, depth - 1, &open)).fold(0, gcd))
        }
        _ => 1,
    }
}

//! Replaces the single instructions that the target lacks, or that would be awkward once types have changed.
//!
//! `srem x, y` becomes `x - x / y × y`, a select of structs becomes a select of each member, and a bitcast of
//! `<3 x i8>` to `i24` becomes shifts.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::growth::check_growth;
use super::reslicing::regroup;
use super::{Rules, accesses, atomics, blocks, storage};

/// An aggregate of up to this many bytes is chosen member by member, and a larger one by a branch.
const MAX_SELECTED_BYTES: u64 = 64;

pub fn lower(module: &mut Module, rules: Rules) -> Result<()> {
    let stored = storage::map(&mut module.types, rules);
    let mut fills = blocks::Fills::default();
    let wanted = |module: &Module, body: &Body, inst: &Inst| is_wanted(module, body, inst, rules, &stored);
    module.rewrite_where_in_body(wanted, |b, id| {
        check_growth(b)?;
        match b.body[id].op {
            Op::Load { .. } | Op::Store { .. } => accesses::split(b, id, rules, &stored),
            Op::Atomic(..) => atomics::lower(b, id, rules),
            Op::MemCopy { .. } | Op::MemSet { .. } => Ok(blocks::lower(b, id, rules, &mut fills)),
            _ => Ok(replace(b, id, rules)),
        }
    })
}

/// The part of `lower` that leaves memory alone.
pub fn lower_values(module: &mut Module, rules: Rules) -> Result<()> {
    let wanted = |module: &Module, body: &Body, inst: &Inst| is_missing(module, body, inst, rules);
    module.rewrite_where_in_body(wanted, |b, id| check_growth(b).map(|()| replace(b, id, rules)))
}

#[inline]
fn is_wanted(module: &Module, body: &Body, inst: &Inst, rules: Rules, stored: &TypeMap) -> bool {
    let types = &module.types;
    match inst.op {
        Op::Load { align } => accesses::needs_split(types, inst.ty, align, rules, stored),
        Op::Store { align } => accesses::needs_split(types, module.type_of(body, inst.args[1]), align, rules, stored),
        Op::Atomic(..) | Op::MemCopy { .. } | Op::MemSet { .. } => true,
        _ => is_missing(module, body, inst, rules),
    }
}

/// Under logical addressing a handle becomes a pointer, which can be chosen. A handle itself cannot.
fn is_bare_handle(types: &Types, ty: TypeId, rules: Rules) -> bool {
    !rules.profile.has_logical_pointers() && types.as_opaque(ty).is_some()
}

/// Whether the device lacks this operation on values.
#[inline]
fn is_missing(module: &Module, body: &Body, inst: &Inst, rules: Rules) -> bool {
    let types = &module.types;
    let ty = inst.ty;
    let arg = |index: usize| module.type_of(body, inst.args[index]);
    match inst.op {
        Op::Binary(SRem) if !rules.profile.integers.has_signed_remainder => true,
        Op::Binary(UDiv | SDiv | URem | SRem | Shl | LShr | AShr) => types.lane(ty) == TypeId::BOOL,
        Op::ICmp(predicate) => predicate > IntPredicate::Ne && types.lane(arg(0)) == TypeId::BOOL,
        Op::Select => types.is_aggregate(ty) || is_bare_handle(types, ty, rules),
        Op::Cast(CastOp::Bitcast) => {
            let is_odd =
                |ty| types.lane(ty) == TypeId::BOOL || rules.is_odd_int(types, ty) || rules.is_odd_vector(types, ty);
            !types.has_pointers(ty) && (is_odd(ty) || is_odd(arg(0)))
        }
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => types.lane(ty) == TypeId::BOOL,
        Op::Cast(CastOp::PtrToInt) => rules.is_odd_count(types, ty),
        Op::Cast(CastOp::IntToPtr) | Op::Switch(_) => rules.is_odd_count(types, arg(0)),
        Op::Offset(_) => (1..inst.args.len()).any(|index| rules.is_odd_count(types, arg(index))),
        Op::ExtractLane | Op::InsertLane => true,
        _ => false,
    }
}

fn resized(b: &mut Builder, value: Value, lane: TypeId, signed: bool) -> Value {
    let ty = b.module.types.with_lane(b.ty(value), lane);
    b.resize(value, ty, signed)
}

fn replace(b: &mut Builder, id: InstId, rules: Rules) -> Rewrite {
    let Inst { op, ty, mut args, .. } = b.body[id].clone();
    let size_t = b.types.size_t();
    Rewrite::Replace(match op {
        // The only divisor that an `i1` may have is 1, and the only shift 0.
        Op::Binary(URem | SRem) if b.types.lane(ty) == TypeId::BOOL => b.int(ty, 0),
        Op::Binary(SRem) => {
            let [dividend, divisor] = b.body[id].operands();
            let quotient = b.binary(SDiv, dividend, divisor);
            let whole = b.binary(Mul, quotient, divisor);
            b.binary(Sub, dividend, whole)
        }
        Op::Binary(_) => args[0],
        Op::ICmp(predicate) => {
            let [x, y] = b.body[id].operands().map(|arg| resized(b, arg, TypeId::I32, true));
            b.icmp(predicate, x, y)
        }
        Op::Select => {
            let [condition, if_true, if_false] = b.body[id].operands();
            select(b, condition, if_true, if_false, rules)
        }
        Op::Cast(CastOp::Bitcast) => regroup(b, args[0], ty),
        Op::Cast(op @ CastOp::IntToPtr) => {
            let address = resized(b, args[0], size_t, false);
            b.cast(op, address, ty)
        }
        Op::Cast(op) => {
            let wide = b.types.with_lane(ty, if op == CastOp::PtrToInt { size_t } else { TypeId::I32 });
            let converted = b.cast(op, args[0], wide);
            b.resize(converted, ty, false)
        }
        _ => {
            match op {
                Op::Switch(_) => number_cases(b, &mut args, rules),
                Op::Offset(_) => {
                    for index in &mut args[1..] {
                        if rules.is_odd_count(&b.types, b.ty(*index)) {
                            let is_long = b.types.lane_bits(b.ty(*index)) > 32;
                            *index = resized(b, *index, if is_long { size_t } else { TypeId::I32 }, true);
                        }
                    }
                }
                _ => {
                    let lanes = b.types.lanes(b.ty(args[0]));
                    let index = args.len() - 1;
                    args[index] = lane_in_range(b, args[index], lanes);
                }
            }
            b.body[id].args = args;
            return Rewrite::Keep;
        }
    })
}

/// A lane past the end gives poison in LLVM, so the optimiser may reach one on purpose. In SPIR-V it is undefined
/// behaviour. Any lane will do in its place.
fn lane_in_range(b: &mut Builder, index: Value, lanes: u32) -> Value {
    let index = b.resize(index, TypeId::I32, false);
    if lanes.is_power_of_two() {
        return b.binary_imm(And, index, i64::from(lanes) - 1);
    }
    let is_inside = b.icmp_imm(IntPredicate::Ult, index, lanes.into());
    b.select_or_zero(is_inside, index)
}

/// Widens a switch's selector and cases. One that is too long for that selects by the number of its case.
fn number_cases(b: &mut Builder, args: &mut [Value], rules: Rules) {
    let selector = args[0];
    let bits = b.types.lane_bits(b.ty(args[0]));
    if let Some(width) = rules.widths.at_least(bits.max(32)) {
        let wide = b.types.int(width);
        for arg in args {
            *arg = b.resize(*arg, wide, false);
        }
        return;
    }
    args[0] = b.u32(0);
    for index in 1..args.len() {
        let matches = b.icmp(IntPredicate::Eq, selector, args[index]);
        args[index] = b.u32(index as u32);
        args[0] = b.select(matches, args[index], args[0]);
    }
}

fn select(b: &mut Builder, condition: Value, if_true: Value, if_false: Value, rules: Rules) -> Value {
    let ty = b.ty(if_true);
    let is_large = b.types.size(ty).max(b.types.member_count(ty)) > MAX_SELECTED_BYTES && !b.types.is_vector(ty);
    if super::is_empty(&b.types, ty) {
        if_true
    } else if b.types.is_aggregate(ty) && !is_large {
        let count = b.types.member_count(ty) as u32;
        let member = |index| {
            let [x, y] = [if_true, if_false].map(|value| b.extract(value, index));
            select(b, condition, x, y, rules)
        };
        let members: Vec<Value> = (0..count).map(member).collect();
        b.construct(ty, &members)
    } else if b.types.is_aggregate(ty) || is_bare_handle(&b.types, ty, rules) {
        b.if_else(condition, |_, taken| vec![if taken { if_true } else { if_false }])[0]
    } else {
        b.select(condition, if_true, if_false)
    }
}

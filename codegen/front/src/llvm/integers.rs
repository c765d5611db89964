//! Minima, overflow, saturation and fixed point.
//!
//! Each is a few comparisons and selects. `uadd.sat(x, y)` is `x + y < x ? all ones : x + y`.

use spirv::OpenclStd100Op;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;

use super::call::{IntrinsicCall, maths, range};

pub fn expand(b: &mut Builder, &IntrinsicCall { name, ty, args, .. }: &IntrinsicCall) -> Option<Value> {
    if name == "abs" {
        let zero = b.int(ty, 0);
        let is_negative = b.icmp_imm(Slt, args[0], 0);
        let negated = b.binary(Sub, zero, args[0]);
        return Some(b.select(is_negative, negated, args[0]));
    }
    // x86's instructions that take a carry and give one. Their results are structs, which C cannot return as they are.
    if let Some(op @ ("addcarry" | "subborrow")) = name.strip_prefix("x86.").and_then(|rest| rest.split('.').next()) {
        let [carry, x, y] = leading(args);
        let has_carry = b.icmp_imm(Ne, carry, 0);
        let carry = b.cast(CastOp::ZExt, has_carry, b.ty(x));
        let [partial, first_carry] = overflowing(b, &op[..3], false, x, y)?;
        let [result, second_carry] = overflowing(b, &op[..3], false, partial, carry)?;
        let carries = b.binary(Or, first_carry, second_carry);
        let carry = b.cast(CastOp::ZExt, carries, TypeId::I8);
        return Some(b.emit(Op::Construct, ty, &[carry, result]));
    }
    let (signed, name) =
        name.strip_prefix('s').map(|rest| (true, rest)).or(name.strip_prefix('u').map(|rest| (false, rest)))?;
    let &[x, y, ..] = args else { return None };
    let [below, above] = if signed { [Slt, Sgt] } else { [Ult, Ugt] };
    Some(match name.split_once('.').unwrap_or((name, "")) {
        ("min", "") => extreme(b, below, x, y),
        ("max", "") => extreme(b, above, x, y),
        ("cmp", "") => {
            let [less, greater] = [below, above].map(|predicate| {
                let holds = b.icmp(predicate, x, y);
                b.cast(CastOp::ZExt, holds, ty)
            });
            b.binary(Sub, greater, less)
        }
        (op, "with.overflow") => {
            let parts = overflowing(b, op, signed, x, y)?;
            b.emit(Op::Construct, ty, &parts)
        }
        (op, "sat") => {
            let [result, overflows] = overflowing(b, op, signed, x, y)?;
            let [least, greatest] = range(b, ty, signed);
            let is_low = if signed { b.icmp_imm(Slt, x, 0) } else { b.bool(op == "sub") };
            let limit = b.select(is_low, least, greatest);
            b.select(overflows, limit, result)
        }
        (op @ ("mul" | "div"), kind @ ("fix" | "fix.sat")) => {
            let [_, _, scale] = leading(args);
            let scale = b.as_signed(scale)?;
            let wide = b.int_lanes(ty, 2 * b.types.lane_bits(ty) + u32::from(op == "div"));
            let [x, y] = [x, y].map(|value| b.resize(value, wide, signed));
            let mut result = if op == "mul" {
                let product = b.binary(Mul, x, y);
                b.binary_imm(if signed { AShr } else { LShr }, product, scale)
            } else {
                let scaled = b.binary_imm(Shl, x, scale);
                b.binary(if signed { SDiv } else { UDiv }, scaled, y)
            };
            if kind == "fix.sat" {
                for (limit, predicate) in range(b, ty, signed).into_iter().zip([above, below]) {
                    let limit = b.resize(limit, wide, signed);
                    result = extreme(b, predicate, result, limit);
                }
            }
            b.resize(result, ty, false)
        }
        _ => return None,
    })
}

/// `x` if it compares so with `y`, and else `y`.
pub fn extreme(b: &mut Builder, predicate: IntPredicate, x: Value, y: Value) -> Value {
    let wins = b.icmp(predicate, x, y);
    b.select(wins, x, y)
}

/// The wrapped result, and whether it wrapped.
fn overflowing(b: &mut Builder, op: &str, signed: bool, x: Value, y: Value) -> Option<[Value; 2]> {
    let op = [Add, Sub, Mul, Shl].into_iter().find(|known| known.name() == op)?;
    let result = b.binary(op, x, y);
    let overflows = match (op, signed) {
        (Add, false) => b.icmp(Ult, result, x),
        (Sub, false) => b.icmp(Ult, x, y),
        (Add | Sub, true) => {
            let sign_changed = b.binary(Xor, x, result);
            let other = b.binary(Xor, if op == Add { result } else { x }, y);
            let both = b.binary(And, sign_changed, other);
            b.icmp_imm(Slt, both, 0)
        }
        (Shl, _) => {
            let restored = b.binary(if signed { AShr } else { LShr }, result, y);
            b.icmp(Ne, restored, x)
        }
        _ => {
            let ty = b.ty(x);
            let high = high_product(b, signed, x, y);
            let top = b.types.lane_bits(ty) - 1;
            let expected = if signed { b.binary_imm(AShr, result, top.into()) } else { b.int(ty, 0) };
            b.icmp(Ne, high, expected)
        }
    };
    Some([result, overflows])
}

fn high_product(b: &mut Builder, signed: bool, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let bits = b.types.lane_bits(b.ty(x));
    if matches!(bits, 32 | 64) {
        return maths(b, if signed { OpenclStd100Op::s_mul_hi } else { OpenclStd100Op::u_mul_hi }, ty, &[x, y]);
    }
    let wide = b.int_lanes(ty, (2 * bits).max(32));
    let [x, y] = [x, y].map(|value| b.resize(value, wide, signed));
    let product = b.binary(Mul, x, y);
    let high = b.binary_imm(LShr, product, bits.into());
    b.resize(high, ty, false)
}

//! `cl_khr_extended_bit_ops` and `cl_khr_integer_dot_product`, as plain operations that need no extension.

use spirv::OpenclStd100Op as Std;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::{Builder, Function, IntPredicate, Module, Op, TypeId, Value};

use super::maths::extended;
use crate::call::{CallLowering, Declaration, directly, lowering, require};

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    require(d.params.first() == Some(&d.result) || d.name.starts_with("dot"))?;
    match d.name {
        "bit_reverse" => {
            d.fits("I:I")?;
            directly(Op::Call(module.functions.push(Function::new("llvm.bitreverse", &d.params, d.result))))
        }
        "bitfield_insert" => d.fits("I:I=ii").and(lowering(|b, call| {
            let (offset, mask) = field(b, call.ty, &call.args[2..]);
            let mask = b.binary(Shl, mask, offset);
            let inserted = b.binary(Shl, call.args[1], offset);
            extended(b, Std::bitselect, &[call.args[0], inserted, mask])
        })),
        "bitfield_extract_unsigned" | "bitfield_extract_signed" => {
            let signed = d.name.ends_with("_signed");
            d.fits("I:Iii").and(lowering(move |b, call| {
                let (offset, mask) = field(b, call.ty, &call.args[1..]);
                let lowered = b.binary(LShr, call.args[0], offset);
                let below_sign = b.binary_imm(LShr, mask, 1);
                let bits = b.binary(And, lowered, mask);
                if !signed {
                    return bits;
                }
                let sign = b.binary(Xor, mask, below_sign);
                let flipped = b.binary(Xor, bits, sign);
                b.binary(Sub, flipped, sign)
            }))
        }
        _ => dot_product(d),
    }
}

/// A field's offset in every lane, and as many low bits as it is long. No shift reaches the width.
fn field(b: &mut Builder, ty: TypeId, offset_and_count: &[Value]) -> (Value, Value) {
    let lane = b.types.lane(ty);
    let bits = i64::from(b.types.lane_bits(ty));
    let count = offset_and_count[1];
    let all = b.int(lane, -1);
    let [offset, shift] = [offset_and_count[0], count].map(|amount| {
        let amount = b.resize(amount, lane, false);
        b.binary_imm(And, amount, bits - 1)
    });
    let above = b.binary(Shl, all, shift);
    let is_whole = b.icmp_imm(IntPredicate::Eq, count, bits);
    let below = b.not(above);
    let mask = b.select(is_whole, all, below);
    (b.splat(offset, ty), b.splat(mask, ty))
}

fn dot_product(d: &Declaration) -> Option<CallLowering> {
    let rest = d.name.strip_prefix("dot")?;
    let (accumulates, rest) = rest.strip_prefix("_acc_sat").map_or((false, rest), |rest| (true, rest));
    let signed = match rest.strip_prefix("_4x8packed_").map(str::as_bytes) {
        Some(&[first, second, b'_', ..]) => [first == b's', second == b's'],
        None if rest.is_empty() => [d.is_signed(0), d.is_signed(1)],
        _ => return None,
    };
    d.fits(if accumulates { "i:IIi" } else { "i:II" })?;
    require(d.params[0] == d.params[1] && d.result == TypeId::I32)?;
    lowering(move |b, call| {
        let sum = byte_dot(b, [call.args[0], call.args[1]], signed);
        let add = if signed.contains(&true) { Std::s_add_sat } else { Std::u_add_sat };
        call.args.get(2).map_or(sum, |&start| extended(b, add, &[sum, start]))
    })
}

/// Each factor is a vector, or four bytes in a word.
pub fn byte_dot(b: &mut Builder, factors: [Value; 2], signed: [bool; 2]) -> Value {
    let [left, right] = [0, 1].map(|side| {
        let lanes = match b.split_lanes(factors[side])[..] {
            [packed] => [0, 8, 16, 24].map(|shift| byte_of(b, packed, shift, signed[side])).to_vec(),
            ref lanes => lanes.to_vec(),
        };
        lanes.into_iter().map(|lane| b.resize(lane, TypeId::I32, signed[side])).collect::<Vec<_>>()
    });
    left.into_iter().zip(right).fold(b.u32(0), |sum, (left, right)| {
        let product = b.binary(Mul, left, right);
        b.binary(Add, sum, product)
    })
}

fn byte_of(b: &mut Builder, word: Value, shift: i64, signed: bool) -> Value {
    let raised = b.binary_imm(Shl, word, shift);
    b.binary_imm(if signed { AShr } else { LShr }, raised, 24)
}

//! The integer functions. Vulkan counts bits only in 32-bit integers.

use spirv::GlslStd450Op as Glsl;
use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::{Builder, NativeKind, TypeId, Value};
use spv_infer_targets::lanes::{highest_bit, words};
use spv_infer_targets::native;
use spv_infer_targets::native::{glsl, pure};

const DIRECT: [(Std, Glsl); 7] = [
    (s_abs, Glsl::SAbs),
    (s_min, Glsl::SMin),
    (u_min, Glsl::UMin),
    (s_max, Glsl::SMax),
    (u_max, Glsl::UMax),
    (s_clamp, Glsl::SClamp),
    (u_clamp, Glsl::UClamp),
];

pub(super) fn lower(b: &mut Builder, opcode: Std, ty: TypeId, args: &[Value]) -> Option<Value> {
    if let Some(&(_, function)) = DIRECT.iter().find(|function| function.0 == opcode) {
        return Some(glsl(b, function, args));
    }
    let bits = i64::from(b.types.lane_bits(ty));
    let signed = matches!(opcode, s_abs_diff | s_hadd | s_rhadd | s_mul_hi | s_mad_hi | s_mad_sat);
    Some(match (opcode, args) {
        (u_abs, &[x]) => x,
        (s_abs_diff | u_abs_diff, &[x, y]) => {
            let less = b.icmp(if signed { Slt } else { Ult }, x, y);
            let up = b.binary(Sub, y, x);
            let down = b.binary(Sub, x, y);
            b.select(less, up, down)
        }
        (s_hadd | u_hadd | s_rhadd | u_rhadd, &[x, y]) => {
            let (common, combine) = if matches!(opcode, s_hadd | u_hadd) { (And, Add) } else { (Or, Sub) };
            let common = b.binary(common, x, y);
            let different = b.binary(Xor, x, y);
            let half = b.binary_imm(if signed { AShr } else { LShr }, different, 1);
            b.binary(combine, common, half)
        }
        (u_add_sat, &[x, y]) => {
            let room = b.not(x);
            let y = glsl(b, Glsl::UMin, &[y, room]);
            b.binary(Add, x, y)
        }
        (u_sub_sat, &[x, _]) => {
            let y = glsl(b, Glsl::UMin, args);
            b.binary(Sub, x, y)
        }
        (s_add_sat | s_sub_sat, &[x, y]) => {
            let adds = opcode == s_add_sat;
            let wrapped = b.binary(if adds { Add } else { Sub }, x, y);
            let fell = b.icmp(Slt, wrapped, x);
            let should_fall = b.icmp_imm(if adds { Slt } else { Sgt }, y, 0);
            let overflowed = b.binary(Xor, fell, should_fall);
            let limit = limit_toward(b, x);
            b.select(overflowed, limit, wrapped)
        }
        (s_mul_hi | u_mul_hi, &[x, y]) => high_product(b, x, y, signed),
        (s_mad_hi | u_mad_hi, &[x, y, z]) => {
            let high = high_product(b, x, y, signed);
            b.binary(Add, high, z)
        }
        (s_mad_sat | u_mad_sat, &[x, y, z]) => saturating_mad(b, [x, y, z], signed),
        (s_mul24 | u_mul24, &[x, y]) => b.binary(Mul, x, y),
        (s_mad24 | u_mad24, &[x, y, z]) => b.multiply_add(x, y, z),
        (rotate, &[x, by]) => {
            let back = b.imm_binary(Sub, 0, by);
            let [by, back] = [by, back].map(|amount| b.binary_imm(And, amount, bits - 1));
            let high = b.binary(Shl, x, by);
            let low = b.binary(LShr, x, back);
            b.binary(Or, high, low)
        }
        (s_upsample | u_upsample, &[high, low]) => {
            let [high, low] = [high, low].map(|half| b.resize(half, ty, false));
            let high = b.binary_imm(Shl, high, bits / 2);
            b.binary(Or, high, low)
        }
        (popcount, &[x]) => {
            let count = count_ones(b, x);
            b.resize(count, ty, false)
        }
        (ctz, &[x]) => {
            let flipped = b.not(x);
            let borrowed = b.binary_imm(Sub, x, 1);
            let trailing = b.binary(And, flipped, borrowed);
            return lower(b, popcount, ty, &[trailing]);
        }
        (clz, &[x]) => {
            let top = highest_bit(b, x);
            let count = b.imm_binary(Sub, bits - 1, top);
            b.resize(count, ty, false)
        }
        _ => return None,
    })
}

/// The least signed integer if `value` is negative, and else the greatest.
fn limit_toward(b: &mut Builder, value: Value) -> Value {
    let top = i64::from(b.types.lane_bits(b.ty(value))) - 1;
    let sign_bits = b.binary_imm(AShr, value, top);
    b.binary_imm(Xor, sign_bits, !(-1 << top))
}

fn high_product(b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
    let ty = b.ty(x);
    let lane = b.types.lane(b.ty(x));
    if let bits @ ..32 = b.types.lane_bits(ty) {
        let wide = b.int_lanes(ty, 32);
        let [x, y] = [x, y].map(|factor| b.resize(factor, wide, signed));
        let product = b.binary(Mul, x, y);
        let high = b.binary_imm(LShr, product, bits.into());
        return b.resize(high, ty, false);
    }
    let halves = b.types.tuple(&[lane; 2]);
    let opcode = if signed { spirv::Op::SMulExtended } else { spirv::Op::UMulExtended };
    b.map_lanes(ty, &[x, y], |b, factors| {
        let product = pure(b, opcode, halves, factors);
        b.extract(product, 1)
    })
}

/// Computes at twice the width, and saturates unless the high half only extends the low one.
fn saturating_mad(b: &mut Builder, [x, y, z]: [Value; 3], signed: bool) -> Value {
    let ty = b.ty(x);
    let top = i64::from(b.types.lane_bits(b.ty(x))) - 1;
    let extension = |b: &mut Builder, value| if signed { b.binary_imm(AShr, value, top) } else { b.int(ty, 0) };
    let high = high_product(b, x, y, signed);
    let low = b.multiply_add(x, y, z);
    let carry = b.icmp(Ult, low, z);
    let carry = b.resize(carry, ty, false);
    let z_high = extension(b, z);
    let high = [carry, z_high].into_iter().fold(high, |sum, term| b.binary(Add, sum, term));
    let expected = extension(b, low);
    let overflowed = b.icmp(Ne, high, expected);
    let limit = if signed { limit_toward(b, high) } else { b.int(ty, -1) };
    b.select(overflowed, limit, low)
}

/// Gives 32-bit lanes.
fn count_ones(b: &mut Builder, value: Value) -> Value {
    let op = native::core(spirv::Op::BitCount, NativeKind::Lanewise);
    let counts: Vec<Value> = words(b, value).into_iter().map(|word| b.emit(op.clone(), b.ty(word), &[word])).collect();
    counts[1..].iter().fold(counts[0], |sum, &count| b.binary(Add, sum, count))
}

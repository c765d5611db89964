//! The functions that look across lanes, or pick among them.
//!
//! `shuffle(v, mask)` is a tree of selects for each lane, with one level for each bit of the index.

use spirv::GlslStd450Op as Glsl;
use spirv::OpenclStd100Op::{self as Std, *};
use spv_infer_ir::*;
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::native;
use spv_infer_targets::native::pure;

pub(super) fn lower(b: &mut Builder, opcode: Std, ty: TypeId, args: &[Value]) -> Option<Value> {
    let geometric =
        |b: &mut Builder, function, ty, args: &[Value]| b.emit(native::glsl_op(function, NativeKind::Pure), ty, args);
    Some(match (opcode, args) {
        (length | fast_length, _) => geometric(b, Glsl::Length, ty, args),
        (distance | fast_distance, _) => geometric(b, Glsl::Distance, ty, args),
        (normalize | fast_normalize, &[x]) => {
            let lane = b.types.lane(ty);
            let square = if ty == lane { b.binary(BinOp::FMul, x, x) } else { pure(b, spirv::Op::Dot, lane, &[x, x]) };
            let unit = geometric(b, Glsl::Normalize, ty, args);
            let zero = b.zero(lane);
            let is_zero = b.fcmp(FloatPredicate::Oeq, square, zero);
            b.select(is_zero, x, unit)
        }
        (cross, &[x, y]) => {
            let args = [x, y].map(|vector| with_lanes(b, vector, 3));
            let product = geometric(b, Glsl::Cross, b.ty(args[0]), &args);
            with_lanes(b, product, b.types.lanes(ty))
        }
        (select, &[if_false, if_true, condition]) => {
            let predicate = if b.types.is_vector(ty) { IntPredicate::Slt } else { IntPredicate::Ne };
            let condition = b.icmp_imm(predicate, condition, 0);
            b.select(condition, if_true, if_false)
        }
        (bitselect, &[if_clear, if_set, mask]) => {
            let [if_clear, if_set, mask] = [if_clear, if_set, mask].map(|value| b.float_bits(value));
            let differences = b.binary(BinOp::Xor, if_clear, if_set);
            let changes = b.binary(BinOp::And, differences, mask);
            let bits = b.binary(BinOp::Xor, if_clear, changes);
            b.bitcast(bits, ty)
        }
        (shuffle | shuffle2, [sources @ .., mask]) => {
            let lanes: Vec<Value> = sources.iter().flat_map(|&source| b.split_lanes(source)).collect();
            b.map_lanes(ty, &[*mask], |b, index| pick(b, &lanes, index[0]))
        }
        _ => return None,
    })
}

/// The lane that the low bits of `index` name.
fn pick(b: &mut Builder, lanes: &[Value], index: Value) -> Value {
    if let [only] = lanes {
        return *only;
    }
    let (low, high) = lanes.split_at(lanes.len().next_power_of_two() / 2);
    let bit = b.binary_imm(BinOp::And, index, low.len() as i64);
    let is_high = b.icmp_imm(IntPredicate::Ne, bit, 0);
    let low = pick(b, low, index);
    let high = pick(b, high, index);
    b.select(is_high, high, low)
}

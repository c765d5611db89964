//! Spells out the instructions that WGSL lacks, and refuses those that nothing can stand in for.
//!
//! naga takes `fcmp ult` for `fcmp olt`, so it becomes `not (fcmp oge)`. Whether its `!=` holds of a NaN depends on the
//! back end, so that is never used.

use spirv::{GlslStd450Op as Glsl, Op as Spv};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::FloatPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::native;
use spv_infer_targets::native::{core_opcode, glsl};

const INFINITY_BITS: i64 = 0x7f80_0000;

pub fn lower(module: &mut Module) -> Result<()> {
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::FCmp(_) | Op::Native(_)),
        |b, id| {
            let inst = b.body[id].clone();
            let lowered = match (&inst.op, core_opcode(&inst)) {
                (&Op::FCmp(predicate), _) => compare(b, predicate, inst.operands()),
                (&Op::Native(Native { set: NativeSet::Glsl, opcode, .. }), _) => extreme(b, opcode, &inst),
                (_, Some(Spv::IsNan)) => Some(is_nan(b, inst.args[0])),
                (_, Some(Spv::IsInf)) => {
                    magnitude(b, inst.args[0]).map(|it| b.icmp_imm(IntPredicate::Eq, it, INFINITY_BITS))
                }
                (_, Some(opcode @ (Spv::UMulExtended | Spv::SMulExtended))) => {
                    let halves = whole_product(b, inst.operands(), opcode == Spv::SMulExtended);
                    Some(b.construct(inst.ty, &halves))
                }
                (_, Some(opcode)) if !is_known(opcode) => {
                    return Err(b.refuse(id, format!("WebGPU has no Op{opcode:?}")));
                }
                _ => None,
            };
            Ok(lowered.map_or(Rewrite::Keep, Rewrite::Replace))
        },
    )?;
    join_masks_by_selects(module)
}

/// WGSL's `&&` and `||` take no vectors.
fn join_masks_by_selects(module: &mut Module) -> Result<()> {
    let is_mask = |module: &Module, ty| module.types.is_vector(ty) && module.types.lane(ty) == TypeId::BOOL;
    module.rewrite_where(
        |module, inst| matches!(inst.op, Op::Binary(And | Mul | Or)) && is_mask(module, inst.ty),
        |b, id| {
            let [x, y] = b.body[id].operands();
            let args = if b.body[id].op == Op::Binary(Or) { [x, x, y] } else { [x, y, x] };
            Ok(Rewrite::Replace(b.emit(Op::Select, b.ty(x), &args)))
        },
    )
}

fn is_known(opcode: Spv) -> bool {
    use spirv::Op::*;
    let is_within = |first: Spv, last: Spv| (first as u32..=last as u32).contains(&(opcode as u32));
    is_within(SampledImage, Image)
        || is_within(DPdx, FwidthCoarse)
        || matches!(opcode, ImageQuerySizeLod | ImageQuerySize | ImageQueryLevels | ImageQuerySamples | ArrayLength)
        || matches!(opcode, Any | All | Dot | VectorTimesScalar | BitCount | BitReverse | ControlBarrier)
}

/// `None` if WGSL has the comparison.
fn compare(b: &mut Builder, predicate: FloatPredicate, [x, y]: [Value; 2]) -> Option<Value> {
    let opposite = match predicate {
        Oeq | Ogt | Oge | Olt | Ole => return None,
        One => {
            let [is_less, is_greater] = [Olt, Ogt].map(|side| b.fcmp(side, x, y));
            return Some(b.binary(Or, is_less, is_greater));
        }
        Uno => {
            let [x, y] = [x, y].map(|operand| is_nan(b, operand));
            return Some(b.binary(Or, x, y));
        }
        Ord => Uno,
        Ueq => One,
        Une => Oeq,
        Ugt => Ole,
        Uge => Olt,
        Ult => Oge,
        Ule => Ogt,
    };
    let fails = compare(b, opposite, [x, y]).unwrap_or_else(|| b.fcmp(opposite, x, y));
    Some(b.not(fails))
}

/// The bits of a `float` without its sign. A driver may take every float for finite, so tests go by those.
fn magnitude(b: &mut Builder, value: Value) -> Option<Value> {
    if b.types.lane(b.ty(value)) != TypeId::F32 {
        return None;
    }
    let bits = b.float_bits(value);
    Some(b.binary_imm(And, bits, i32::MAX.into()))
}

fn is_nan(b: &mut Builder, value: Value) -> Value {
    if let Some(magnitude) = magnitude(b, value) {
        return b.icmp_imm(IntPredicate::Ugt, magnitude, INFINITY_BITS);
    }
    let mask = b.int_lanes(b.ty(value), 1);
    b.emit(native::core(Spv::IsNan, NativeKind::Lanewise), mask, &[value])
}

/// The minimum, the maximum and the clamp that prefer a number to a NaN.
fn extreme(b: &mut Builder, opcode: u32, inst: &Inst) -> Option<Value> {
    let of_numbers = |b: &mut Builder, function, x, y| {
        let both = glsl(b, function, &[x, y]);
        let [is_x_nan, is_y_nan] = [x, y].map(|operand| is_nan(b, operand));
        let unless_y = b.select(is_y_nan, x, both);
        b.select(is_x_nan, y, unless_y)
    };
    Some(match (Glsl::from_u32(opcode)?, &inst.args[..]) {
        (Glsl::NMin, &[x, y]) => of_numbers(b, Glsl::FMin, x, y),
        (Glsl::NMax, &[x, y]) => of_numbers(b, Glsl::FMax, x, y),
        (Glsl::NClamp, &[x, least, most]) => {
            let raised = of_numbers(b, Glsl::FMax, x, least);
            of_numbers(b, Glsl::FMin, raised, most)
        }
        _ => return None,
    })
}

/// The low and the high half of a product, by long multiplication with two digits.
fn whole_product(b: &mut Builder, [x, y]: [Value; 2], is_signed: bool) -> [Value; 2] {
    let half = i64::from(b.types.lane_bits(b.ty(x))) / 2;
    let digits = |b: &mut Builder, value| [b.binary_imm(And, value, (1 << half) - 1), b.binary_imm(LShr, value, half)];
    let [x0, x1] = digits(b, x);
    let [y0, y1] = digits(b, y);
    let lowest = b.binary(Mul, x0, y0);
    let carry = b.binary_imm(LShr, lowest, half);
    // A product of two digits leaves room for two more.
    let middle = b.multiply_add(x1, y0, carry);
    let [middle, first_carry] = digits(b, middle);
    let middle = b.multiply_add(x0, y1, middle);
    let second_carry = b.binary_imm(LShr, middle, half);
    let high = b.multiply_add(x1, y1, first_carry);
    let mut high = b.binary(Add, high, second_carry);
    if is_signed {
        // A negative factor was taken as greater by 2^bits.
        for (factor, other) in [(x, y), (y, x)] {
            let sign = b.binary_imm(AShr, factor, 2 * half - 1);
            let excess = b.binary(And, sign, other);
            high = b.binary(Sub, high, excess);
        }
    }
    [b.binary(Mul, x, y), high]
}

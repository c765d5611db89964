//! Hides floats from a driver's compiler, where the device has no way to forbid what that would do with them.
//!
//! An *opaque* float has its bits joined with a zero that no compiler can know, since it comes from the launch's size.
//!
//! | The device cannot be asked | A driver would make | So this is made opaque |
//! |---|---|---|
//! | not to fuse or reassociate | `b` of `(a + b) - a`; `i` of `(int)(float)i` | each result |
//! | to keep infinities, NaNs and signed zeros | 0 of `x * 0` and of `x - x`; `x` of `x + 0` | such an operand, and a zero that is passed to a function |

use spirv::{BuiltIn, GlslStd450Op as Glsl};
use spv_infer_front::opencl::work_items::BuiltInInput;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_targets::{Floats, native};

pub(super) fn hide_from_driver(module: &mut Module, device: Floats) -> Result<()> {
    // Only a launch has a size. The languages of the other stages allow all of this anyway.
    let is_launched = |entry: &Entry| matches!(entry.stage, Stage::Kernel | Stage::Compute);
    if !module.live_functions().filter_map(|(_, function)| function.entry.as_ref()).all(is_launched) {
        return Ok(());
    }
    let hides_result = |module: &Module, inst: &Inst| {
        !device.can_forbid_contraction
            && (is_arithmetic(inst) || inst.op.converts_with_rounding())
            && !inst.flags.has(Flags::REASSOCIATE)
            && has_words(module, inst.ty)
    };
    let hides_operand = |module: &Module, inst: &Inst, position: usize| {
        let ty = match (&inst.op, inst.args[position].as_const()) {
            (Op::Call(_), Some(constant)) => module.consts.ty(constant),
            _ if is_arithmetic(inst) => inst.ty,
            _ => return false,
        };
        let may_drop = has_words(module, ty)
            && !device.special_values_mode_widths.contains(module.types.lane_bits(ty))
            && !inst.flags.has(Flags::NO_NANS | Flags::NO_INFINITIES);
        let is_repeated = position == 1 && matches!(inst.op, Op::Binary(FSub | FDiv)) && inst.args[0] == inst.args[1];
        may_drop && (is_repeated || is_zero(module, inst.args[position]))
    };
    if device.can_forbid_contraction && [32, 64].into_iter().all(|it| device.special_values_mode_widths.contains(it)) {
        return Ok(());
    }
    for function in module.definitions() {
        let is_wanted = |module: &Module, inst: &Inst| {
            hides_result(module, inst) || (0..inst.args.len()).any(|it| hides_operand(module, inst, it))
        };
        if !module.body(function).code().any(|(_, inst)| is_wanted(module, inst)) {
            continue;
        }
        let mut b = Builder::new(module, function);
        let zero = b.at_entry(unknown_zero);
        b.rewrite(|b, id| {
            if !is_wanted(b, &b.body[id]) {
                return Ok(Rewrite::Keep);
            }
            let inst = b.body[id].clone();
            let mut args = inst.args.clone();
            for (position, arg) in args.iter_mut().enumerate() {
                if hides_operand(b, &inst, position) {
                    *arg = opaque(b, *arg, zero);
                }
            }
            let result = b.emit_like(id, inst.ty, &args);
            Ok(match inst.ty {
                TypeId::VOID => Rewrite::Remove,
                _ if hides_result(b, &inst) => Rewrite::Replace(opaque(b, result, zero)),
                _ => Rewrite::Replace(result),
            })
        })?;
    }
    Ok(())
}

fn has_words(module: &Module, ty: TypeId) -> bool {
    matches!(module.types.lane(ty), TypeId::F32 | TypeId::F64)
}

fn is_arithmetic(inst: &Inst) -> bool {
    match inst.op {
        Op::Binary(op) => matches!(op, FAdd | FSub | FMul | FDiv),
        Op::Native(_) => native::glsl_opcode(inst) == Some(Glsl::Fma),
        _ => false,
    }
}

/// Whether it is a constant that has a zero of either sign in some lane.
fn is_zero(module: &Module, value: Value) -> bool {
    let Some(constant) = value.as_const() else { return false };
    let sign = 1 << (module.types.lane_bits(module.consts.ty(constant)) - 1);
    let has_no_magnitude = |lane: &Const| matches!(*lane, Const::Bits(bits) if bits & !sign == 0);
    module.any_part(value, |lane| *lane == Const::Zero || has_no_magnitude(lane))
}

/// A launch that runs has a workgroup.
fn unknown_zero(b: &mut Builder) -> Value {
    let triple = b.types.vector(TypeId::I32, 3);
    let counts = BuiltInInput::new(b, BuiltIn::NumWorkgroups, triple).load_typed(b);
    let count = b.extract(counts, 0);
    let is_empty = b.icmp_imm(IntPredicate::Eq, count, 0);
    // With a 1 here, a hidden zero would be zero or subnormal, and so still zero to a compiler that flushes.
    let ones = b.u32(u32::MAX);
    b.select_or_zero(is_empty, ones)
}

fn opaque(b: &mut Builder, value: Value, zero: Value) -> Value {
    let ty = b.ty(value);
    let words = match b.types.lane(ty) {
        TypeId::F32 => b.int_lanes(ty, 32),
        _ if b.types.is_vector(ty) => return b.map_lanes(ty, &[value], |b, lane| opaque(b, lane[0], zero)),
        _ => b.types.vector(TypeId::I32, 2),
    };
    let bits = b.bitcast(value, words);
    // naga writes a value that has one use into its user, and browsers limit the depth of an expression.
    let bits = b.emit(Op::Binary(Or), words, &[bits, bits]);
    let zeros = b.splat(zero, words);
    let joined = b.binary(Or, bits, zeros);
    b.bitcast(joined, ty)
}

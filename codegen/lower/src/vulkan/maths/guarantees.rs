//! Takes away the freedoms with floats that Vulkan has and LLVM lacks. These run once pointers are lowered.
//!
//! | Vulkan may | So |
//! |---|---|
//! | reassociate whatever it may fuse | a product and a sum that may fuse become one `Fma`, and nothing else may change |
//! | flush or quieten in a negation or an absolute value | those work on the bits, if the bits can be seen |
//! | ignore NaNs, infinities and the sign of zero | a kernel asks for `SignedZeroInfNanPreserve` |
//! | give anything for those in an extended instruction | `special_values` guards the instruction |
//! | round toward zero | a kernel asks for `RoundingModeRTE` |
//! | flush subnormal numbers | a kernel asks for `DenormPreserve`, where the device is known to have it |
//! | lack the means to ask | `opaque_floats` hides from its compiler what that would simplify |

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use spirv::{ExecutionMode, GlslStd450Op as Glsl};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;
use spv_infer_targets::native::glsl;
use spv_infer_targets::{Context, Floats, Typed, native};

use super::{opaque_floats, special_values, subnormals};

pub fn enforce(module: &mut Typed, Context { config, .. }: &mut Context) -> Result<()> {
    let device = config.profile.floats;
    let may_only_fuse = |inst: &Inst| inst.flags.has(Flags::CONTRACT) && !inst.flags.has(Flags::REASSOCIATE);
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Binary(FAdd | FSub)) && may_only_fuse(inst),
        |b, id| Ok(fuse(b, id).map_or(Rewrite::Keep, Rewrite::Replace)),
    )?;
    if !device.keeps_bits {
        for function in module.definitions() {
            change_signs_as_bits(module, function)?;
        }
    }
    if !device.keeps_special_values {
        special_values::define(module)?;
    }
    subnormals::scale_exactly(module, device)?;
    ask_for_modes(module, device);
    opaque_floats::hide_from_driver(module, device)
}

/// A sum with a product for an operand, as a multiply-add.
fn fuse(b: &mut Builder, sum: InstId) -> Option<Value> {
    let factors = |value| {
        let product = b.body.definition(value)?;
        (product.op == Op::Binary(FMul) && product.flags.has(Flags::CONTRACT)).then(|| product.operands())
    };
    let inst = &b.body[sum];
    let [left, right] = b.body[sum].operands();
    let is_difference = inst.op == Op::Binary(FSub);
    let flags = inst.flags;
    let [left_factors, right_factors] = [left, right].map(factors);
    let subtracted =
        |b: &mut Builder, value| if is_difference { b.emit(Op::FNeg, b.ty(value), &[value]) } else { value };
    b.with_flags(flags, |b| {
        let args = match (left_factors, right_factors) {
            (Some([x, y]), _) => [x, y, subtracted(b, right)],
            (_, Some([x, y])) => [subtracted(b, x), y, left],
            _ => return None,
        };
        Some(glsl(b, Glsl::Fma, &args))
    })
}

fn changes_sign(inst: &Inst) -> bool {
    let is_absolute = native::glsl_opcode(inst) == Some(Glsl::FAbs);
    (inst.op == Op::FNeg || is_absolute) && !inst.flags.has(Flags::NO_NANS)
}

/// Where only arithmetic reads the result, it may flush just the same, and a GPU changes the sign for free.
fn change_signs_as_bits(module: &mut Module, function: FuncId) -> Result<()> {
    let body = module.body(function);
    if !body.code().any(|(_, inst)| changes_sign(inst)) {
        return Ok(());
    }
    let mut is_seen = EntitySet::with_capacity(body.insts.len());
    for (id, inst) in body.code().rev() {
        let is_arithmetic = match inst.op {
            _ if changes_sign(inst) => !is_seen.contains(id),
            Op::Cast(cast) => cast != CastOp::Bitcast,
            Op::Binary(_) | Op::FCmp(_) => true,
            Op::Native(native) => native.set == NativeSet::Glsl,
            _ => false,
        };
        if !is_arithmetic {
            is_seen.extend(inst.args.iter().filter_map(|arg| arg.as_inst()));
        }
    }
    Builder::new(module, function).rewrite(|b, id| {
        let inst = &b.body[id];
        if !changes_sign(inst) || !is_seen.contains(id) {
            return Ok(Rewrite::Keep);
        }
        let is_negation = inst.op == Op::FNeg;
        let ty = inst.ty;
        let operand = inst.args[0];
        Ok(Rewrite::Replace(b.map_lanes(ty, &[operand], |b, lane| with_changed_sign(b, lane[0], is_negation))))
    })
}

/// It works in words, so that it needs no integers of the float's own width.
fn with_changed_sign(b: &mut Builder, value: Value, is_negation: bool) -> Value {
    let change = |b: &mut Builder, word| {
        if is_negation { b.binary_imm(Xor, word, i32::MIN.into()) } else { b.binary_imm(And, word, i32::MAX.into()) }
    };
    match b.ty(value) {
        TypeId::F16 => {
            let pair = b.types.vector(TypeId::F16, 2);
            let twice = b.splat(value, pair);
            let word = b.bitcast(twice, TypeId::I32);
            let changed = change(b, word);
            let halves = b.bitcast(changed, pair);
            b.extract(halves, 1)
        }
        TypeId::F32 => {
            let word = b.float_bits(value);
            let changed = change(b, word);
            b.bitcast(changed, TypeId::F32)
        }
        double => {
            let [low, high] = b.split_words(value);
            let high = change(b, high);
            b.join_words([low, high], double)
        }
    }
}

/// A width needs its special values kept if any arithmetic at it lacks fast-math flags. It also does if its floats are
/// only moved or converted, since nothing then says that they are finite. No fast-math flag changes the rounding.
fn ask_for_modes(module: &mut Module, device: Floats) {
    let mut strict = BTreeSet::new();
    let mut relaxed = BTreeSet::new();
    let mut moved = BTreeSet::new();
    let mut needs_rounding = false;
    for (_, body) in module.bodies() {
        for (_, inst) in body.code() {
            let ty = if let Op::FCmp(_) = inst.op { module.type_of(body, inst.args[0]) } else { inst.ty };
            if !module.types.is_float(ty) {
                continue;
            }
            let widths = match inst.op {
                _ if inst.flags.has(Flags::NO_NANS | Flags::NO_INFINITIES) => &mut relaxed,
                Op::Binary(_) | Op::Native(_) | Op::FNeg | Op::FCmp(_) => &mut strict,
                _ => &mut moved,
            };
            // To look is much quicker than to insert.
            if !widths.contains(&module.types.lane_bits(ty)) {
                widths.insert(module.types.lane_bits(ty));
            }
            needs_rounding |= rounds(inst) && !device.rounds_to_nearest;
        }
    }
    let used = &(&strict | &relaxed) | &moved;
    strict.extend(moved.difference(&relaxed));
    let with_subnormals = subnormals::widths_to_ask_for(&used, device);
    let entries = module.functions.values_mut().filter_map(|function| function.entry.as_mut());
    for kernel in entries.filter(|entry| entry.stage == Stage::Kernel) {
        let preserved = strict.iter().filter(|&&bits| device.special_values_mode_widths.contains(bits));
        kernel.modes.extend(preserved.map(|&bits| native::mode(ExecutionMode::SignedZeroInfNanPreserve, &[bits])));
        if !strict.is_empty() && kernel.modes.iter().all(|mode| !subnormals::is_mode(mode)) {
            kernel
                .modes
                .extend(with_subnormals.iter().map(|&bits| native::mode(ExecutionMode::DenormPreserve, &[bits])));
        }
        // Not every device lets the widths differ. So all get the mode, and none does beside the kernel's own.
        if needs_rounding && kernel.modes.iter().all(|mode| mode.kind != ExecutionMode::RoundingModeRTZ as u32) {
            let rounded = used.iter().filter(|&&bits| device.rounding_mode_widths.contains(bits));
            kernel.modes.extend(rounded.map(|&bits| native::mode(ExecutionMode::RoundingModeRTE, &[bits])));
        }
    }
}

fn rounds(inst: &Inst) -> bool {
    match inst.op {
        Op::Binary(_) => true,
        Op::Native(_) => {
            native::glsl_opcode(inst) == Some(Glsl::Fma) || native::core_opcode(inst) == Some(spirv::Op::FmaKHR)
        }
        _ => inst.op.converts_with_rounding(),
    }
}

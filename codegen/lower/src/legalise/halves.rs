//! Keeps each half as its bits, on a device that has no halves, and computes on them as floats.
//!
//! A float has more than twice a half's digits, so a sum, a product, a quotient or a root that is rounded to a float
//! and then to a half is the same as one that is rounded once.

use spirv::FPRoundingMode::RTE;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Floats, Typed};

use super::retyping::{Retyped, retype_values, value_map};
use crate::vulkan::maths::{Maths, half_to_float, narrow_to_half_bits};

pub fn remove_missing(module: &mut Typed, Context { config, .. }: &mut Context) -> Result<()> {
    let device = config.profile.floats;
    if device.widths.contains(16) {
        return Ok(());
    }
    let map = value_map(&mut module.types, |_, ty| (ty == TypeId::F16).then_some(TypeId::I16));
    retype_values(module, &map, |_, _, _| None, |b, retyped| lower(b, retyped, device))?;
    Maths::new(module, config).link(module)
}

fn lower(b: &mut Builder, &Retyped { id, ref inst, old, old_args }: &Retyped, device: Floats) -> Result<Rewrite> {
    let gives_halves = b.types.lane(old) == TypeId::F16;
    Ok(Rewrite::Replace(match inst.op {
        Op::Cast(CastOp::Bitcast) => b.bitcast(inst.args[0], inst.ty),
        Op::FNeg => b.binary_imm(BinOp::Xor, inst.args[0], 0x8000),
        Op::Cast(CastOp::FpTrunc) => narrow_to_half_bits(b, inst.args[0], RTE),
        Op::Cast(CastOp::FpExt) => widen(b, inst.args[0], b.types.lane(inst.ty), device),
        Op::Binary(_) | Op::FCmp(_) | Op::Cast(_) | Op::Native(_) if !b.types.is_aggregate(old) => {
            let mut args = inst.args.clone();
            for (arg, &ty) in args.iter_mut().zip(old_args) {
                if b.types.lane(ty) == TypeId::F16 {
                    *arg = widen(b, *arg, TypeId::F32, device);
                }
            }
            let ty = if gives_halves { b.types.with_lane(old, TypeId::F32) } else { old };
            let result = b.emit_like(id, ty, &args);
            if gives_halves { narrow_to_half_bits(b, result, RTE) } else { result }
        }
        Op::Native(_) | Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
            return Err(b.refuse(id, "this needs 16-bit floats, which the device lacks"));
        }
        _ => return Ok(Rewrite::Keep),
    }))
}

fn widen(b: &mut Builder, bits: Value, lane: TypeId, device: Floats) -> Value {
    let ty = b.module.types.with_lane(b.ty(bits), lane);
    b.map_lanes(ty, &[bits], |b, half| half_to_float(b, half[0], lane, device))
}

//! Gives a phi of narrow lanes the type as which it is used, so that a loop does not pack and unpack it in each round.
//!
//! ```text
//! %p = phi <32 x i8> [...]                   =>        %words = phi <8 x i32> [...]
//! %words = bitcast %p to <8 x i32>
//! ```

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::before_cast;
use spv_infer_ir::*;

/// How a phi has been used so far.
#[derive(Clone, Copy, PartialEq)]
enum PhiUse {
    Never,
    OnlyAs(TypeId),
    Otherwise,
}

pub fn retype(module: &mut Module) -> Result<()> {
    for function in module.definitions() {
        let wanted = wanted_types(module, module.body(function));
        if wanted.is_empty() {
            continue;
        }
        let mut b = Builder::new(module, function);
        for &(phi, ty) in &wanted {
            b.body[phi].ty = ty;
        }
        b.rewrite(|b, id| {
            let inst = &b.body[id];
            let is_spent = inst.op == Op::Cast(CastOp::Bitcast) && b.ty(inst.args[0]) == inst.ty;
            Ok(if is_spent { Rewrite::Replace(inst.args[0]) } else { Rewrite::Keep })
        })?;
        b.convert_incoming(&wanted.iter().map(|&(phi, _)| phi).collect::<Vec<_>>(), bitcast_of_source);
        b.body.remove_dead_code();
    }
    Ok(())
}

fn bitcast_of_source(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    b.bitcast(before_cast(&b.body, value, CastOp::Bitcast), ty)
}

/// The phis that are only ever bitcast to one type of wider lanes.
fn wanted_types(module: &Module, body: &Body) -> Vec<(InstId, TypeId)> {
    let types = &module.types;
    let is_narrow = |ty| matches!(types[ty], Type::Vector(TypeId::I8 | TypeId::I16, _));
    let phis = || body.order.iter().flat_map(|&block| body.phis(block)).filter(|&phi| is_narrow(body[phi].ty));
    let mut uses: FxHashMap<Value, PhiUse> = phis().map(|phi| (phi.into(), PhiUse::Never)).collect();
    if uses.is_empty() {
        return Vec::new();
    }
    for (_, inst) in body.code() {
        for arg in &inst.args {
            let Some(known) = uses.get_mut(arg) else { continue };
            let is_widening = inst.op == Op::Cast(CastOp::Bitcast) && types.lane_bits(inst.ty) >= 32;
            let agrees = *known == PhiUse::Never || *known == PhiUse::OnlyAs(inst.ty);
            *known = if is_widening && agrees { PhiUse::OnlyAs(inst.ty) } else { PhiUse::Otherwise };
        }
    }
    phis().filter_map(|phi| if let PhiUse::OnlyAs(ty) = uses[&phi.into()] { Some((phi, ty)) } else { None }).collect()
}

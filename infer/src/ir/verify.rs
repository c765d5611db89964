//! Checks the invariants that every pass may assume and must keep:
//!
//! - a block holds phis, then other instructions, then exactly one terminator;
//! - a phi has one value for each distinct predecessor;
//! - a value is defined once, and dominates its uses;
//! - operands and results have the types that their operation asks for;
//! - an access through a typed pointer has the pointee's type;
//! - nothing refers to a removed function or global.

use cranelift_entity::SecondaryMap;

use super::*;
use crate::{Diagnostic, Result};

pub fn verify(module: &Module) -> Result<()> {
    module.bodies().try_for_each(|(function, body)| {
        check_body(module, function, body).map_err(|(inst, problem)| {
            let diagnostic = Diagnostic::internal(problem);
            match inst {
                Some(inst) => diagnostic.at(module, function, body, inst),
                None => diagnostic.in_function(module, function),
            }
        })
    })
}

fn check_body(module: &Module, function: FuncId, body: &Body) -> Result<(), (Option<InstId>, &'static str)> {
    let signature = module.functions[function].params.iter().map(|param| param.ty);
    if !signature.eq(body.params.iter().map(|&param| body[param].ty)) {
        return Err((None, "the parameters differ from the signature"));
    }
    let mut places = SecondaryMap::<InstId, Option<(BlockId, usize)>>::new();
    body.params.iter().for_each(|&param| places[param] = Some((body.order[0], 0)));
    for &block in &body.order {
        let (insts, phis) = (&body.blocks[block].insts, body.phis(block).count());
        if insts.is_empty() {
            return Err((None, "a block is empty"));
        }
        for (index, &id) in insts.iter().enumerate() {
            let op = &body[id].op;
            let misplaced =
                op.is_terminator() != (index + 1 == insts.len()) || matches!(op, Op::Phi(_)) != (index < phis);
            if misplaced || places[id].replace((block, index + 1)).is_some() {
                return Err((Some(id), "an instruction is out of place"));
            }
        }
    }
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(body, &cfg);
    for (id, inst) in body.code() {
        let (block, index) = places[id].expect("every instruction was placed above");
        if let Op::Phi(from) = &inst.op {
            let (mut listed, mut actual) = (from.clone(), cfg.predecessors[block].to_vec());
            listed.sort_unstable();
            actual.sort_unstable();
            if listed != actual || from.len() != inst.args.len() {
                return Err((Some(id), "a phi does not list its block's predecessors"));
            }
        }
        for (position, &arg) in inst.args.iter().enumerate() {
            let (block, index) =
                if let Op::Phi(from) = &inst.op { (from[position], usize::MAX) } else { (block, index) };
            let is_unreachable = block != body.order[0] && dominators.parent(block).is_none();
            let available = match module.as_const(arg) {
                Some(Const::Global(global)) => !module.globals[*global].removed,
                Some(Const::Function(function)) => !module.functions[*function].removed,
                Some(_) => true,
                None => arg.as_inst().and_then(|arg| places[arg]).is_some_and(|(home, at)| {
                    if home == block { at < index } else { is_unreachable || dominators.dominates(home, block) }
                }),
            };
            if !available {
                return Err((Some(id), "an operand is not defined here"));
            }
        }
        if !is_well_typed(module, function, body, inst) {
            return Err((Some(id), "an instruction is ill-typed"));
        }
    }
    Ok(())
}

fn is_well_typed(module: &Module, function: FuncId, body: &Body, inst: &Inst) -> bool {
    let (types, ty) = (&module.types, inst.ty);
    let args: Vec<TypeId> = inst.args.iter().map(|&arg| module.type_of(body, arg)).collect();
    let points_to =
        |pointer, ty| types.is_pointer(pointer) && types.pointee(pointer).is_none_or(|pointee| pointee == ty);
    let is_mask_of = |mask, ty| types.lane(mask) == TypeId::BOOL && types.lanes(mask) == types.lanes(ty);
    match (&inst.op, &args[..]) {
        (Op::Binary(op), &[a, b]) => a == ty && b == ty && types.is_int(ty) == (*op < BinOp::FAdd),
        (Op::FNeg, &[a]) => a == ty,
        (Op::ICmp(_) | Op::FCmp(_), &[a, b]) => a == b && is_mask_of(ty, a),
        (Op::Cast(CastOp::Bitcast), &[a]) => types.bits(a) == types.bits(ty),
        (Op::Cast(CastOp::Trunc | CastOp::FpTrunc), &[a]) => {
            types.lanes(a) == types.lanes(ty) && types.bits(a) >= types.bits(ty)
        }
        (Op::Cast(CastOp::ZExt | CastOp::SExt), &[a]) => {
            types.lanes(a) == types.lanes(ty) && types.bits(a) < types.bits(ty)
        }
        (Op::Cast(_), &[a]) => types.lanes(a) == types.lanes(ty),
        (Op::Select, &[condition, a, b]) => {
            a == ty && b == ty && (condition == TypeId::BOOL || is_mask_of(condition, ty))
        }
        (Op::Phi(_), _) => args.iter().all(|&arg| arg == ty),
        (Op::Extract(path), &[composite]) => types.member_at(composite, path).ty == ty,
        (Op::Insert(path), &[composite, member]) => composite == ty && types.member_at(ty, path).ty == member,
        (Op::Construct, _) => types.members(ty).map(|member| member.ty).eq(args.iter().copied()),
        (Op::ExtractLane, &[vector, index]) => types.lane(vector) == ty && types.is_int(index),
        (Op::InsertLane, &[vector, lane, index]) => vector == ty && types.lane(ty) == lane && types.is_int(index),
        (Op::Shuffle(lanes), &[a, b]) => {
            a == b && types.lane(a) == types.lane(ty) && types.lanes(ty) as usize == lanes.len()
        }
        (Op::Alloca { ty: held, .. }, _) => points_to(ty, *held),
        (Op::Load { .. }, &[pointer]) => points_to(pointer, ty),
        (Op::Store { .. } | Op::Atomic(AtomicOp::Store, ..), &[pointer, value]) => points_to(pointer, value),
        (Op::Atomic(..), &[pointer, ref values @ ..]) => {
            points_to(pointer, ty) && values.iter().all(|&value| value == ty)
        }
        (Op::Offset(offset), &[base, ref indices @ ..]) => {
            types.lane(base) == types.lane(ty) && indices.len() == offset.strides.len() && types.has_pointers(ty)
        }
        (Op::MemCopy { .. }, &[to, from, length]) => {
            types.is_pointer(to) && types.is_pointer(from) && types.is_int(length)
        }
        (Op::MemSet { .. }, &[to, byte, length]) => types.is_pointer(to) && byte == TypeId::I8 && types.is_int(length),
        (Op::View(_) | Op::Chain { .. }, &[base, ..]) => types.is_pointer(base) && types.space(base) == types.space(ty),
        (Op::Binding, &[base, index]) => types.is_pointer(base) && types.is_pointer(ty) && types.is_int(index),
        (Op::BufferSize, &[pointer]) => types.is_pointer(pointer) && ty == TypeId::I32,
        (Op::Call(callee), _) => {
            let callee = &module.functions[*callee];
            let fixed = if callee.variadic { args.get(..callee.params.len()).unwrap_or(&args) } else { &args };
            !callee.removed
                && callee.result == ty
                && callee.params.iter().map(|param| param.ty).eq(fixed.iter().copied())
        }
        (Op::Branch(_), &[condition]) => condition == TypeId::BOOL,
        (Op::Switch(targets), _) => targets.len() == args.len() && args.iter().all(|&arg| arg == args[0]),
        (Op::Return, _) => args.first().copied().unwrap_or(TypeId::VOID) == module.functions[function].result,
        (Op::CallIndirect | Op::Native(_) | Op::Unsupported(_), _) => true,
        (Op::Fence(..) | Op::Jump(_) | Op::Unreachable | Op::Kill, []) => true,
        _ => false,
    }
}

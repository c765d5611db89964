//! Writes the solver's pointees into the IR, for OpenCL's physical addressing.
//!
//! This is coercion insertion. Each value takes the solver's type, and each use then gets the type that it needs, by
//! descending to a first member or else by a cast.
//!
//! ```text
//! %id = getelementptr i8, ptr %item, i64 4        %id = chain i32*, { float, i32 }* %item, 1
//! %weight = load float, ptr %item                 %first = chain float*, { float, i32 }* %item, 0
//!                                                 %weight = load float, float* %first
//! ```

mod casts;
pub(super) mod chain;
mod coerce;
mod initializers;

use coerce::{coerce, follow_route, pointee, pointer_to, typed_constant};
pub use initializers::unrepresentable;
use spv_infer_core::{Pointees, Route, Solved, first_members, with_fallback_pointees};
use spv_infer_ir::*;
use spv_infer_targets::Typed;

pub fn lower(solved: Solved) -> Result<Typed> {
    let (mut module, pointees) = solved.into_parts();
    write_pointees(&mut module, &pointees)?;
    release(pointees);
    Ok(Typed::new(module))
}

fn write_pointees(module: &mut Module, pointees: &Pointees) -> Result<()> {
    for (id, global) in module.globals.iter_mut() {
        global.ty = pointees.of_global(id);
    }
    initializers::retype(module)?;
    for (id, function) in module.functions.iter_mut().filter(|(_, function)| !function.removed) {
        let types = &mut module.types;
        function.result = typed(types, function.result, pointees.of_result(id));
        for (position, param) in function.params.iter_mut().enumerate() {
            let answer = pointees.of_param(id, position);
            param.ty = typed(types, param.ty, answer);
            // A function that may panic has come to return a flag, and `sret` is only for one that returns nothing.
            param.is_result &= function.result == TypeId::VOID;
            param.by_value = param.by_value.and(answer);
            param.declared = param.declared.and(answer);
        }
    }
    for function in module.definitions() {
        lower_body(&mut Builder::new(module, function), pointees)?;
    }
    Ok(())
}

/// A value's type, given the solver's answer: a pointer's pointee, or an aggregate's whole type.
fn typed(types: &mut Types, ty: TypeId, answer: Option<TypeId>) -> TypeId {
    match (answer, types.space(ty)) {
        (Some(pointee), Some(space)) => types.typed_ptr(space, pointee),
        _ => answer.unwrap_or(ty),
    }
}

fn lower_body(b: &mut Builder, pointees: &Pointees) -> Result<()> {
    let function = b.function;
    let types = &mut b.module.types;
    let mut phis = Vec::new();
    b.body.edit_values(|id, inst| {
        let Some(answer) = pointees.of_value((function, id)) else { return };
        inst.ty = typed(types, inst.ty, Some(answer));
        match &mut inst.op {
            Op::Alloca { ty, .. } => *ty = answer,
            Op::Phi(_) => phis.push(id),
            _ => {}
        }
    });
    b.rewrite(|b, id| {
        Ok(match coerce_operands(b, id, pointees) {
            Rewrite::Keep => coerce_result(b, id),
            replaced => replaced,
        })
    })?;
    b.convert_incoming(&phis, coerce);
    casts::share(b)
}

fn coerce_operand(b: &mut Builder, id: InstId, position: usize, ty: TypeId) {
    b.body[id].args[position] = coerce(b, b.body[id].args[position], ty);
}

fn coerce_operands(b: &mut Builder, id: InstId, pointees: &Pointees) -> Rewrite {
    let inst = &b.body[id];
    let ty = inst.ty;
    let count = inst.args.len();
    let has_pointers = inst.args.iter().any(|&arg| b.types.has_pointers(b.ty(arg)));
    if !has_pointers || matches!(inst.op, Op::Phi(_)) || is_exact_access(b, inst) {
        return Rewrite::Keep;
    }
    for position in 0..count {
        b.body[id].args[position] = typed_constant(b.module, b.body[id].args[position]);
    }
    let first = b.body[id].args[0];
    match b.body[id].op.clone() {
        Op::Offset(offset) => return Rewrite::Replace(lower_offset(b, id, &offset)),
        Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) if b.types.is_pointer(ty) => {
            return Rewrite::Replace(coerce(b, first, ty));
        }
        Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => return lower_access(b, id, pointees),
        Op::Extract(_) if matches!(b.as_const(first), Some(Const::Zero | Const::Undef)) => {
            return Rewrite::Replace(b.zero(ty));
        }
        Op::Cast(CastOp::CheckedSpace) => {
            let wanted = pointee(b, ty);
            let generic = b.types.typed_ptr(Space::GENERIC, wanted);
            coerce_operand(b, id, 0, generic);
        }
        Op::Call(callee) => {
            for position in 0..b.functions[callee].params.len() {
                coerce_operand(b, id, position, b.functions[callee].params[position].ty);
            }
        }
        Op::Return => coerce_operand(b, id, 0, b.functions[b.function].result),
        Op::Select => {
            for position in 1..count {
                coerce_operand(b, id, position, ty);
            }
        }
        Op::Construct => {
            for position in 0..count {
                coerce_operand(b, id, position, b.types.member(ty, position as u64).ty);
            }
        }
        Op::Insert(path) => {
            coerce_operand(b, id, 0, ty);
            coerce_operand(b, id, 1, b.types.member_at(ty, &path).ty);
        }
        // SPIR-V compares pointers only from 1.4, and then only for equality.
        Op::ICmp(_) => {
            for position in 0..count {
                b.body[id].args[position] = b.cast(CastOp::PtrToInt, b.body[id].args[position], b.types.size_t());
            }
        }
        _ => {}
    }
    Rewrite::Keep
}

fn lower_offset(b: &mut Builder, id: InstId, offset: &Offset) -> Value {
    let Inst { ty, args, flags, .. } = b.body[id].clone();
    let (&base, indices) = args.split_first().expect("an offset has a base");
    let route = Route::find(&b.types, pointee(b, b.ty(base)), Some(offset), pointee(b, ty));
    // The steps of a chain must each stay in bounds, which only their sum was promised to.
    let is_bounded = offset.spelled.is_some()
        || route.path.indices.iter().all(|index| index.terms.is_empty()) && offset.constant >= 0;
    let moved = follow_route(b, base, &route, indices, flags.when(is_bounded));
    coerce(b, moved, ty)
}

/// A pointer in memory is accessed at the type that its place has, and is coerced as a value.
fn lower_access(b: &mut Builder, id: InstId, pointees: &Pointees) -> Rewrite {
    let Inst { ty, args, .. } = b.body[id].clone();
    let (&address, stored) = args.split_first().expect("an access has an address");
    let moved = stored.first().map_or(ty, |&value| b.ty(value));
    let is_alike = |place: TypeId| match b.types.space(moved) {
        Some(space) => b.types.space(place) == Some(space),
        None => pointees.erased(place) == pointees.erased(moved),
    };
    let place = first_members(&b.types, pointee(b, b.ty(address))).find(|&place| is_alike(place));
    let held = place.unwrap_or_else(|| with_fallback_pointees(&mut b.types, moved));
    let pointer = pointer_to(b, address, held);
    coerce_operand(b, id, 0, pointer);
    for position in 1..args.len() {
        coerce_operand(b, id, position, held);
    }
    if ty == TypeId::VOID || ty == held {
        return Rewrite::Keep;
    }
    emit_as(b, id, held)
}

/// Emits the instruction `id` with a result of type `given`, and coerces that to the type that `id` has.
fn emit_as(b: &mut Builder, id: InstId, given: TypeId) -> Rewrite {
    let value = b.emit_like(id, given, &b.body[id].args.clone());
    Rewrite::Replace(coerce(b, value, b.body[id].ty))
}

/// Most loads and stores move a number through a pointer to just that.
fn is_exact_access(b: &Builder, inst: &Inst) -> bool {
    if !matches!(inst.op, Op::Load { .. } | Op::Store { .. }) {
        return false;
    }
    let moved = accessed_type(b, &b.body, inst);
    !b.types.has_pointers(moved) && b.types.pointee(b.ty(inst.pointer())) == Some(moved)
}

/// Gives a call or an extraction the type that its callee or its aggregate has, and then the solver's.
fn coerce_result(b: &mut Builder, id: InstId) -> Rewrite {
    let inst = &b.body[id];
    let given = match (&inst.op, &inst.args[..]) {
        (Op::Call(callee), _) => b.functions[*callee].result,
        (Op::Extract(path), &[composite]) => b.types.member_at(b.ty(composite), path).ty,
        _ => inst.ty,
    };
    if given == inst.ty { Rewrite::Keep } else { emit_as(b, id, given) }
}

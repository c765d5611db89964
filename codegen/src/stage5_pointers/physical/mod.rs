//! Writes the solver's pointees into the IR, for OpenCL's physical addressing. Each use gets the pointer type that it
//! needs by descending to a first member, or else by a cast.

pub(super) mod chain;
mod coerce;
mod initializers;
mod spaces;

use spv_infer_core::Result;
use spv_infer_core::ir::*;
use spv_infer_core::solve::{Path, Pointees, Route};

use coerce::{coerce, pointee, pointer_to, travel};
pub use initializers::unrepresentable;
pub use spaces::assign as assign_spaces;

pub fn lower(module: &mut Module, mut pointees: Pointees) -> Result<()> {
    std::mem::swap(&mut module.types, &mut pointees.types);
    for (id, global) in &mut module.globals {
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
            (param.by_value, param.declared) = (param.by_value.and(answer), param.declared.and(answer));
        }
    }
    module.definitions().into_iter().try_for_each(|function| lower_body(&mut Builder::new(module, function), &pointees))
}

fn typed(types: &mut Types, ty: TypeId, answer: Option<TypeId>) -> TypeId {
    answer.map_or(ty, |answer| types.space(ty).map_or(answer, |space| types.typed_ptr(space, answer)))
}

fn lower_body(b: &mut Builder, pointees: &Pointees) -> Result<()> {
    let (function, types) = (b.function, &mut b.module.types);
    let mut phis = Vec::new();
    b.body.edit_values(|id, inst| {
        let answer = pointees.of_value((function, id));
        inst.ty = typed(types, inst.ty, answer);
        match &mut inst.op {
            Op::Alloca { ty, .. } => *ty = answer.unwrap_or(*ty),
            Op::Phi(_) if answer.is_some() => phis.push(id),
            _ => {}
        }
    });
    b.rewrite(|b, id| {
        Ok(match lower_inst(b, id, pointees) {
            Rewrite::Keep => settle_result(b, id),
            replaced => replaced,
        })
    })?;
    convert_incoming(b, &phis, coerce);
    Ok(())
}

/// Converts each value of these phis to the phi's type, at the end of the block that it comes from.
fn convert_incoming(b: &mut Builder, phis: &[InstId], convert: fn(&mut Builder, Value, TypeId) -> Value) {
    for &phi in phis {
        let Inst { op: Op::Phi(sources), ty, origin, .. } = b.body[phi].clone() else { continue };
        b.origin = origin;
        for (position, source) in sources.into_iter().enumerate() {
            let value = b.body[phi].args[position];
            b.body[phi].args[position] = b.before_terminator(source, |b| convert(b, value, ty));
        }
    }
}

fn lower_inst(b: &mut Builder, id: InstId, pointees: &Pointees) -> Rewrite {
    let inst = &b.body[id];
    let (ty, count) = (inst.ty, inst.args.len());
    if !inst.args.iter().any(|&arg| b.types.has_pointers(b.ty(arg))) || matches!(inst.op, Op::Phi(_)) {
        return Rewrite::Keep;
    }
    if is_exact_access(b, inst) {
        return Rewrite::Keep;
    }
    for position in 0..count {
        b.body[id].args[position] = coerce::typed_constant(b.module, b.body[id].args[position]);
    }
    let (op, args, flags) = (b.body[id].op.clone(), b.body[id].args.clone(), b.body[id].flags);
    let pass = |b: &mut Builder, position: usize, ty| b.body[id].args[position] = coerce(b, args[position], ty);
    match op {
        Op::Offset(offset) => {
            let route = Route::find(&b.types, pointee(b, b.ty(args[0])), Some(&offset), pointee(b, ty));
            // The steps of a chain must each stay in bounds, which only their sum was promised to.
            let is_bounded = offset.spelled.is_some()
                || route.path.indices.iter().all(|index| index.terms.is_empty()) && offset.constant >= 0;
            let moved = travel(b, args[0], &route, &args[1..], flags.when(is_bounded));
            return Rewrite::Replace(coerce(b, moved, ty));
        }
        Op::View(_) | Op::Cast(CastOp::Space | CastOp::Bitcast) if b.types.is_pointer(ty) => {
            return Rewrite::Replace(coerce(b, args[0], ty));
        }
        Op::Cast(CastOp::CheckedSpace) => {
            let wanted = pointee(b, ty);
            let generic = b.types.typed_ptr(Space::GENERIC, wanted);
            pass(b, 0, generic);
        }
        Op::Load { .. } | Op::Store { .. } | Op::Atomic(..) => {
            let moved = if ty == TypeId::VOID { b.ty(args[1]) } else { ty };
            let start = Path::to_offset(&b.types, pointee(b, b.ty(args[0])), 0, &[]);
            let found = start.and_then(|path| {
                path.descend_to(&b.types, |end| erased(b, pointees, end) == erased(b, pointees, moved))
            });
            let held = found.map_or_else(|| with_byte_pointers(&mut b.types, moved), |path| path.end);
            let pointer = pointer_to(b, args[0], held);
            pass(b, 0, pointer);
            (1..count).for_each(|position| pass(b, position, held));
            if ty != TypeId::VOID && ty != held {
                let args = b.body[id].args.clone();
                let value = b.emit_like(id, held, &args);
                return Rewrite::Replace(coerce(b, value, ty));
            }
        }
        Op::Call(callee) => {
            for position in 0..b.functions[callee].params.len() {
                pass(b, position, b.functions[callee].params[position].ty);
            }
        }
        Op::Extract(_) if matches!(b.as_const(args[0]), Some(Const::Zero | Const::Undef)) => {
            return Rewrite::Replace(b.zero(ty));
        }
        Op::Return => pass(b, 0, b.functions[b.function].result),
        Op::Select => (1..count).for_each(|position| pass(b, position, ty)),
        Op::Construct => (0..count).for_each(|position| pass(b, position, b.types.member(ty, position as u64).ty)),
        Op::Insert(path) => {
            pass(b, 0, ty);
            pass(b, 1, b.types.member_at(ty, &path).ty);
        }
        Op::ICmp(_) => {
            for position in 0..count {
                b.body[id].args[position] = b.cast(CastOp::PtrToInt, args[position], b.types.size_t());
            }
        }
        _ => {}
    }
    Rewrite::Keep
}

/// Most loads and stores move a number through a pointer to just that.
fn is_exact_access(b: &Builder, inst: &Inst) -> bool {
    let moved = match inst.op {
        Op::Load { .. } => inst.ty,
        Op::Store { .. } => b.ty(inst.args[1]),
        _ => return false,
    };
    !b.types.has_pointers(moved) && b.types.pointee(b.ty(inst.args[0])) == Some(moved)
}

/// Gives a call or an extraction the type that its callee or its aggregate has, and then the solver's.
fn settle_result(b: &mut Builder, id: InstId) -> Rewrite {
    let inst = &b.body[id];
    let given = match &inst.op {
        Op::Call(callee) => b.functions[*callee].result,
        Op::Extract(path) => b.types.member_at(b.ty(inst.args[0]), path).ty,
        _ => inst.ty,
    };
    if given == inst.ty {
        return Rewrite::Keep;
    }
    let (ty, args) = (inst.ty, inst.args.clone());
    let value = b.emit_like(id, given, &args);
    Rewrite::Replace(coerce(b, value, ty))
}

/// Types the pointers in a constant aggregate's type, which the solver has no node for.
fn with_byte_pointers(types: &mut Types, ty: TypeId) -> TypeId {
    match types[ty] {
        Type::Ptr(space) => types.typed_ptr(space, TypeId::I8),
        _ if has_opaque_pointer(types, ty) => {
            types.map_members(ty, |types, member| with_byte_pointers(types, member.ty))
        }
        _ => ty,
    }
}

/// A type's pointers are all typed or all opaque, so the first tells.
fn has_opaque_pointer(types: &Types, ty: TypeId) -> bool {
    let first = || types.members(ty).find(|member| types.has_pointers(member.ty));
    matches!(types[ty], Type::Ptr(_))
        || types.has_pointers(ty) && first().is_some_and(|member| has_opaque_pointer(types, member.ty))
}

/// A type as the input would spell it, for comparing: a pointer is only its space.
fn erased(module: &Module, pointees: &Pointees, ty: TypeId) -> std::result::Result<TypeId, Space> {
    module.types.space(ty).map_or(Ok(pointees.erased(ty)), Err)
}

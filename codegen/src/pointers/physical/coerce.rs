//! Converts a value to a type that differs from its own only in its pointers.

use spv_infer_core::{Route, with_fallback_pointees};
use spv_infer_ir::*;

use super::chain;

pub fn pointee(module: &Module, pointer: TypeId) -> TypeId {
    module.types.pointee(pointer).expect("every pointer is typed by now")
}

/// The type of a pointer into the same space as `like`.
pub fn pointer_to(b: &mut Builder, like: Value, pointee: TypeId) -> TypeId {
    let space = b.types.space(b.ty(like)).expect("the value is a pointer");
    b.types.typed_ptr(space, pointee)
}

/// Types a global's address, and a null that no use has typed. Any other value stays as it is.
pub fn typed_constant(module: &mut Module, value: Value) -> Value {
    let Some(id) = value.as_const() else { return value };
    let opaque = module.consts.ty(id);
    let Type::Ptr(_) = module.types[opaque] else { return value };
    let constant = module.consts[id].clone();
    let ty = match constant {
        Const::Global(global) => module.types.typed_ptr(module.globals[global].space, module.globals[global].ty),
        _ => with_fallback_pointees(&mut module.types, opaque),
    };
    module.constant(ty, constant)
}

pub fn follow_route(b: &mut Builder, mut pointer: Value, route: &Route, terms: &[Value], flags: Flags) -> Value {
    if let Some(via) = route.via {
        let ty = pointer_to(b, pointer, via);
        pointer = b.bitcast(pointer, ty);
    }
    chain::follow(b, pointer, &route.path, terms, b.types.size_t(), flags)
}

pub fn coerce(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    if b.ty(value) == ty {
        return value;
    }
    if let Some(Const::Zero | Const::Undef) = b.as_const(value) {
        return b.zero(ty);
    }
    let value = typed_constant(b, value);
    let (Some(from), Some(to)) = (b.types.space(b.ty(value)), b.types.space(ty)) else {
        let count = b.types.member_count(ty);
        let convert = |index| {
            let member = b.extract(value, index as u32);
            coerce(b, member, b.types.member(ty, index).ty)
        };
        let members: Vec<Value> = (0..count).map(convert).collect();
        return b.construct(ty, &members);
    };
    let route = Route::find(&b.types, pointee(b, b.ty(value)), None, pointee(b, ty));
    let near = follow_route(b, value, &route, &[], Flags::IN_BOUNDS);
    let exact = pointer_to(b, near, pointee(b, ty));
    let exact = b.bitcast(near, exact);
    let has_generic_form = |space| [Space::FUNCTION, Space::WORKGROUP, Space::GLOBAL].contains(&space);
    if from == to || from == Space::GENERIC && has_generic_form(to) || to == Space::GENERIC && has_generic_form(from) {
        return b.cast(CastOp::Space, exact, ty);
    }
    let address = b.cast(CastOp::PtrToInt, exact, b.types.size_t());
    b.cast(CastOp::IntToPtr, address, ty)
}

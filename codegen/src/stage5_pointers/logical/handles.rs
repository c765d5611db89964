//! Makes each image and sampler value a pointer to its binding, so that it can go wherever a pointer can.

use rustc_hash::FxHashMap;
use spv_infer_core::Result;
use spv_infer_core::ir::*;

fn is_binding(module: &Module, body: &Body, pointer: Value) -> bool {
    match body.definition(pointer) {
        Some(inst) => {
            matches!(inst.op, Op::Binding | Op::Cast(CastOp::Space)) && is_binding(module, body, inst.args[0])
        }
        None => module.as_global(pointer).is_some_and(|global| module.globals[global].holds_handle(&module.types)),
    }
}

/// A native instruction takes each handle through a `View` of the handle's type.
pub fn make_pointers(module: &mut Module) -> Result<()> {
    if !module.types.iter().any(|(_, ty)| matches!(ty, Type::Opaque(_))) {
        return Ok(());
    }
    let mut operands = FxHashMap::<_, Vec<(usize, TypeId)>>::default();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code().filter(|(_, inst)| matches!(inst.op, Op::Native(_))) {
            let types = inst.args.iter().map(|&arg| module.type_of(body, arg)).enumerate();
            types
                .filter(|&(_, ty)| module.types.as_opaque(ty).is_some())
                .for_each(|handle| operands.entry((function, id)).or_default().push(handle));
        }
    }
    let bindings: Vec<_> = module
        .live_globals()
        .filter(|(_, global)| global.holds_handle(&module.types))
        .map(|(id, global)| (id, global.ty))
        .collect();
    let pointer = module.types.ptr(Space::CONSTANT);
    let map = TypeMap::new(&mut module.types, |types, _, ty| types.as_opaque(ty).map(|_| pointer));
    module.retype(&map);
    bindings.into_iter().for_each(|(id, ty)| module.globals[id].ty = ty);
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Native(_)) || inst.ty == pointer && matches!(inst.op, Op::Load { .. }),
        |b, id| {
            if matches!(b.body[id].op, Op::Load { .. }) && is_binding(b, &b.body, b.body[id].args[0]) {
                return Ok(Rewrite::Replace(b.cast(CastOp::Space, b.body[id].args[0], pointer)));
            }
            for &(position, ty) in operands.get(&(b.function, id)).into_iter().flatten() {
                b.body[id].args[position] = b.view(b.body[id].args[position], ty);
            }
            Ok(Rewrite::Keep)
        },
    )
}

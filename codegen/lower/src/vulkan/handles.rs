//! Makes each image and sampler value a pointer to its binding, so that it can go wherever a pointer can.
//!
//! Vulkan lets no phi, select or variable hold a handle. As a pointer it gets a tag like any other, and the load from
//! its binding is made again at each instruction that uses it:
//!
//! ```text
//! %image = load Image, ptr @binding          %image = @binding
//! ImageRead %image, %at                 =>   ImageRead (view Image, %image), %at
//! ```

use rustc_hash::FxHashMap;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Legal};

pub fn make_pointers(module: &mut Legal, _: &mut Context) -> Result<()> {
    if !module.types.iter().any(|(_, ty)| matches!(ty, Type::Opaque(_))) {
        return Ok(());
    }
    // Retyping forgets which handle each value was, so what must keep that knowledge is noted first.
    let operands = handle_operands(module);
    let bindings = module.live_globals().filter(|(_, global)| global.holds_handle(&module.types));
    let bindings: Vec<(GlobalId, TypeId)> = bindings.map(|(id, global)| (id, global.ty)).collect();

    let pointer = module.types.ptr(Space::CONSTANT);
    let map = TypeMap::new(&mut module.types, |types, _, ty| types.as_opaque(ty).map(|_| pointer));
    module.retype(&map);
    for (id, handle) in bindings {
        module.globals[id].ty = handle;
    }
    module.rewrite_where(
        |_, inst| {
            matches!(inst.op, Op::Native(_))
                || inst.ty == pointer && matches!(inst.op, Op::Load { .. })
                || inst.op == Op::Cast(CastOp::Bitcast)
        },
        |b, id| {
            // A plain language holds a handle as a pointer already.
            if b.body[id].op == Op::Cast(CastOp::Bitcast) && b.types.is_pointer(b.body[id].ty) {
                return Ok(Rewrite::Replace(b.cast(CastOp::Space, b.body[id].pointer(), b.body[id].ty)));
            }
            if matches!(b.body[id].op, Op::Load { .. }) && is_binding(b, &b.body, b.body[id].pointer()) {
                return Ok(Rewrite::Replace(b.cast(CastOp::Space, b.body[id].pointer(), pointer)));
            }
            for &(position, handle) in operands.get(&(b.function, id)).into_iter().flatten() {
                b.body[id].args[position] = b.view(b.body[id].args[position], handle);
            }
            Ok(Rewrite::Keep)
        },
    )
}

/// For each native instruction that takes handles, their positions and types.
fn handle_operands(module: &Module) -> FxHashMap<(FuncId, InstId), Vec<(usize, TypeId)>> {
    let mut operands = FxHashMap::<_, Vec<_>>::default();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code().filter(|(_, inst)| matches!(inst.op, Op::Native(_))) {
            for (position, &arg) in inst.args.iter().enumerate() {
                let ty = module.type_of(body, arg);
                if module.types.as_opaque(ty).is_some() {
                    operands.entry((function, id)).or_default().push((position, ty));
                }
            }
        }
    }
    operands
}

/// Whether a pointer is the address of a binding, and not of a variable that keeps a handle.
fn is_binding(module: &Module, body: &Body, pointer: Value) -> bool {
    match body.definition(pointer) {
        Some(inst) => {
            matches!(inst.op, Op::Binding | Op::Cast(CastOp::Space)) && is_binding(module, body, inst.pointer())
        }
        None => module.as_global(pointer).is_some_and(|global| module.globals[global].holds_handle(&module.types)),
    }
}

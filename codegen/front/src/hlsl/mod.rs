//! What clang makes of HLSL: `llvm.spv.*` intrinsics, resources, and the variables of a stage.

mod intrinsics;
mod resources;
mod texels;

pub(super) use intrinsics::resolve;
use spv_infer_ir::*;
use spv_infer_targets::native;

pub(super) fn lower(module: &mut Module) -> Result<()> {
    let is_fragment = |id: FuncId| module.functions[id].entry.as_ref().is_some_and(|it| it.stage == Stage::Fragment);
    if module.entries().into_iter().any(is_fragment) {
        forbid_interpolation(module);
    }
    resources::lower(module)
}

/// Vulkan interpolates neither integers nor doubles, and wants to be told so.
fn forbid_interpolation(module: &mut Module) {
    fn is_exact(types: &Types, ty: TypeId) -> bool {
        match types[ty] {
            Type::Int(_) | Type::Float(64) => true,
            Type::Vector(inner, _) | Type::Array(inner, _) => is_exact(types, inner),
            Type::Struct(_) => types.members(ty).any(|member| is_exact(types, member.ty)),
            _ => false,
        }
    }
    for global in module.globals.values_mut().filter(|global| global.space == Space::INPUT) {
        if is_exact(&module.types, global.ty) && module.types.lane(global.ty) != TypeId::BOOL {
            global.decorations.push(native::decoration(spirv::Decoration::Flat, &[]));
        }
    }
}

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

/// An intrinsic's name without `llvm.spv.` and without the types that it is overloaded on.
fn stem(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.spv.")?;
    let is_type = |part: &str| {
        let scalar = part.strip_prefix('v').map_or(part, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        part == "tspirv" || scalar.strip_prefix(['i', 'f', 'p']).is_some_and(|bits| bits.parse::<u32>().is_ok())
    };
    let length: usize = name.split('.').take_while(|part| !is_type(part)).map(|part| part.len() + 1).sum();
    Some(&name[..length.saturating_sub(1)])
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

//! Types the addresses in globals' initialisers.

use spv_infer_core::Route;
use spv_infer_ir::edit::addresses::typed_address;
use spv_infer_ir::*;

use super::coerce::pointee;

pub fn retype(module: &mut Module) -> Result<()> {
    for id in module.globals.keys() {
        let Global { initializer: Some(value), ty, removed: false, .. } = module.globals[id] else { continue };
        module.globals[id].initializer = Some(typed(module, value, ty).ok_or_else(|| unrepresentable(module, id))?);
    }
    Ok(())
}

pub fn unrepresentable(module: &Module, global: GlobalId) -> Diagnostic {
    let name = symbol(&module.globals[global].name);
    Diagnostic::new(format!(
        "the initialiser of {name} computes with addresses in a way that is not an address plus a constant"
    ))
    .help("compute the value in the kernel")
}

fn typed(module: &mut Module, value: Value, ty: TypeId) -> Option<Value> {
    match module.as_const(value)?.clone() {
        Const::Zero | Const::Undef if module.types.has_pointers(ty) => Some(module.zero(ty)),
        Const::Composite(members) => {
            let member = |(index, &value)| typed(module, value, module.types.member(ty, index).ty);
            let members = (0..).zip(&members).map(member).collect::<Option<_>>()?;
            Some(module.constant(ty, Const::Composite(members)))
        }
        Const::Global(_) | Const::Function(_) | Const::Expr(Op::Offset(_) | Op::Cast(_) | Op::Binary(_), _) => {
            address(module, value, ty)
        }
        _ => Some(value),
    }
}

fn address(module: &mut Module, value: Value, ty: TypeId) -> Option<Value> {
    let (global, constant) = match module.constant_address(value)? {
        (Base::Zero, number) if !module.types.is_pointer(ty) => return Some(module.int(ty, number)),
        (Base::Zero, number) => {
            let number = module.int(module.types.size_t(), number);
            return Some(module.cast_constant(CastOp::IntToPtr, number, ty));
        }
        (Base::Function(function), 0) => {
            let opaque = module.types.ptr(Space::FUNCTION);
            let function = module.constant(opaque, Const::Function(function));
            let address = module.cast_constant(CastOp::PtrToInt, function, module.types.size_t());
            let is_pointer = module.types.is_pointer(ty);
            return Some(if is_pointer { module.cast_constant(CastOp::IntToPtr, address, ty) } else { address });
        }
        (Base::Function(_), _) => return None,
        (Base::Global(global), offset) => (global, offset),
    };
    let Global { space, ty: held, .. } = module.globals[global];
    let wanted = if module.types.is_pointer(ty) { pointee(module, ty) } else { held };
    let route = Route::find(
        &module.types,
        held,
        Some(&Offset { constant, strides: Default::default(), spelled: None }),
        wanted,
    );
    let [start, end, exact] =
        [route.via.unwrap_or(held), route.path.end, wanted].map(|to| module.types.typed_ptr(space, to));
    let base = typed_address(module, global);
    let mut pointer = module.cast_constant(CastOp::Bitcast, base, start);
    if !route.path.is_empty() {
        let indices = [&route.path.step]
            .into_iter()
            .chain(&route.path.indices)
            .map(|index| module.int(TypeId::I32, index.constant));
        let args: Args = [pointer].into_iter().chain(indices).collect();
        pointer = module.constant(end, Const::Expr(Op::Chain { step: true }, args[..].into()));
    }
    pointer = module.cast_constant(CastOp::Bitcast, pointer, exact);
    let cast = if module.types.is_pointer(ty) { CastOp::Space } else { CastOp::PtrToInt };
    Some(module.cast_constant(cast, pointer, ty))
}

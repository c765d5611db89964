//! Types the addresses in globals' initialisers.

use spv_infer_core::Route;
use spv_infer_ir::*;

use super::coerce::{pointee, typed_constant};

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
    let expression =
        |module: &mut Module, op, ty, args: &[Value]| match (&op, module.consts.ty(args[0].as_const()?) == ty) {
            (Op::Cast(_), true) => Some(args[0]),
            _ => Some(module.constant(ty, Const::Expr(op, args.into()))),
        };
    let (global, constant) = match module.constant_address(value)? {
        (Base::Zero, number) if !module.types.is_pointer(ty) => return Some(module.int(ty, number)),
        (Base::Zero, number) => {
            let number = module.int(module.types.size_t(), number);
            return expression(module, Op::Cast(CastOp::IntToPtr), ty, &[number]);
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
    let opaque = module.address_of(global);
    let [start, end, exact] =
        [route.via.unwrap_or(held), route.path.end, wanted].map(|to| module.types.typed_ptr(space, to));
    let base = typed_constant(module, opaque);
    let mut pointer = expression(module, Op::Cast(CastOp::Bitcast), start, &[base])?;
    if !route.path.is_empty() {
        let indices = [&route.path.step]
            .into_iter()
            .chain(&route.path.indices)
            .map(|index| module.int(TypeId::I32, index.constant));
        let args: Args = [pointer].into_iter().chain(indices).collect();
        pointer = expression(module, Op::Chain { step: true }, end, &args)?;
    }
    pointer = expression(module, Op::Cast(CastOp::Bitcast), exact, &[pointer])?;
    expression(
        module,
        Op::Cast(if module.types.is_pointer(ty) { CastOp::Space } else { CastOp::PtrToInt }),
        ty,
        &[pointer],
    )
}

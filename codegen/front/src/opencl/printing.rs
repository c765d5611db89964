//! `printf`.

use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;
use spv_infer_targets::native;

use crate::call::{CallLowering, Declaration, lowering};

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let takes_format = d.result == TypeId::I32 && module.types.is_pointer(*d.params.first()?);
    if !takes_format || !matches!(d.name, "printf" | "__spirv_ocl_printf") {
        return None;
    }
    lowering(|b, call| print(b, &call.args))
}

/// Emits OpenCL's `printf`. The first argument is the format.
pub fn print(b: &mut Builder, args: &[Value]) -> Value {
    let operand = |&arg: &Value| match b.types.is_pointer(b.ty(arg)) {
        true => {
            let pointer = in_constant_space(b, arg).unwrap_or(arg);
            b.view(pointer, TypeId::I8)
        }
        false => arg,
    };
    let args: Args = args.iter().map(operand).collect();
    b.emit(native::opencl(spirv::OpenclStd100Op::printf, NativeKind::Effect), TypeId::I32, &args)
}

/// The `status` of a `printf` that failed, and otherwise what another language's function gives.
pub fn or_failure(b: &mut Builder, status: Value, result: Value) -> Value {
    let has_failed = b.icmp_imm(IntPredicate::Slt, status, 0);
    b.select(has_failed, status, result)
}

/// OpenCL prints only from the constant space, where other languages do not put their strings.
fn in_constant_space(b: &mut Builder, pointer: Value) -> Option<Value> {
    let (base, offset) = base_and_offset(b, &b.body, pointer);
    let original = Some(&b.globals[b.as_global(base)?]).filter(|it| it.is_constant && it.initializer.is_some())?;
    if original.space == Space::CONSTANT {
        let was_cast = b.types.space(b.ty(pointer)) != Some(Space::CONSTANT);
        return was_cast.then(|| b.offset(base, offset, &[]));
    }
    let copy = Global { space: Space::CONSTANT, linkage: Linkage::Internal, ..original.clone() };
    let copy = b.globals.push(copy);
    let address = b.address_of(copy);
    Some(b.offset(address, offset, &[]))
}

pub fn string_constant(module: &mut Module, text: &str) -> Value {
    let bytes: Box<[Value]> = text.bytes().chain([0]).map(|byte| module.int(TypeId::I8, byte.into())).collect();
    let ty = module.types.array(TypeId::I8, bytes.len() as u64);
    let initializer = Some(module.constant(ty, Const::Composite(bytes)));
    let global =
        module.globals.push(Global { initializer, is_constant: true, ..Global::new("format", Space::CONSTANT, ty) });
    module.address_of(global)
}

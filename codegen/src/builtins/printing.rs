//! `printf`, the calls that LLVM simplifies it to, and CUDA's `vprintf`.

use spv_infer_core::ir::*;

use super::{Call, Declaration, Lowering, base_and_offset, lowering, unsupported};
use crate::native;

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<Lowering> {
    let with_format = |module: &mut Module, format: &str| {
        let format = string_constant(module, format);
        lowering(move |b, call| print(b, &[format, call.args[0]]))
    };
    match d.name {
        _ if d.result != TypeId::I32 => None,
        "printf" | "__spirv_ocl_printf" if module.types.is_pointer(*d.params.first()?) => {
            lowering(|b, call| print(b, &call.args))
        }
        _ if d.mangled || !module.has_flat_pointers => None,
        "puts" => d.fits("i:p").and_then(|()| with_format(module, "%s\n")),
        "putchar" => d.fits("i:i").and_then(|()| with_format(module, "%c")),
        "vprintf" if module.triple.starts_with("nvptx") => d.fits("i:pp").and(lowering(print_packed)),
        _ => None,
    }
}

fn print(b: &mut Builder, args: &[Value]) -> Value {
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

/// The arguments are the members of a variable.
fn print_packed(b: &mut Builder, call: &Call) -> Value {
    let (mut args, packed) = (vec![call.args[0]], base_and_offset(b, &b.body, call.args[1]).0);
    match b.body.definition(packed) {
        Some(&Inst { op: Op::Alloca { ty, .. }, .. }) if b.types.as_struct(ty).is_some() => {
            for Member { ty, offset } in b.types.members(ty).collect::<Vec<_>>() {
                let at = b.offset(packed, offset as i64, &[]);
                args.push(stored_at(b, packed, offset).unwrap_or_else(|| b.load(ty, at, b.types.align(ty) as u32)));
            }
        }
        _ if b.as_const(packed) == Some(&Const::Zero) => {}
        _ => return unsupported(b, call.ty, "vprintf's arguments must be in a local variable"),
    }
    print(b, &args)
}

/// What the run of stores just ahead of the builder left at an offset. A string must be seen to be constant.
fn stored_at(b: &Builder, variable: Value, offset: u64) -> Option<Value> {
    let earlier = b.body.blocks[b.block].insts.iter().rev().map(|&id| &b.body[id]).filter(|inst| inst.has_effect());
    let mut stores = earlier.map_while(|inst| match inst.op {
        Op::Store { .. } => {
            Some((base_and_offset(b, &b.body, inst.args[0]), inst.args[1])).filter(|it| it.0.0 == variable)
        }
        _ => None,
    });
    stores.find(|store| store.0.1 == offset as i64).map(|store| store.1)
}

/// OpenCL prints only from the constant space, where other languages do not put their strings.
fn in_constant_space(b: &mut Builder, pointer: Value) -> Option<Value> {
    let (base, offset) = base_and_offset(b, &b.body, pointer);
    let original = Some(&b.globals[b.as_global(base)?]).filter(|it| it.is_constant && it.initializer.is_some())?;
    if original.space == Space::CONSTANT {
        return Some(b.offset(base, offset, &[])).filter(|_| b.types.space(b.ty(pointer)) != Some(Space::CONSTANT));
    }
    let copy = Global { space: Space::CONSTANT, linkage: Linkage::Internal, ..original.clone() };
    let copy = b.globals.push(copy);
    let address = b.address_of(copy);
    Some(b.offset(address, offset, &[]))
}

fn string_constant(module: &mut Module, text: &str) -> Value {
    let bytes: Box<[Value]> = text.bytes().chain([0]).map(|byte| module.int(TypeId::I8, byte.into())).collect();
    let ty = module.types.array(TypeId::I8, bytes.len() as u64);
    let initializer = Some(module.constant(ty, Const::Composite(bytes)));
    let global =
        module.globals.push(Global { initializer, is_constant: true, ..Global::new("format", Space::CONSTANT, ty) });
    module.address_of(global)
}

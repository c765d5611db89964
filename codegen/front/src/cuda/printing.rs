//! `vprintf`, which is what clang makes of `printf` in CUDA.

use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::*;
use spv_infer_targets::native::unsupported;

use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};
use crate::opencl::printing::{or_failure, print};

pub(super) fn resolve(module: &Module, d: &Declaration) -> Option<CallLowering> {
    if d.result != TypeId::I32 || !module.has_flat_pointers || !module.triple.starts_with("nvptx") {
        return None;
    }
    d.fits("i:pp")?;
    lowering(print_packed)
}

/// The arguments are the members of a variable.
fn print_packed(b: &mut Builder, call: &BuiltInCall) -> Value {
    let mut args = vec![call.args[0]];
    let packed = base_and_offset(b, &b.body, call.args[1]).0;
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
    // CUDA's `printf` counts arguments, and not characters.
    let status = print(b, &args);
    let count = b.u32(args.len() as u32 - 1);
    or_failure(b, status, count)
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

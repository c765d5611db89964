//! The instructions on cooperative matrices whose calls do not follow the grammar.

use spirv::Op as Opcode;
use spv_infer_ir::*;
use spv_infer_targets::native::{effect, pure, unsupported};

use crate::call::{CallLowering, Declaration, lowering, require};

/// The type of a cooperative matrix's elements. Any other type has none.
pub(super) fn element(types: &Types, ty: TypeId) -> Option<TypeId> {
    types.as_opaque(ty).filter(|opaque| &*opaque.name == COOPERATIVE_MATRIX)?.types.first().copied()
}

pub(super) fn instruction(module: &Module, d: &Declaration, opcode: Opcode) -> Option<CallLowering> {
    match opcode {
        // One number fills the matrix.
        Opcode::CompositeConstruct => {
            require(d.params == [element(&module.types, d.result)?])?;
            lowering(move |b, call| pure(b, opcode, call.ty, &call.args))
        }
        Opcode::AccessChain | Opcode::UntypedAccessChainKHR => d.fits("p:pi").and(lowering(move |b, call| {
            let Some(matrix) = pointee(b, call.args[0]) else {
                return unsupported(
                    b,
                    call.ty,
                    "OpAccessChain is taken only for a variable that holds a cooperative matrix",
                );
            };
            let base = b.view(call.args[0], matrix);
            effect(b, Opcode::AccessChain, call.ty, &[base, call.args[1]])
        })),
        _ => None,
    }
}

/// The matrix that a pointer leads to, if its variable says, or if the module has only one type of matrix.
fn pointee(b: &Builder, mut pointer: Value) -> Option<TypeId> {
    let is_matrix = |&ty: &TypeId| element(&b.types, ty).is_some();
    while let Some(inst) = b.body.definition(pointer) {
        let held = match &inst.op {
            &Op::Alloca { ty, .. } => Some(ty),
            Op::Offset(offset) => offset.spelled.map(|(_, result)| result),
            Op::Cast(CastOp::Space) => None,
            _ => break,
        };
        if let Some(matrix) = held.and_then(|held| spv_infer_core::first_members(&b.types, held).find(is_matrix)) {
            return Some(matrix);
        } else if !matches!(inst.op, Op::Cast(_)) {
            break;
        }
        pointer = inst.pointer();
    }
    let mut all = b.types.iter().map(|(id, _)| id).filter(is_matrix);
    all.next().filter(|_| all.next().is_none())
}

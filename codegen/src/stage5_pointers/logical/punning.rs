//! Doubts the alignment of an integer that is accessed through a pointer to bytes.
//!
//! x86 lets any access be misaligned, so C that is written for it copies text with `*(uint32_t *)to = *(uint32_t *)from`.
//! The IR then claims an alignment of 4, and an access chain that believed it would round the offset down. Where an
//! offset is known to be aligned, its plan does not need the claim, so only such code pays.

use spv_infer_core::ir::*;
use spv_infer_core::solve::Pointees;

pub fn doubt_alignments(module: &mut Module, pointees: &Pointees) {
    for function in module.definitions() {
        let body = module.body(function);
        let is_to_bytes =
            |pointer: Value| pointer.as_inst().and_then(|id| pointees.of_value((function, id))) == Some(TypeId::I8);
        let mut punned = Vec::new();
        for (id, inst) in body.code() {
            let (Op::Load { align: 2.. } | Op::Store { align: 2.. }) = inst.op else { continue };
            let ty = inst.stored_value().map_or(inst.ty, |value| module.type_of(body, value));
            let base = body.definition(inst.pointer()).filter(|it| matches!(it.op, Op::Offset(_))).map(Inst::pointer);
            if module.types.is_int(module.types.lane(ty)) && [inst.pointer()].into_iter().chain(base).any(is_to_bytes) {
                punned.push(id);
            }
        }
        for id in punned {
            if let Op::Load { align } | Op::Store { align } = &mut module.body_mut(function)[id].op {
                *align = 1;
            }
        }
    }
}

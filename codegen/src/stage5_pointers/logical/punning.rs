//! Doubts the alignment of an integer that is accessed through a pointer that moves in smaller steps.
//!
//! x86 lets any access be misaligned, so C that is written for it copies text with `*(uint32_t *)to = *(uint32_t *)from`.
//! The IR then claims an alignment of 4, and an access chain that believed it would round the offset down.
//!
//! A pointer's *granule* is the largest power of two that divides every step that led to it: 1 after `to++`, however many
//! steps of 4 follow. It is found by forward data flow, through phis, selects, casts and arguments. Where an offset is
//! known to be aligned, its plan does not need the claim, so only such code pays.

use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;
use spv_infer_core::solve::{Pointees, Site, gcd};

/// No access needs more than this from its alignment, so larger granules are not recorded.
const WIDEST: u32 = 8;

pub fn doubt_alignments(module: &mut Module, pointees: &Pointees) {
    let granules = granules(module, pointees);
    for function in module.definitions() {
        let body = module.body(function);
        let mut punned = Vec::new();
        for (id, inst) in body.code() {
            let (Op::Load { align: 2.. } | Op::Store { align: 2.. }) = inst.op else { continue };
            let ty = inst.stored_value().map_or(inst.ty, |value| module.type_of(body, value));
            if module.types.is_int(module.types.lane(ty))
                && let Some(pointer) = inst.pointer().as_inst()
                && let Some(&granule) = granules.get(&(function, pointer))
            {
                punned.push((id, granule));
            }
        }
        for (id, granule) in punned {
            if let Op::Load { align } | Op::Store { align } = &mut module.body_mut(function)[id].op {
                *align = granule.min(*align);
            }
        }
    }
}

fn granules(module: &Module, pointees: &Pointees) -> FxHashMap<Site, u32> {
    let mut flows: FxHashMap<Site, Vec<Site>> = FxHashMap::default();
    let mut pending: Vec<(Site, u32)> = Vec::new();
    for (function, body) in module.bodies() {
        let mut flow = |from: Value, to: Site| {
            if let Some(id) = from.as_inst()
                && module.types.is_pointer(body[id].ty)
            {
                flows.entry((function, id)).or_default().push(to);
            }
        };
        for (id, inst) in body.values() {
            let here = (function, id);
            // A pointer that was loaded from memory has no steps to go by, so its pointee speaks for it.
            if pointees.of_value(here) == Some(TypeId::I8) {
                pending.push((here, 1));
            }
            match &inst.op {
                Op::Offset(offset) => {
                    pending.push((here, granule_of(offset)));
                    flow(inst.pointer(), here);
                }
                Op::Phi(_) | Op::Select | Op::Cast(_) => {
                    for &argument in &inst.args {
                        flow(argument, here);
                    }
                }
                &Op::Call(callee) => {
                    let Some(called) = &module.functions[callee].body else { continue };
                    for (&argument, &param) in inst.call_arguments().iter().zip(&called.params) {
                        flow(argument, (callee, param));
                    }
                }
                _ => {}
            }
        }
    }

    let mut granules = FxHashMap::default();
    while let Some((pointer, granule)) = pending.pop() {
        if granule < granules.get(&pointer).copied().unwrap_or(WIDEST) {
            granules.insert(pointer, granule);
            pending.extend(flows.get(&pointer).into_iter().flatten().map(|&next| (next, granule)));
        }
    }
    granules
}

fn granule_of(offset: &Offset) -> u32 {
    let steps = offset.strides.iter().chain([&offset.constant]);
    steps.fold(WIDEST.into(), |granule, step| gcd(granule, step.unsigned_abs())) as u32
}

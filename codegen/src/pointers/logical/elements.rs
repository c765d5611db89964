//! Tells the host what each buffer argument holds, and which of its bytes the kernel can reach.

use cranelift_entity::EntitySet;
use spv_infer_abi::ArgumentKind;
use spv_infer_core::Pointees;
use spv_infer_core::regions::{Form, ObjectId, Regions};
use spv_infer_core::storage::Solution;
use spv_infer_ir::*;
use spv_infer_targets::Requests;
use spv_infer_targets::requests::only_number;

use super::tags::Tags;

/// SPIR-V's indices are signed.
const MOST_ELEMENTS: u64 = 1 << 31;

pub fn describe(module: &Module, pointees: &Pointees, solution: &Solution, tags: &Tags, requests: &mut Requests) {
    let stepped_back_from = objects_stepped_back_from(module, &solution.regions);
    for (object, storage) in &solution.storage {
        let Some(buffer) = solution.regions.bound_argument(module, object) else { continue };
        let ArgumentKind::StorageBuffer { steps_back, element, most_bytes, .. } = requests.item_of(buffer) else {
            continue;
        };
        *steps_back = stepped_back_from.contains(object) && module.globals[buffer].view.is_none();
        *element = only_number(&module.types, pointees.of_global(buffer)).filter(|_| !pointees.is_fallback(buffer));
        let is_of_bytes = |&ty: &TypeId| matches!(module.types[ty], Type::Array(TypeId::I8, _));
        let has_bytes = solution.aliases[object].iter().chain([&storage.ty]).any(is_of_bytes);
        let most = tags.capacity(object).min(if has_bytes { MOST_ELEMENTS } else { u64::MAX });
        *most_bytes = (most < ArgumentKind::MOST_BUFFER_BYTES).then_some(most);
    }
}

/// The objects of the pointers that the code moves towards lower addresses, as in `p[-1]`, `p[i - n]` and `--p`.
fn objects_stepped_back_from(module: &Module, regions: &Regions) -> EntitySet<ObjectId> {
    let mut objects = EntitySet::new();
    for (function, body) in module.bodies() {
        for (id, _) in body.code().filter(|(_, inst)| matches!(inst.op, Op::Offset(_))) {
            let site = (function, id);
            let Some(form) = regions.of_inst(site) else { continue };
            let mut steps = regions.long_offsets.get(&site).into_iter().chain([form]);
            if steps.any(|step| subtracts(module, body, step)) {
                objects.extend(regions.region(form).objects());
            }
        }
    }
    objects
}

fn subtracts(module: &Module, body: &Body, form: &Form) -> bool {
    match form.range() {
        Some(range) => range.low < 0,
        None => form.constant < 0 || form.terms.iter().any(|it| it.stride < 0 || is_difference(module, body, it.index)),
    }
}

fn is_difference(module: &Module, body: &Body, index: Value) -> bool {
    let Some(inst) = body.definition(index) else { return false };
    match inst.op {
        Op::Cast(CastOp::SExt) => is_difference(module, body, inst.args[0]),
        Op::Binary(BinOp::Sub) => true,
        Op::Binary(BinOp::Add | BinOp::Mul | BinOp::Xor) => module.as_signed(inst.args[1]).is_some_and(|it| it < 0),
        _ => false,
    }
}

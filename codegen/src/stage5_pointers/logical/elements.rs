//! Tells the host what each buffer argument holds, and how much of it the kernel can reach.

use spv_infer_core::ir::*;
use spv_infer_core::solve::Pointees;
use spv_infer_core::solve::storage::Solution;

use super::tags::Tags;
use crate::reflection::{ArgumentKind, Number};
use crate::stage3_vulkan::Abi;

/// SPIR-V's indices are signed.
const MOST_ELEMENTS: u64 = 1 << 31;

pub fn describe(module: &Module, pointees: &Pointees, solution: &Solution, tags: &Tags, abi: &mut Abi) {
    for (object, storage) in &solution.storage {
        let Some(buffer) = solution.regions.bound_argument(module, object) else { continue };
        let ArgumentKind::StorageBuffer { element, most_bytes, .. } = abi.item_of(buffer) else { continue };
        *element = only_number(&module.types, pointees.of_global(buffer));
        let is_of_bytes = |&ty: &TypeId| matches!(module.types[ty], Type::Array(TypeId::I8, _));
        let has_bytes = solution.aliases[object].iter().chain([&storage.ty]).any(is_of_bytes);
        let most = tags.capacity(object).min(if has_bytes { MOST_ELEMENTS } else { u64::MAX });
        *most_bytes = (most < ArgumentKind::MOST_BUFFER_BYTES).then_some(most);
    }
}

fn only_number(types: &Types, ty: TypeId) -> Option<Number> {
    match types[ty] {
        Type::Int(bits) => Some(Number::new(false, bits)),
        Type::Float(bits) => Some(Number::new(true, bits)),
        Type::Vector(element, _) | Type::Array(element, _) => only_number(types, element),
        _ => None,
    }
}

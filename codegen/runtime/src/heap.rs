//! Defines what the allocator in `codegen/runtime/c/heap.c` leaves open, because a flag gives its size.

use spv_infer_ir::*;

/// The names of all the allocator's variables start with this one.
pub const ARENA: &str = "__spv_heap";
/// Each has a bit for each granule.
const BITMAPS: [&str; 2] = ["__spv_heap_taken", "__spv_heap_ends"];
const GRANULE_COUNT: &str = "__spv_heap_granules";
const GRANULE_BYTES: u32 = 16;

pub(super) fn define(module: &mut Module, bytes: u32) {
    let granules = bytes.div_ceil(GRANULE_BYTES);
    for id in module.globals.keys() {
        let words = match &*module.globals[id].name {
            ARENA => granules * (GRANULE_BYTES / 4),
            name if BITMAPS.contains(&name) => granules.div_ceil(32),
            _ => continue,
        };
        let ty = module.types.array(TypeId::I32, words.into());
        module.globals[id].ty = ty;
        module.globals[id].linkage = Linkage::Internal;
        module.globals[id].initializer = Some(module.zero(ty));
    }
    let is_open = |function: &Function| function.body.is_none() && &*function.name == GRANULE_COUNT;
    let Some((count, _)) = module.live_functions().find(|(_, function)| is_open(function)) else { return };
    module.functions[count].linkage = Linkage::Internal;
    let mut b = Builder::new(module, count);
    let granules = b.u32(granules);
    b.ret(Some(granules));
}

//! Leaves the heap out of a program that never allocates.

use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

/// These are in `codegen/runtime/c/heap.c`.
const ALLOCATE: &str = "__spv_allocate";
const RELEASE: &str = "__spv_release";

/// Every class with a virtual destructor names `operator delete`, whether or not anything was made by `new`. Such a
/// program must not cost its host a buffer.
pub fn drop_if_unused(module: &mut Imported, _: &mut Context) -> Result<()> {
    let find =
        |module: &Module, name: &str| module.bodies().map(|it| it.0).find(|&id| *module.functions[id].name == *name);
    if find(module, RELEASE).is_none() {
        return Ok(());
    }
    module.remove_unreachable();
    if let (None, Some(release)) = (find(module, ALLOCATE), find(module, RELEASE)) {
        module.functions[release].body = None;
        Builder::new(module, release).ret(None);
        module.remove_unreachable();
    }
    Ok(())
}

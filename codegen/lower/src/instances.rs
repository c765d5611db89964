//! The passes around the solve that copy helpers, and that tell the copies apart.

use cranelift_entity::SecondaryMap;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Legal, Typed};

/// Copies each helper for the objects, or the address spaces, that its arguments point into.
pub fn specialise(module: &mut Legal, context: &mut Context) -> Result<()> {
    spv_infer_core::specialise(module, context.config.profile.pointers.addressing)
}

/// Writes each flat pointer's address space into its type.
pub fn assign_spaces(module: &mut Legal, _: &mut Context) -> Result<()> {
    spv_infer_core::assign_spaces(module)
}

/// Gives the copies of one helper distinct names.
pub fn number(module: &mut Typed, _: &mut Context) -> Result<()> {
    let mut counts = SecondaryMap::<FuncId, u32>::new();
    for id in module.definitions() {
        let count = &mut counts[module.original(id)];
        if *count > 0 {
            module.functions[id].name = format!("{}.{count}", module.functions[id].name).into();
        }
        *count += 1;
    }
    Ok(())
}

//! Refuses a program that depends on a global constructor, since nothing runs one on a device.

use cranelift_entity::EntitySet;

use super::Importer;
use crate::ir::{GlobalId, Module};
use crate::llvm::Val;
use crate::{Diagnostic, Result, symbol};

pub(super) fn check(importer: &mut Importer, module: &mut Module) -> Result<()> {
    let list = importer.unit.globals().find(|global| global.name() == b"llvm.global_ctors");
    let Some(list) = list.and_then(Val::initializer) else { return Ok(()) };
    // So far, only what the entry points reach has been imported.
    let mut used = EntitySet::<GlobalId>::new();
    used.extend(module.live_globals().map(|(id, _)| id));
    let list = importer.constant(module, list)?;
    importer.finish(module)?;
    for global in module.globals_reached_from(list) {
        if used.contains(global) && !module.globals[global].is_constant {
            let name = symbol(&module.globals[global].name);
            let refusal = Diagnostic::new(format!("{name} needs a global constructor, which a device does not run"));
            return Err(refusal.help("give it a constant initialiser"));
        }
    }
    Ok(())
}

//! Refuses a variable that only the host can fill, if this host has no way to. Every read of it would give zero.

use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

pub fn refuse_unfilled(module: &mut Imported, _: &mut Context) -> Result<()> {
    // A library's variables are exported, so the host's own runtime may fill them.
    if !module.is_whole_program || !module.globals.values().any(|global| global.awaits_host) {
        return Ok(());
    }
    let reached = module.globals_reached_from(module.entries(), []);
    let Some(id) = reached.into_iter().find(|&id| module.globals[id].awaits_host) else { return Ok(()) };
    let name = symbol(&module.globals[id].name);
    let refusal = Diagnostic::new(format!("{name} is left for the host to fill, and this host cannot set variables"));
    let advice = "add --abi variables, give it an initialiser, or pass its contents as an argument";
    Err(refusal.help(advice).lifted_by(Remedy::BindVariables))
}

//! Turns what a device cannot do into a panic, with a warning, where there is reason to think that it is never done.
//!
//! One reason is that the user says so. The other is that a function needs a feature of x86 that the program asks
//! `cpuid` about. That reports none, and a processor without the feature would trap at the instruction too.

use rustc_hash::FxHashMap;
use spv_infer_front::cuda::objects::is_placeholder;
use spv_infer_import::MISSING_FEATURE;
use spv_infer_ir::*;
use spv_infer_targets::native::is_intrinsic;
use spv_infer_targets::{Context, Imported};

use super::messages::UNWINDING;
use super::traps::{declare_trap, panic};
use crate::stack::allocas::is_on_stack;
use crate::stack::variadics::is_on_list;

pub fn turn_into_panics(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let user_asks = config.panics_on_unsupported;
    let mut functions = module.definitions();
    functions.retain(|&id| user_asks || module.functions[id].metadata(MISSING_FEATURE).is_some());
    if functions.is_empty() {
        return Ok(());
    }
    let mut traps = FxHashMap::default();
    for function in functions {
        let has_missing_feature = module.functions[function].metadata(MISSING_FEATURE).is_some();
        Builder::new(module, function).rewrite(|b, id| {
            let Some(cause) = cause(b, &b.body[id], user_asks) else { return Ok(Rewrite::Keep) };
            if !traps.contains_key(&cause) {
                let mut warning = Diagnostic::new(format!("{cause}, so it is a panic")).at(b, function, &b.body, id);
                if has_missing_feature {
                    warning = warning.note("the function needs a feature of the processor, and `cpuid` reports none");
                }
                b.warnings.push(warning);
            }
            let trap = *traps.entry(cause).or_insert_with_key(|cause| declare_trap(b, cause));
            panic(b, trap);
            Ok(Rewrite::Replace(b.module.undef(b.body[id].ty)))
        })?;
    }
    Ok(())
}

fn cause(module: &Module, inst: &Inst, user_asks: bool) -> Option<String> {
    let callee = match inst.op {
        Op::Unsupported(ref why) => return Some(why.to_string()),
        Op::Call(callee) if module.functions[callee].body.is_none() => callee,
        _ => return None,
    };
    let function = &module.functions[callee];
    let name = &*function.name;
    // Any other function that never returns is a panic already.
    let is_panic = function.no_return && !UNWINDING.contains(&name);
    let is_lowered_later = is_placeholder(module, inst) || is_on_stack(function) || is_on_list(function);
    if is_panic || is_lowered_later || name.contains("__spirv_") {
        None
    } else if is_intrinsic(function) {
        Some(format!("the intrinsic @{name} is not supported"))
    } else {
        user_asks.then(|| format!("{} is not defined", symbol(name)))
    }
}

//! Refuses what is still in the module, once dead code is gone, and cannot exist on the target.

use spv_infer_core::ir::*;
use spv_infer_core::{Diagnostic, ErrorKind, Result, symbol};

use crate::target::{Config, Dialect};

pub fn check(module: &Module, calls: &CallGraph, config: &Config) -> Result<()> {
    let entries = module.entries();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code() {
            if let Some(refusal) = refusal(module, inst, config) {
                return Err(refusal.at(module, function, body, id).reached(module, function));
            }
        }
    }
    let Some(mut chain) = calls.chain(&entries, |function| calls.is_recursive(function)) else { return Ok(()) };
    let looped = chain[chain.len() - 1];
    chain.extend(calls.chain(&calls.callees[looped], |function| function == looped).unwrap_or_default());
    let refusal = Diagnostic::new(format!(
        "{} is recursive, and a device has no call stack",
        symbol(&module.functions[looped].name)
    ));
    Err(refusal
        .call_chain(module, &chain)
        .help("rewrite the recursion as a loop, with a stack of fixed size if it needs one"))
}

fn refusal(module: &Module, inst: &Inst, config: &Config) -> Option<Diagnostic> {
    match &inst.op {
        Op::Unsupported(why) => Some(Diagnostic::new(&**why)),
        Op::CallIndirect => Some(
            Diagnostic::new(
                "this call goes through a pointer from outside the module, and SPIR-V has no function pointers",
            )
            .help("pass a number, and choose the function by it"),
        ),
        Op::Alloca { .. } if !inst.args.is_empty() => {
            Some(Diagnostic::new("an alloca must have a constant size").help("allocate the most that it can need"))
        }
        Op::Binding if config.profile.dialect() == Dialect::Kernel => {
            Some(Diagnostic::new(format!("an array of resources does not exist on {}", config.target)))
        }
        Op::Call(callee) if !config.profile.environment.can_link && module.functions[*callee].body.is_none() => {
            let message = format!("{} is not defined, and Vulkan cannot link", symbol(&module.functions[*callee].name));
            Some(Diagnostic::of(ErrorKind::Undefined, message).help("pass the file that defines it as one more input"))
        }
        _ => None,
    }
}

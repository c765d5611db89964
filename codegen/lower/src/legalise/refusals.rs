//! Refuses what is still in the module, once dead code is gone, and cannot exist on the target.
//!
//! One run names every blocker. Those with the same message have one cause, so only the first of them is shown.

use rustc_hash::FxHashMap;
use spv_infer_import::mangle;
use spv_infer_ir::*;
use spv_infer_targets::native::{CALLS_ADDRESS, instruction_named, is_intrinsic, owner_of};
use spv_infer_targets::{Config, Context, Imported};

use crate::function_pointers::EXTENSION;

/// Each blocker that is shown costs a search of the call graph. The rest are only counted.
const MOST_SHOWN: usize = 100;

/// One cause of refusal.
struct Blocker {
    refusal: Diagnostic,
    function: FuncId,
    /// Recursion has no one instruction.
    inst: Option<InstId>,
    count: usize,
}

/// Gives the warnings, if nothing is refused.
pub fn check(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    let calls = &module.call_graph();
    let entries = module.entries();
    let mut blockers = Vec::<Blocker>::new();
    let mut by_message = FxHashMap::default();
    for (function, body) in module.bodies() {
        for (id, inst) in body.code() {
            let Some(refusal) = refusal(module, inst, config) else { continue };
            let position = *by_message.entry(refusal.to_string()).or_insert(blockers.len());
            if position == blockers.len() {
                blockers.push(Blocker { refusal, function, inst: Some(id), count: 0 });
            }
            blockers[position].count += 1;
        }
    }
    for function in cycles_reached(calls, &entries) {
        let name = symbol(&module.functions[function].name);
        let message = format!(
            "{name} is recursive, and reaches a warp or subgroup operation that depends on which lanes are active"
        );
        let advice = "move that out of the recursion, or rewrite the recursion as a loop";
        blockers.push(Blocker { refusal: Diagnostic::new(message).help(advice), function, inst: None, count: 1 });
    }
    let hidden = blockers.len().saturating_sub(MOST_SHOWN);
    let shown = blockers.into_iter().take(MOST_SHOWN).map(|blocker| locate(module, calls, &entries, blocker));
    match shown.reduce(Diagnostic::and) {
        None => {
            let warnings = imports(module, calls);
            module.warnings.extend(warnings);
            Ok(())
        }
        Some(all) if hidden == 0 => Err(all),
        Some(all) => Err(all.and(Diagnostic::new(format!("there are {hidden} more causes")))),
    }
}

fn locate(module: &Module, calls: &CallGraph, entries: &[FuncId], blocker: Blocker) -> Diagnostic {
    let Blocker { mut refusal, function, inst, count } = blocker;
    let mut chain = calls.chain(entries, |reached| reached == function).unwrap_or_default();
    match inst {
        Some(inst) => refusal = refusal.at(module, function, module.body(function), inst),
        None => chain.extend(calls.chain(&calls.callees[function], |reached| reached == function).unwrap_or_default()),
    }
    if chain.len() > 1 {
        refusal = refusal.call_chain(module, &chain);
    }
    if count > 1 { refusal.note(format!("it occurs {count} times")) } else { refusal }
}

/// For each cycle of calls that an entry point reaches, the function by which it is first entered.
fn cycles_reached(calls: &CallGraph, entries: &[FuncId]) -> Vec<FuncId> {
    let mut heads = calls.reached_from(entries);
    let mut components = rustc_hash::FxHashSet::default();
    heads.retain(|&function| calls.is_recursive(function) && components.insert(calls.components.number(function)));
    heads
}

/// What follows `__spirv_` in the name of an undefined function, without the suffix that gives its types.
fn instruction_name(function: &Function) -> Option<&str> {
    let name = function.body.is_none().then_some(&*function.name)?;
    let name = mangle::signature(name).map_or(name, |signature| signature.name);
    name.strip_prefix("__spirv_").or(name.strip_prefix("__builtin_spirv_"))?.split("_R").next()
}

/// A program that was written for a host expects its libraries to be there, and an OpenCL driver has none of them. Nor
/// need it have a function that is named like an instruction.
fn imports(module: &Module, calls: &CallGraph) -> Vec<Diagnostic> {
    let is_for_host = module.has_flat_pointers && !module.entries().is_empty();
    let is_unexpected = |&callee: &FuncId| {
        let function = &module.functions[callee];
        let is_import = function.body.is_none() && function.metadata(CALLS_ADDRESS).is_none();
        is_import && (is_for_host || instruction_name(function).is_some())
    };
    let called = calls.called();
    let undefined = called.iter().filter(is_unexpected);
    let warning = |id: FuncId| {
        let message = format!("{} is not defined, so the module imports it", symbol(&module.functions[id].name));
        Diagnostic::of(ErrorKind::Undefined, message).help(advice_for_undefined(&module.functions[id].name))
    };
    undefined.map(warning).collect()
}

const PANIC_ADVICE: &str = "if this never runs, --panic-on-unsupported turns it into a panic";

fn advice_for_undefined(name: &str) -> &'static str {
    if ["_ZNSt7__cxx1112basic_stringIc", "_ZNKSt7__cxx1112basic_stringIc"].iter().any(|start| name.starts_with(start)) {
        return "compile with -std=c++23, before which libstdc++ may keep the code of `std::string` in its binary";
    }
    "pass the file that defines it as one more input, or if it is a C99 `inline` function compile with -fgnu89-inline"
}

fn refusal(module: &Module, inst: &Inst, config: &Config) -> Option<Diagnostic> {
    match &inst.op {
        Op::Unsupported(why) => Some(Diagnostic::new(&**why).note(PANIC_ADVICE)),
        Op::CallIndirect => {
            let refusal = Diagnostic::new("this call goes through a pointer from outside the module");
            let advice = "pass a number, and choose the function by it";
            Some(match config.profile.environment.can_link {
                true => {
                    refusal.help(format!("{advice}, or {}", config.profile.environment.extensions.advice(EXTENSION)))
                }
                false => refusal.help(advice),
            })
        }
        Op::Binding if !config.profile.environment.has_bindings => {
            Some(Diagnostic::new(format!("an array of resources does not exist on {}", config.target)))
        }
        Op::Call(callee) if is_intrinsic(&module.functions[*callee]) => {
            let message = format!("the intrinsic @{} is not supported", module.functions[*callee].name);
            Some(Diagnostic::new(message).note(PANIC_ADVICE))
        }
        Op::Call(callee)
            if let Some(name) = instruction_name(&module.functions[*callee]).filter(|it| owner_of(it).is_some()) =>
        {
            let what = if instruction_named(name).is_some() { "with these types" } else { "by SPIR-V's grammar" };
            Some(Diagnostic::new(format!("the instruction Op{name} is not known {what}")))
        }
        Op::Call(callee) if !config.profile.environment.can_link && module.functions[*callee].body.is_none() => {
            let name = &module.functions[*callee].name;
            let message = format!("{} is not defined, and Vulkan cannot link", symbol(name));
            Some(Diagnostic::of(ErrorKind::Undefined, message).note(PANIC_ADVICE).help(advice_for_undefined(name)))
        }
        _ => None,
    }
}

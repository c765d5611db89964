//! Finds the entry points, and makes kernels of those that are ordinary functions.
//!
//! A kernel's buffers must be in the global space, so a flat pointer parameter moves there, and is cast back:
//!
//! ```text
//! define void @blur(ptr %image)        becomes        define void @blur(ptr addrspace(1) %image)
//!                                                       %flat = addrspacecast %image to the generic space
//! ```

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::llvm::{LlvmModule, Val};
use crate::symbols::{is_entry, linkage, named_entry};
use crate::text;

/// How many functions a refusal lists, when the one that was asked for is not among them.
const MOST_SUGGESTIONS: usize = 12;

pub(super) fn find_entries<'c>(unit: LlvmModule<'c>, names: &[String]) -> Result<Vec<Val<'c>>> {
    names.iter().map(|name| find_entry(unit, name)).collect()
}

fn find_entry<'c>(unit: LlvmModule<'c>, name: &str) -> Result<Val<'c>> {
    if let Some(function) = unit.function(name)
        && !function.is_declaration()
    {
        return Ok(function);
    }
    if let Some(function) =
        unit.functions().find(|it| is_entry(*it) && named_entry(it.name()).is_some_and(|it| it.1 == name))
    {
        return Ok(function);
    }
    let matches: Vec<Val> =
        unit.functions().filter(|&it| !it.is_declaration() && has_source_name(&text(it.name()), name)).collect();
    if let [only] = matches[..] {
        return Ok(only);
    }
    if !matches.is_empty() {
        let names: Vec<String> = matches.iter().take(MOST_SUGGESTIONS).map(|it| symbol(&text(it.name()))).collect();
        let refusal = Diagnostic::of(ErrorKind::InvalidOption, format!("several functions are called `{name}`"));
        return Err(refusal
            .note(format!("they include: {}", names.join(", ")))
            .help("give the whole or the mangled name"));
    }
    let exported = unit.functions().filter(|&it| !it.is_declaration() && linkage(it) == Linkage::External);
    let names: Vec<String> = exported.take(MOST_SUGGESTIONS).map(|it| sigiled('@', &text(it.name()))).collect();
    let message = format!("the entry point {} is not defined", sigiled('@', name));
    Err(Diagnostic::of(ErrorKind::InvalidOption, message)
        .note(format!("the exported functions include: {}", names.join(", "))))
}

/// Makes `named` the only entry points, under `names`. With none, the module's own stay, with kernels' signatures.
pub(super) fn choose_entries(module: &mut Module, names: &[String], named: &[FuncId]) -> Result<()> {
    if named.is_empty() && !module.has_flat_pointers {
        return Ok(());
    }
    let mut wanted: Vec<(FuncId, Box<str>)> = if named.is_empty() {
        module.entries().into_iter().map(|id| (id, module.functions[id].name.clone())).collect()
    } else {
        named.iter().zip(names).map(|(&id, name)| (id, name.as_str().into())).collect()
    };
    wanted.sort();
    wanted.dedup();
    let mut used = module.call_graph().called();
    used.extend(module.addressed_functions());
    // Through aliases, one function may become two kernels, and then one of them calls it.
    for [(first, _), (second, _)] in wanted.array_windows() {
        if first == second {
            used.insert(*first);
        }
    }
    let mut kernels = EntitySet::new();
    for (id, name) in wanted {
        kernels.insert(make_kernel(module, id, &name, used.contains(id))?);
    }
    for (id, function) in module.functions.iter_mut() {
        if !kernels.contains(id) {
            function.entry = None;
        }
    }
    Ok(())
}

/// Makes `function` a kernel called `name`, unless it is that entry point already. Returns the kernel, which is a new
/// function if the old one must keep its name or its signature.
fn make_kernel(module: &mut Module, function: FuncId, name: &str, is_used: bool) -> Result<FuncId> {
    let source = &module.functions[function];
    let new_spaces: Vec<Option<Space>> = source.params.iter().map(|param| kernel_space(module, param)).collect();
    let is_renamed = *source.name != *name;
    let is_retyped = new_spaces.iter().any(Option::is_some);
    let is_shader = source.entry.as_ref().is_some_and(|entry| entry.stage != Stage::Kernel);
    if is_shader && !source.params.is_empty() {
        let refusal = Diagnostic::new("a shader cannot have parameters").in_function(module, function);
        return Err(refusal.help("read its inputs and its resources in its body"));
    }
    if let Some(entry) = &source.entry
        && (entry.stage != Stage::Kernel || !is_renamed && !is_retyped)
    {
        return Ok(function);
    }
    if source.result != TypeId::VOID {
        let refusal = Diagnostic::new("a kernel cannot return a value").in_function(module, function);
        return Err(refusal.help("write the result through a pointer parameter"));
    }
    let kernel = if is_renamed {
        module.add_wrapper(function, name)
    } else if is_used && is_retyped {
        module.wrap(function)
    } else {
        function
    };
    module.functions[kernel].entry = Some(Entry { stage: Stage::Kernel, modes: Vec::new() });
    module.functions[kernel].linkage = Linkage::External;

    let mut b = Builder::new(module, kernel);
    let first_cast = b.body.insts.next_key();
    let mut replacements = FxHashMap::default();
    for (position, space) in new_spaces.into_iter().enumerate() {
        let Some(space) = space else { continue };
        let param = b.body.params[position];
        let new_type = b.types.ptr(space);
        b.functions[kernel].params[position].ty = new_type;
        let old_type = std::mem::replace(&mut b.body[param].ty, new_type);
        replacements.insert(param.into(), b.at_entry(|b| b.cast(CastOp::Space, param.into(), old_type)));
    }
    b.replace_uses(&replacements, first_cast);
    Ok(kernel)
}

/// The space that a kernel's parameter must move to, if any.
fn kernel_space(module: &Module, param: &Param) -> Option<Space> {
    let space = module.types.space(param.ty)?;
    let wanted = if param.by_value.is_some() { Space::FUNCTION } else { Space::GLOBAL };
    (space != wanted && (space == Space::GENERIC || param.by_value.is_some())).then_some(wanted)
}

//! Recovers what opaque pointers have lost: the pointees that names suggest, and which pointers are really handles.

mod handle_names;
mod handles;

use rustc_hash::FxHashMap;

use crate::Result;
use crate::import::FUNCTION_METADATA;
use crate::ir::*;
use crate::mangle::{self, Base, SourceType};
use handle_names::{Handle, Slot};

pub(crate) fn recover(module: &mut Module) -> Result<()> {
    attach_listed_metadata(module);
    let named = |(id, ty): (TypeId, &Type)| match ty {
        Type::Struct(fields) => Some((fields.name.as_deref()?.split_once('.')?.1.into(), id)),
        _ => None,
    };
    let structs: FxHashMap<Box<str>, TypeId> = module.types.iter().filter_map(named).collect();
    let mut evidence = Vec::new();
    let Module { functions, types, .. } = module;
    for (id, function) in functions.iter_mut() {
        let signature = mangle::signature(&function.name);
        let name = signature.as_ref().map_or(&*function.name, |signature| signature.name);
        let sources = source_types(function, signature.as_ref());
        let (mut hints, mut found) = (Vec::new(), handle_names::of_built_in(types, function, name));
        for (index, source) in sources.into_iter().enumerate().filter_map(|(index, it)| Some((index, it?))) {
            let handle = handle_names::of_param(types, function, name, index, source);
            found.extend(handle);
            let hint = match (handle, source.base) {
                (Some((Slot::Pointee(_), handle)), _) => Some(handle.ty),
                _ if handle.is_some() || source.pointers != 1 => None,
                (_, Base::Named(name)) => structs.get(name).copied().filter(|&ty| types.size(ty) > 0),
                _ => source.number(types),
            };
            hints.push((index, hint));
        }
        for (index, hint) in hints {
            let param = &mut function.params[index];
            param.hint = hint.filter(|_| types.is_pointer(param.ty));
        }
        let is_lost = |&(slot, _): &(Slot, Handle)| match slot {
            Slot::Param(index) => function.params.get(index).is_some_and(|param| handles::may_hide(types, param.ty)),
            Slot::Result => types.is_pointer(function.result),
            Slot::Pointee(_) => true,
        };
        evidence.extend(found.into_iter().filter(is_lost).map(|(slot, handle)| (id, slot, handle)));
    }
    if evidence.iter().any(|(_, slot, _)| !matches!(slot, Slot::Pointee(_))) {
        handles::retype(module, &evidence)?;
    }
    Ok(())
}

/// SPIR 1.2 lists kernels and their metadata in `!opencl.kernels`.
fn attach_listed_metadata(module: &mut Module) {
    let Some(list) = module.metadata("opencl.kernels").cloned() else { return };
    for (kernel, nodes) in list.items().iter().filter_map(|node| node.items().split_first()) {
        let Some(&Const::Function(id)) = kernel.as_value().and_then(|value| module.as_const(value)) else { continue };
        let function = &mut module.functions[id];
        if function.body.is_some() && function.result == TypeId::VOID {
            function.entry.get_or_insert(Entry { stage: Stage::Kernel, modes: Vec::new() });
        }
        for (name, operands) in nodes.iter().filter_map(|node| node.items().split_first()) {
            let known = FUNCTION_METADATA.iter().copied().find(|&known| name.as_text() == Some(known));
            function.metadata.extend(known.map(|name| (name, Metadata::Node(operands.to_vec()))));
        }
    }
}

/// The source type of each parameter, where a name or metadata gives it.
fn source_types<'a>(function: &'a Function, signature: Option<&mangle::Signature<'a>>) -> Vec<Option<SourceType<'a>>> {
    if let Some(names) = function.metadata("kernel_arg_base_type").or(function.metadata("kernel_arg_type")) {
        let names = names.items().iter().take(function.params.len());
        return names.map(|name| name.as_text().map(mangle::type_name)).collect();
    }
    let Some(signature) = signature else { return Vec::new() };
    let hidden = usize::from(function.params.first().is_some_and(|param| param.is_result));
    // An ABI may split or drop a parameter, and then positions mean nothing.
    let count = hidden + signature.params.len();
    if count > function.params.len() || signature.complete && count < function.params.len() {
        return Vec::new();
    }
    std::iter::repeat_n(None, hidden).chain(signature.params.iter().copied().map(Some)).collect()
}

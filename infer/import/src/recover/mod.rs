//! Recovers what opaque pointers have lost: the pointees that names suggest, and which pointers are really handles.
//!
//! A *handle* is an image, a sampler, an event, a pipe or a queue. Old versions of LLVM had no types for those, and
//! passed each as a pointer to an opaque struct, which today reads as a bare `ptr`:
//!
//! ```text
//! declare <4 x float> @_Z11read_imagef14ocl_image2d_roDv2_i(ptr addrspace(1), <2 x i32>)
//! ```
//!
//! `handle_names` reads from such a name that the first parameter is an image, `classes` finds every value that flows
//! there, and `retype` gives them all the image's type.

mod classes;
mod handle_names;
mod retype;

use classes::{Claims, HandleTypes, may_hide_handle};
use handle_names::{Claim, SignaturePart};
use rustc_hash::FxHashMap;
use spv_infer_ir::*;

use crate::mangle::{BaseType, SourceType};
use crate::{FUNCTION_METADATA, mangle};

pub(crate) fn recover(module: &mut Module) -> Result<()> {
    attach_listed_metadata(module);
    let structs = structs_by_source_name(&module.types);
    let mut claims = Claims::default();
    for (id, function) in module.functions.iter_mut() {
        let mut found = read_signature(&mut module.types, &structs, function);
        found.retain(|claim| is_lost(&module.types, function, claim.slot));
        if !found.is_empty() {
            claims.insert(id, found);
        }
    }
    // A pointer to a handle is a pointer in a module of any age, so it alone does not show that this one is old.
    if claims.values().flatten().any(|claim| !matches!(claim.slot, SignaturePart::Pointee(_))) {
        let answers = HandleTypes::infer(module, &claims);
        retype::apply(module, &claims, &answers)?;
    }
    Ok(())
}

/// clang calls the source's `Node` `struct.Node`, `class.Node` or `union.Node`.
fn structs_by_source_name(types: &Types) -> FxHashMap<Box<str>, TypeId> {
    let mut structs = FxHashMap::default();
    for (id, ty) in types.iter() {
        if let Type::Struct(fields) = ty
            && let Some((_, name)) = fields.name.as_deref().and_then(|name| name.split_once('.'))
        {
            structs.insert(name.into(), id);
        }
    }
    structs
}

/// Gives each pointer parameter the hint that its source type makes, and returns the handles in the signature.
fn read_signature(types: &mut Types, structs: &FxHashMap<Box<str>, TypeId>, function: &mut Function) -> Vec<Claim> {
    let signature = mangle::signature(&function.name);
    let name = signature.as_ref().map_or(&*function.name, |signature| signature.name);
    let mut claims = handle_names::of_built_in(types, function, name);
    let mut hints = Vec::new();
    for (index, source) in source_types(function, signature.as_ref()).into_iter().enumerate() {
        let Some(source) = source else { continue };
        let claim = handle_names::of_param(types, function, name, index, source);
        let hint = match (claim, source.base) {
            (Some(Claim { slot: SignaturePart::Pointee(_), handle }), _) => Some(handle.ty),
            _ if claim.is_some() || source.pointers != 1 => None,
            (_, BaseType::Named(name)) => structs.get(name).copied().filter(|&ty| types.size(ty) > 0),
            _ => source.number(types),
        };
        claims.extend(claim);
        hints.push((index, hint));
    }
    for (index, hint) in hints {
        let param = &mut function.params[index];
        if types.is_pointer(param.ty) {
            param.hint = hint;
        }
    }
    claims
}

/// Whether a slot that should hold a handle does not have a handle's type already.
fn is_lost(types: &Types, function: &Function, slot: SignaturePart) -> bool {
    match slot {
        SignaturePart::Param(index) => function.params.get(index).is_some_and(|param| may_hide_handle(types, param.ty)),
        SignaturePart::Result => types.is_pointer(function.result),
        SignaturePart::Pointee(_) => true,
    }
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
            if let Some(&name) = FUNCTION_METADATA.iter().find(|&&known| name.as_text() == Some(known)) {
                function.metadata.push((name, Metadata::Node(operands.to_vec())));
            }
        }
    }
}

/// The source type of each parameter, where a name or metadata gives it.
fn source_types<'a>(
    function: &'a Function,
    signature: Option<&mangle::MangledSignature<'a>>,
) -> Vec<Option<SourceType<'a>>> {
    if let Some(names) = function.metadata("kernel_arg_base_type").or(function.metadata("kernel_arg_type")) {
        let names = names.items().iter().take(function.params.len());
        return names.map(|name| name.as_text().map(mangle::type_name)).collect();
    }
    let Some(signature) = signature else { return Vec::new() };
    // The pointer to a result that is returned in memory is not in the source's signature.
    let hidden = usize::from(function.params.first().is_some_and(|param| param.is_result));
    // An ABI may split or drop a parameter, and then positions mean nothing.
    let count = hidden + signature.params.len();
    if count > function.params.len() || signature.complete && count < function.params.len() {
        return Vec::new();
    }
    std::iter::repeat_n(None, hidden).chain(signature.params.iter().copied().map(Some)).collect()
}

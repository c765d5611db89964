//! Reads the classes in a C++ function's mangled name, as the demangler spells them.
//!
//! ```text
//! Ledger::drop(Account const*)         `this` points to a `Ledger`, and the next parameter to an `Account`
//! ```

use spv_infer_ir::*;

use super::types::{TypeTable, struct_mut};

/// The arithmetic types that have no `SourceType`, and so might be taken for classes.
const OTHER_BUILT_INS: [&str; 9] =
    ["void", "char", "wchar_t", "char8_t", "char16_t", "char32_t", "__int128", "double", "std::nullptr_t"];

pub(super) fn read(types: &mut TypeTable, module: &mut Module, id: FuncId) {
    let function = &module.functions[id];
    let has_pointers = function.params.iter().any(|param| module.types.is_pointer(param.ty));
    // A thunk's `this` points into the middle of its class.
    let is_cxx =
        function.name.starts_with("_Z") && !function.name.starts_with("_ZT") && !is_rust_symbol(&function.name);
    let Some(readable) = Some(&function.name).filter(|_| has_pointers && is_cxx).and_then(|name| demangled(name))
    else {
        return;
    };
    let Some((class, sources)) = split_signature(&readable) else { return };
    let first = usize::from(function.params[0].is_result);
    let count = function.params.len() - first;
    let is_reference = function.params.get(first).is_some_and(|param| param.dereferenceable != 0);
    let takes_reference_first = sources.first().is_some_and(|source| source.ends_with('&'));
    let has_this = class.is_some() && is_reference && (!takes_reference_first || count == sources.len() + 1);
    let this = class.filter(|_| has_this).map(|class| format!("{class}&"));
    let mut sources: Vec<&str> = this.as_deref().into_iter().chain(sources).collect();
    // An ABI may split a parameter, and an optimiser may drop one. Then positions mean nothing.
    let is_pointer = |source: &&str| pointee_of(source).is_some();
    let fits = |(source, param): (&&str, &Param)| !is_pointer(source) || module.types.is_pointer(param.ty);
    if sources.len() != count || !sources.iter().zip(&function.params[first..]).all(fits) {
        let is_intact = function.linkage == Linkage::External || function.body.is_none() && count > sources.len();
        sources.truncate(usize::from(has_this && is_intact));
    }
    for (position, source) in (first..).zip(sources) {
        let Some(pointee) = pointee_of(source).and_then(|pointee| read_type(types, module, pointee)) else { continue };
        let param = &mut module.functions[id].params[position];
        // An empty class lies at the address of any object that has it as a base, so it says nothing of that address.
        if has_this && position == first && param.dereferenceable == 1 {
            continue;
        }
        param.source_pointee = Some(pointee);
        // A reference to a class that is not defined has one byte.
        let size = u64::from(param.dereferenceable);
        if size > 1 && module.source_types[pointee].as_struct().is_some() {
            struct_mut(module, pointee).size.get_or_insert(size);
        }
    }
}

fn unqualified(mut text: &str) -> &str {
    while let Some(rest) = [" const", " volatile", " restrict"].iter().find_map(|it| text.strip_suffix(it)) {
        text = rest;
    }
    text
}

fn pointee_of(text: &str) -> Option<&str> {
    let text = unqualified(text);
    ["&&", "&", "*"].iter().find_map(|mark| text.strip_suffix(mark)).map(unqualified)
}

fn read_type(types: &mut TypeTable, module: &mut Module, mut text: &str) -> Option<SourceTypeId> {
    let mut pointers = 0;
    while let Some(pointee) = pointee_of(text) {
        text = pointee;
        pointers += 1;
    }
    let last_word = text.rsplit(' ').next().unwrap_or(text);
    let is_class =
        !OTHER_BUILT_INS.contains(&last_word) && top_level(text, " ").next().is_none() && !text.ends_with(')');
    let base = types.number(module, text).or_else(|| is_class.then(|| types.named(module, text)));
    types.behind_pointers(module, base, pointers)
}

/// The class or the namespace that a function is in, and the types of its parameters.
fn split_signature(text: &str) -> Option<(Option<&str>, Vec<&str>)> {
    let end = text.rfind(')')?;
    let mut depth = 0;
    let start = text[..=end].rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    })?;
    let list = &text[start + 1..end];
    let mut params = Vec::new();
    let mut from = 0;
    for to in top_level(list, ", ").chain([list.len()]).filter(|_| !list.is_empty()) {
        params.push(&list[from..to]);
        from = to + ", ".len();
    }
    params.retain(|&param| param != "...");
    // An operator's own name may have brackets that do not match, and spaces.
    let head = &text[..start];
    let class_end = head.rfind("::operator").or_else(|| top_level(head, "::").last());
    let class = class_end.map(|end| &head[top_level(&head[..end], " ").last().map_or(0, |space| space + 1)..end]);
    Some((class, params))
}

/// Where `separator` occurs outside all brackets.
fn top_level<'t>(text: &'t str, separator: &'t str) -> impl Iterator<Item = usize> + 't {
    let mut depth = 0;
    text.char_indices().filter_map(move |(position, c)| {
        depth += i32::from("<({".contains(c)) - i32::from(">)}".contains(c));
        (depth == 0 && text[position..].starts_with(separator)).then_some(position)
    })
}

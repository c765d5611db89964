//! Writes the input back out as LLVM's text, with more metadata.

use rustc_hash::FxHashMap;
use spv_infer_ir::Result;

use crate::link::read_and_link;
use crate::llvm::{LLVMTypeKind, LlvmContext, LlvmInst, Note, Val};
use crate::read::Input;

/// The metadata to add. Each is keyed by its kind.
#[derive(Default)]
pub struct Notes {
    /// The operands of named metadata.
    pub of_module: Vec<(&'static str, Vec<Note>)>,
    /// Of functions and of globals, by name.
    pub of_symbols: FxHashMap<String, Vec<(&'static str, Note)>>,
    /// Of instructions, by the name of their function and then by their own name or number.
    pub of_values: FxHashMap<String, FxHashMap<String, (&'static str, Note)>>,
}

pub fn annotate(inputs: &[Input], notes: &Notes) -> Result<String> {
    let context = LlvmContext::new();
    let source = read_and_link(&context, inputs)?;
    let unit = source.unit();
    let unnamed = unit.unnamed_symbols();
    let name_of = |value| match unnamed.get(&value) {
        Some(number) => number.to_string(),
        None => String::from_utf8_lossy(Val::name(value)).into_owned(),
    };
    for symbol in unit.functions().chain(unit.globals()) {
        for (kind, note) in notes.of_symbols.get(&name_of(symbol)).into_iter().flatten() {
            unit.attach(symbol, kind, note);
        }
    }
    for function in unit.functions() {
        let Some(values) = notes.of_values.get(&name_of(function)) else { continue };
        for (inst, number) in numbered(function) {
            let name = number.map_or_else(|| name_of(inst.as_value()), |number| number.to_string());
            if let Some((kind, note)) = values.get(&name) {
                unit.attach(inst.as_value(), kind, note);
            }
        }
    }
    for (name, operands) in &notes.of_module {
        unit.set_named_metadata(name, operands);
    }
    Ok(source.printed())
}

/// Each instruction that has a result, with LLVM's number for it if it has no name.
fn numbered(function: Val<'_>) -> Vec<(LlvmInst<'_>, Option<usize>)> {
    let mut numbers = function.params().filter(|param| param.name().is_empty()).count()..;
    let mut number = |value: Val| if value.name().is_empty() { numbers.next() } else { None };
    let mut found = Vec::new();
    for block in function.blocks() {
        number(block.as_value());
        let results = block.instructions().filter(|inst| inst.ty().kind() != LLVMTypeKind::LLVMVoidTypeKind);
        found.extend(results.map(|inst| (inst, number(inst.as_value()))));
    }
    found
}

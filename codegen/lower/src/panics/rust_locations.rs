//! Finds the file and the line of a Rust panic. They are in a `Location`, which is the panic's last argument.
//!
//! The constant may be further away. Unoptimised code passes it down through `#[track_caller]` functions such as
//! `Option::expect`, and LTO moves that of a program's only `expect` into `expect_failed`.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::evaluate::{bytes_of, string_at};
use spv_infer_ir::*;

/// A file and a line.
type SourceLine = (String, u64);

/// The metadata of a function that never returns, and whose panics all have this position.
const OWN: &str = "location.own";
/// The metadata of a function whose last parameter is always the `Location` of this position.
const PASSED: &str = "location.passed";

/// A longer function is not worth a copy for each line that calls it.
const MOST_COPIED_INSTRUCTIONS: usize = 64;

/// The position of a `call` in `body`, which is that of `caller`.
pub fn of_call(module: &Module, caller: FuncId, body: &Body, call: &Inst) -> Option<SourceLine> {
    let Op::Call(callee) = call.op else { return None };
    let passed = if passes_on(body, call) {
        noted(&module.functions[caller], PASSED)
    } else {
        call.args.last().and_then(|&last| read(module, body, last))
    };
    passed.or_else(|| noted(&module.functions[callee], OWN))
}

/// For a function that never returns. Its callees must have been noted first.
pub fn note_own(module: &mut Module, function: FuncId) {
    let body = module.body(function);
    let is_panic = |inst: &&Inst| matches!(inst.op, Op::Call(callee) if module.functions[callee].no_return);
    let panics = body.code().map(|(_, inst)| inst).filter(is_panic);
    let mut positions: Vec<_> = panics.map(|call| of_call(module, function, body, call)).collect();
    positions.dedup();
    if let Ok([Some(position)]) = <[_; 1]>::try_from(positions) {
        note(&mut module.functions[function], OWN, position);
    }
}

/// Copies each short function that passes its caller's `Location` to a panic, once for each position that it is given.
pub fn copy_for_callers(module: &mut Module) {
    let trackers = trackers(module);
    if trackers.is_empty() {
        return;
    }
    let mut copies = FxHashMap::default();
    let mut pending = module.definitions();
    while let Some(caller) = pending.pop() {
        let body = module.body(caller);
        let tracked = body.code().filter_map(|(id, inst)| match inst.op {
            Op::Call(callee) if trackers.contains(callee) => Some((id, callee, of_call(module, caller, body, inst)?)),
            _ => None,
        });
        for (id, callee, position) in tracked.collect::<Vec<_>>() {
            let copy = *copies.entry((callee, position.clone())).or_insert_with(|| {
                let copy = module.copy_function(callee);
                note(&mut module.functions[copy], PASSED, position);
                pending.push(copy);
                copy
            });
            module.body_mut(caller)[id].op = Op::Call(copy);
        }
    }
}

fn trackers(module: &Module) -> EntitySet<FuncId> {
    let mut found = EntitySet::new();
    for id in module.call_graph().bottom_up() {
        let Function { body: Some(body), no_return: false, .. } = &module.functions[id] else { continue };
        let may_panic = |callee| module.functions[callee].no_return || found.contains(callee);
        let tracks = |inst: &Inst| matches!(inst.op, Op::Call(callee) if may_panic(callee)) && passes_on(body, inst);
        if body.code().nth(MOST_COPIED_INSTRUCTIONS).is_none() && body.code().any(|(_, inst)| tracks(inst)) {
            found.insert(id);
        }
    }
    found
}

/// Whether a call's last argument is its function's last parameter.
fn passes_on(body: &Body, call: &Inst) -> bool {
    body.params.last().is_some_and(|&param| call.args.last() == Some(&param.into()))
}

fn note(function: &mut Function, kind: &'static str, (file, line): SourceLine) {
    function.metadata.push((kind, Metadata::Node(vec![Metadata::Text(file.into()), Metadata::Int(line)])));
}

fn noted(function: &Function, kind: &str) -> Option<SourceLine> {
    let [file, line] = function.metadata(kind)?.items() else { return None };
    Some((file.as_text()?.into(), line.as_int()?))
}

/// Rust's `Location` is a constant that holds a file name's address and length, a line and a column.
fn read(module: &Module, body: &Body, pointer: Value) -> Option<SourceLine> {
    let location = &module.globals[module.as_global(base_and_offset(module, body, pointer).0)?];
    let Const::Composite(parts) = module.as_const(location.initializer?)? else { return None };
    let &[name, numbers] = &parts[..] else { return None };
    let (Base::Global(name), offset) = module.constant_address(name)? else { return None };
    let file = string_at(module, name, offset)?;
    let numbers = bytes_of(module, numbers)?;
    let (length, rest) = numbers.split_at_checked(module.types.size(module.types.size_t()) as usize)?;
    let is_location = rest.len() == 8 && u32::from_le_bytes(*length.first_chunk()?) as usize == file.len();
    is_location.then_some((file, u32::from_le_bytes(*rest.first_chunk()?).into()))
}

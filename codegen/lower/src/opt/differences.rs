//! Subtracts only the offsets of two addresses that are in one object.
//!
//! ```text
//! sub i64 (ptrtoint %end), (ptrtoint %start)      =>      sext (sub i32 (trunc ...), (trunc ...))
//! ```
//!
//! The high word of an address is its object's tag, so the two cancel. `narrowing` then does the rest.

use spv_infer_core::regions::{Congruence, ObjectId};
use spv_infer_core::storage::{MemoryKind, Solution};
use spv_infer_core::{Stored, gcd};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;
use spv_infer_targets::Context;

/// How many phis and selections an address is followed through.
const MOST_MERGES: usize = 16;

pub fn narrow(stored: &mut Stored, _: &mut Context) -> Result<()> {
    let (module, solution) = stored.edit();
    if module.types.data_layout.pointer_bits != 64 || solution.inspected.is_empty() {
        return Ok(());
    }
    for function in module.definitions() {
        let place = |module: &Module, body: &Body, value| place_of(module, solution, function, body, value);
        let places = |module: &Module, body: &Body, inst: &Inst| {
            let [left, right] = (inst.op == Op::Binary(Sub) && inst.ty == TypeId::I64).then(|| inst.operands())?;
            let (object, left) = place(module, body, left)?;
            let (_, right) = place(module, body, right).filter(|&(other, _)| other == object)?;
            Some((object, left.join(right)))
        };
        let body = module.body(function);
        if !body.code().any(|(_, inst)| places(module, body, inst).is_some()) {
            continue;
        }
        Builder::new(module, function).rewrite(|b, id| {
            if let Some((object, offsets)) = places(b, &b.body, &b.body[id]) {
                let is_buffer = matches!(solution.storage[object].memory, MemoryKind::Buffer(_));
                subtract(b, id, is_buffer || b.types.size(solution.storage[object].ty) >= 1 << 30, offsets);
            }
            Ok(Rewrite::Keep)
        })?;
    }
    Ok(())
}

/// The object that an integer is certain to be an address in, and its offsets there.
fn place_of(
    module: &Module,
    solution: &Solution,
    function: FuncId,
    body: &Body,
    value: Value,
) -> Option<(ObjectId, Congruence)> {
    let merged = |value: Value| match body.definition(value) {
        Some(Inst { op: Op::Phi(_), args, .. }) => &args[..],
        Some(Inst { op: Op::Select, args, .. }) => &args[1..],
        _ => &[],
    };
    let is_address = |value| body.definition(value).is_some_and(|it| it.op == Op::Cast(CastOp::PtrToInt));
    if !is_address(value) && merged(value).is_empty() {
        return None;
    }
    let mut merges = 0;
    let mut is_whole = true;
    let may_enter = |value| {
        merges += usize::from(!merged(value).is_empty());
        is_whole &= merges <= MOST_MERGES && (is_address(value) || !merged(value).is_empty());
        is_whole
    };
    let sources = reachable([value], may_enter, |value| merged(value).iter().copied());
    let mut found: Option<(ObjectId, Congruence)> = None;
    for address in sources.into_iter().filter(|&it| is_whole && is_address(it)) {
        let form = solution.regions.of_value(module, function, body.definition(address)?.pointer())?;
        let (object, start) = solution.only_target(solution.regions.region(&form))?;
        let offsets = start.plus(form.shift());
        found = match found {
            Some((other, _)) if other != object => return None,
            Some((_, others)) => Some((object, others.join(offsets))),
            None => Some((object, offsets)),
        };
    }
    found
}

/// The solver's forms may name the difference as an index, so it keeps its id.
fn subtract(b: &mut Builder, id: InstId, may_be_huge: bool, offsets: Congruence) {
    let words = b.body[id].operands().map(|address| b.resize(address, TypeId::I32, false));
    // The bytes between two places in a buffer may not fit a signed word, but the elements do.
    let shift = if may_be_huge { gcd(offsets.stride, 1 << 16).trailing_zeros() } else { 0 };
    let (op, operands) = if may_be_huge && shift == 0 {
        (Sub, words.map(|word| b.resize(word, TypeId::I64, false)))
    } else {
        let [left, right] = words.map(|word| b.binary_imm(LShr, word, shift.into()));
        let elements = b.binary(Sub, left, right);
        (Shl, [b.resize(elements, TypeId::I64, true), b.int(TypeId::I64, shift.into())])
    };
    let inst = &mut b.body[id];
    inst.op = Op::Binary(op);
    inst.args = Args::from_slice(&operands);
    inst.flags = Flags::NONE;
}

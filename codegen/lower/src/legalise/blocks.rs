//! Copies and fills of memory. OpenCL has only a copy between blocks that do not overlap.
//!
//! A short `memset` becomes a copy from a constant, and a short `memmove` two copies through a variable. Longer ones
//! become loops. Under logical addressing all of them are left for `vulkan/transfers.rs`.

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::by_value::copy_in_callee;
use spv_infer_ir::*;

use super::Rules;

/// A block of up to this many bytes is filled from a constant or moved through a variable, and not by a loop.
const MAX_STAGED_BYTES: u64 = 512;

/// The constant blocks made so far, by their byte and length.
pub type Fills = FxHashMap<(Value, u64), Value>;

pub fn lower(b: &mut Builder, id: InstId, rules: Rules, fills: &mut Fills) -> Rewrite {
    let Inst { op, flags, .. } = b.body[id].clone();
    // For a fill, `from` is the byte.
    let [to, from, mut length] = b.body[id].operands();
    if rules.is_odd_count(&b.types, b.ty(length)) || b.types.bits(b.ty(length)) < 32 {
        length = b.resize(length, b.types.size_t(), false);
        b.body[id].args = Args::from_slice(&[to, from, length]);
    }
    let staged = b.as_bits(length).filter(|&bytes| bytes <= MAX_STAGED_BYTES);
    let copy = |b: &mut Builder, to, align, from, source_align| {
        b.emit(Op::MemCopy { align, source_align }, TypeId::VOID, &[to, from, length]);
    };
    let kept = Flags(flags.0 & Flags::VOLATILE.0);
    b.with_flags(kept, |b| {
        match (op, staged) {
            (_, Some(0)) => {}
            // It will become loads and stores, once the types of its pointers are known.
            _ if rules.profile.has_logical_pointers() => return Rewrite::Keep,
            (Op::MemSet { align }, Some(bytes)) if from.as_const().is_some() => {
                let source = *fills.entry((from, bytes)).or_insert_with(|| constant_block(b, from, bytes));
                copy(b, to, align, source, 16);
            }
            (Op::MemSet { align }, _) => fill(b, to, from, length, align),
            (Op::MemCopy { .. }, _) if !flags.has(Flags::OVERLAP) || !may_overlap(b, to, from) => {
                b.body[id].flags = kept;
                return Rewrite::Keep;
            }
            (Op::MemCopy { align, source_align }, Some(bytes)) => {
                let ty = b.types.array(TypeId::I8, bytes);
                let variable = b.alloca_aligned(ty, 16);
                copy(b, variable, 16, from, source_align);
                copy(b, to, align, variable, 16);
            }
            _ => move_bytes(b, to, from, length),
        }
        Rewrite::Remove
    })
}

fn may_overlap(b: &Builder, to: Value, from: Value) -> bool {
    match [to, from].map(|pointer| b.types.space(b.ty(pointer))) {
        [_, Some(Space::CONSTANT)] => false,
        [to, from] => to == from || [to, from].contains(&Some(Space::GENERIC)),
    }
}

fn constant_block(b: &mut Builder, byte: Value, bytes: u64) -> Value {
    let ty = b.types.array(TypeId::I8, bytes);
    let is_zero = b.as_bits(byte).unwrap_or(0) == 0;
    let value = if is_zero { b.zero(ty) } else { b.constant(ty, Const::Composite(vec![byte; bytes as usize].into())) };
    let name = format!("memset.{}", b.globals.len());
    let global =
        Global { align: 16, is_constant: true, initializer: Some(value), ..Global::new(&name, Space::CONSTANT, ty) };
    let id = b.globals.push(global);
    b.address_of(id)
}

fn fill(b: &mut Builder, to: Value, byte: Value, length: Value, align: u32) {
    let in_words = align >= 4 && b.as_bits(length).is_some_and(|bytes| bytes.is_multiple_of(4));
    let (unit, size) = if in_words { (TypeId::I32, 4) } else { (TypeId::I8, 1) };
    let wide = b.resize(byte, unit, false);
    let value = b.binary_imm(BinOp::Mul, wide, 0x0101_0101);
    let count = b.binary_imm(BinOp::UDiv, length, size);
    let [zero, one] = [0, 1].map(|number| b.module.int(b.ty(length), number));
    b.for_range(zero, count, one, |b, index| {
        let address = b.offset(to, 0, &[(index, size)]);
        b.store(address, value, size as u32);
    });
}

/// Goes downwards if the destination is the higher.
fn move_bytes(b: &mut Builder, to: Value, from: Value, length: Value) {
    let shared = if b.ty(to) == b.ty(from) { b.ty(to) } else { b.types.ptr(Space::GENERIC) };
    let [high, low] = [to, from].map(|pointer| b.cast(CastOp::Space, pointer, shared));
    let is_downwards = b.icmp(IntPredicate::Ugt, high, low);
    let last = b.binary_imm(BinOp::Sub, length, 1);
    let [zero, one] = [0, 1].map(|number| b.module.int(b.ty(length), number));
    b.for_range(zero, length, one, |b, step| {
        let mirrored = b.binary(BinOp::Sub, last, step);
        let index = b.select(is_downwards, mirrored, step);
        let [target, source] = [to, from].map(|pointer| b.offset(pointer, 0, &[(index, 1)]));
        let byte = b.load(TypeId::I8, source, 1);
        b.store(target, byte, 1);
    });
}

/// Has the callee make its own copy of a `byval` argument. OpenCL does that itself for one in private memory.
pub fn copy_by_value_params(module: &mut Module, rules: Rules) {
    for id in module.definitions() {
        let function = &module.functions[id];
        let needs_copy = |param: &Param| {
            let is_private = module.types.space(param.ty) == Some(Space::FUNCTION);
            param.by_value.is_some() && !(is_private && rules.profile.memory.copies_by_value_arguments)
        };
        let copied: Vec<usize> =
            (0..function.params.len()).filter(|&index| needs_copy(&function.params[index])).collect();
        if !copied.is_empty() {
            copy_in_callee(&mut Builder::new(module, id), &copied);
        }
    }
}

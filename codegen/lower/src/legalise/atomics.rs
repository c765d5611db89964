//! Builds the atomic operations that SPIR-V lacks from compare-and-exchange on an integer.
//!
//! `atomicrmw fadd` becomes a loop: load the bits, add, and try to exchange them, until nothing came between.

use spv_infer_ir::AtomicOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::atomics::{AtomicPlace, apply};
use spv_infer_ir::*;
use spv_infer_targets::{Context, Typed};

use super::Rules;

fn is_native(op: AtomicOp, rules: Rules) -> bool {
    match op {
        SMax | SMin => rules.profile.memory.has_signed_atomics,
        _ => matches!(op, Load | Store | Exchange | CompareExchange | Add | Sub | And | Or | Xor | UMax | UMin),
    }
}

/// Between a value and the integer with its bits.
pub(super) fn cast_bits(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    match (b.types.is_pointer(b.ty(value)), b.types.is_pointer(ty)) {
        (true, _) => b.cast(CastOp::PtrToInt, value, ty),
        (_, true) => b.cast(CastOp::IntToPtr, value, ty),
        _ => b.bitcast(value, ty),
    }
}

pub(super) fn lower(b: &mut Builder, id: InstId, rules: Rules) -> Result<Rewrite> {
    let Inst { op: Op::Atomic(op, ordering, scope), ty, args, .. } = b.body[id].clone() else {
        return Ok(Rewrite::Keep);
    };
    let access = AtomicPlace { pointer: args[0], ordering, scope };
    let values = &args[1..];
    let ty = values.first().map_or(ty, |&value| b.ty(value));
    let bits = b.types.bits(ty) as u32;
    if !rules.widths.contains(bits) || rules.is_odd_in_memory(&b.types, ty) {
        return Err(b.refuse(id, "an atomic access must be to a number or a pointer of 8, 16, 32 or 64 bits"));
    }
    if bits == 64 && !rules.profile.integers.widths.contains(64) {
        return Err(b.refuse(id, "the device has no 64-bit atomics"));
    }
    if rules.profile.float_atomic(op, ty).is_some() {
        return Ok(Rewrite::Keep);
    } else if op == FSub && rules.profile.float_atomic(FAdd, ty).is_some() {
        let negated = b.emit(Op::FNeg, ty, values);
        return Ok(Rewrite::Replace(access.emit(b, FAdd, ty, &[negated])));
    }
    let int = b.types.int(bits);
    // Under logical addressing, the plan for the access finds the word around a narrow integer.
    let is_narrow = bits < 32 && !rules.profile.has_logical_pointers();
    let is_plain_float = matches!(ty, TypeId::F32 | TypeId::F64) && rules.profile.memory.has_float_atomics;
    if is_native(op, rules) && !is_narrow && (ty == int || is_plain_float) {
        return Ok(Rewrite::Keep);
    }
    let update = |b: &mut Builder, old: Value| {
        let old = cast_bits(b, old, ty);
        let new = apply(b, op, old, values);
        cast_bits(b, new, int)
    };
    let old = if is_narrow {
        within_word(b, access, op, int, update)
    } else if is_native(op, rules) {
        let values: Args = values.iter().map(|&value| cast_bits(b, value, int)).collect();
        access.emit(b, op, int, &values)
    } else {
        access.retry(b, int, update)
    };
    Ok(if op == Store { Rewrite::Remove } else { Rewrite::Replace(cast_bits(b, old, ty)) })
}

/// A narrow atomic, as one on the aligned word around it.
fn within_word(
    b: &mut Builder,
    access: AtomicPlace,
    op: AtomicOp,
    int: TypeId,
    update: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let address = b.cast(CastOp::PtrToInt, access.pointer, TypeId::I32);
    let byte = b.binary_imm(BinOp::And, address, 3);
    let access = AtomicPlace { pointer: b.offset(access.pointer, 0, &[(byte, -1)]), ..access };
    let shift = b.binary_imm(BinOp::Shl, byte, 3);
    let part = |b: &mut Builder, word| {
        let lowered = b.binary(BinOp::LShr, word, shift);
        b.resize(lowered, int, false)
    };
    let word = match op {
        Load => access.emit(b, Load, TypeId::I32, &[]),
        _ => access.retry(b, TypeId::I32, |b, word| {
            let old = part(b, word);
            let new = update(b, old);
            let change = b.binary(BinOp::Xor, old, new);
            let change = b.resize(change, TypeId::I32, false);
            let change = b.binary(BinOp::Shl, change, shift);
            b.binary(BinOp::Xor, word, change)
        }),
    };
    part(b, word)
}

/// Neither API has atomics on an invocation's own memory, where they need not be atomic. Intel's driver has none on a
/// generic pointer, unless the host asks for OpenCL C 2.0. This follows the lowering of pointers, which tells where each
/// one points.
pub fn place_atomics(module: &mut Typed, _: &mut Context) -> Result<()> {
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Atomic(..)),
        |b, id| {
            let pointer = b.body[id].pointer();
            let old = match b.types.space(b.ty(pointer)) {
                Some(Space::FUNCTION | Space::PRIVATE) => at_pointer(b, id, pointer),
                Some(Space::GENERIC) => match named_space(b, pointer) {
                    Some(space) => in_first_of(b, id, &[space]),
                    // Shared memory is last, and so needs no test, since its first byte may be at null.
                    None if b.has_flat_pointers => {
                        in_first_of(b, id, &[Space::GLOBAL, Space::FUNCTION, Space::WORKGROUP])
                    }
                    None => in_first_of(b, id, &[Space::GLOBAL, Space::WORKGROUP]),
                },
                _ => return Ok(Rewrite::Keep),
            };
            Ok(old.map_or(Rewrite::Remove, Rewrite::Replace))
        },
    )
}

/// The space of the pointer that a generic one is plainly made from.
fn named_space(b: &Builder, mut pointer: Value) -> Option<Space> {
    while b.types.space(b.ty(pointer))? == Space::GENERIC {
        let is_step = |inst: &&Inst| matches!(inst.op, Op::Chain { .. } | Op::Cast(CastOp::Space | CastOp::Bitcast));
        pointer = b.body.definition(pointer).filter(is_step)?.pointer();
    }
    b.types.space(b.ty(pointer))
}

/// Does the atomic `id` in the first of `spaces` that its generic pointer is in.
fn in_first_of(b: &mut Builder, id: InstId, spaces: &[Space]) -> Option<Value> {
    let generic = b.body[id].pointer();
    let pointee = b.types.pointee(b.ty(generic)).expect("pointers have been lowered");
    let ty = b.types.typed_ptr(spaces[0], pointee);
    if let [_] = spaces {
        let pointer = b.cast(CastOp::Space, generic, ty);
        return at_pointer(b, id, pointer);
    }
    let pointer = b.cast(CastOp::CheckedSpace, generic, ty);
    let null = b.zero(ty);
    let is_there = b.icmp(Ne, pointer, null);
    let old = b.if_else(is_there, |b, is_there| {
        Vec::from_iter(if is_there { at_pointer(b, id, pointer) } else { in_first_of(b, id, &spaces[1..]) })
    });
    old.first().copied()
}

/// Does the atomic `id` at another pointer. Gives the old value, unless it is a store.
fn at_pointer(b: &mut Builder, id: InstId, pointer: Value) -> Option<Value> {
    let Inst { op: Op::Atomic(op, ..), ty, mut args, .. } = b.body[id].clone() else { unreachable!("it is an atomic") };
    args[0] = pointer;
    let old = if let Type::TypedPtr(Space::FUNCTION | Space::PRIVATE, held) = b.types[b.ty(pointer)] {
        let old = b.load_aligned(held, pointer);
        if op != Load {
            let new = apply(b, op, old, &args[1..]);
            b.store_aligned(pointer, new);
        }
        old
    } else {
        b.emit_like(id, ty, &args)
    };
    (op != Store).then_some(old)
}

//! The functions of the C library that compilers call unasked, and those of libm.

mod complex;
pub mod libm;
mod printing;
pub mod streams;

use spv_infer_ir::*;

use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};
use crate::idioms::or_zero;

/// Each form of `operator delete` and `operator delete[]`.
const FREES: [&str; 2] = ["_ZdlPv", "_ZdaPv"];

pub(super) fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let copy = |flags| {
        d.fits("p:ppi")?;
        lowering(move |b, call| {
            b.with_flags(flags, |b| b.emit(Op::MemCopy { align: 1, source_align: 1 }, TypeId::VOID, &call.args));
            b.cast(CastOp::Space, call.args[0], call.ty)
        })
    };
    match d.name {
        "memcpy" => copy(Flags::NONE),
        "memmove" => copy(Flags::OVERLAP),
        "mempcpy" => d.fits("p:=pi").and(lowering(|b, call| {
            b.emit(Op::MemCopy { align: 1, source_align: 1 }, TypeId::VOID, &call.args);
            let [to, _, length] = leading(&call.args);
            b.offset(to, 0, &[(length, 1)])
        })),
        "strcpy" => d.fits("p:=p").and(lowering(|b, call| {
            copy_string(b, call.args[0], call.args[1]);
            call.args[0]
        })),
        "stpcpy" => d.fits("p:=p").and(lowering(|b, call| copy_string(b, call.args[0], call.args[1]))),
        "strchr" => d.fits("p:=i").and(lowering(|b, call| {
            let length = string_length(b, call.args[0], TypeId::I32);
            let with_nul = b.binary_imm(BinOp::Add, length, 1);
            find_byte(b, call.args[0], call.args[1], with_nul)
        })),
        "strnlen" => d.fits("i:p=").and(lowering(|b, call| {
            let nul = b.zero(TypeId::I8);
            position(b, call.args[0], nul, call.args[1])[0]
        })),
        "memset" => d.fits("p:pii").and(lowering(|b, call| {
            let [to, fill, length] = leading(&call.args);
            let byte = b.resize(fill, TypeId::I8, false);
            b.emit(Op::MemSet { align: 1 }, TypeId::VOID, &[to, byte, length]);
            b.cast(CastOp::Space, to, call.ty)
        })),
        "memcmp" | "bcmp" => d.fits("i:ppi").and(lowering(|b, call| compare(b, call, false))),
        "strcmp" | "strncmp" => d.fits("i:pp i:ppi").and(lowering(|b, call| compare(b, call, true))),
        "strlen" => d.fits("i:p").and(lowering(|b, call| string_length(b, call.args[0], call.ty))),
        "memchr" => d.fits("p:=ii").and(lowering(|b, call| {
            let [start, byte, length] = leading(&call.args);
            find_byte(b, start, byte, length)
        })),
        "puts" | "putchar" => printing::resolve(module, d),
        // A virtual destructor names `delete`. A library has no runtime linked, and so no heap to give back to, unless
        // it imports one with `new`.
        _ if module.has_flat_pointers && FREES.iter().any(|free| d.name.starts_with(free)) && !imports_new(module) => {
            d.fits("v:* v:*+").and(lowering(|_, call| call.args[0]))
        }
        name => complex::resolve(module, d).or_else(|| libm::by_name(module, d, name)),
    }
}

fn imports_new(module: &Module) -> bool {
    let is_new = |function: &Function| function.name.starts_with("_Znw") || function.name.starts_with("_Zna");
    module.live_functions().any(|(_, function)| function.body.is_none() && is_new(function))
}

fn byte_at(b: &mut Builder, pointer: Value, index: Value) -> Value {
    let at = b.offset(pointer, 0, &[(index, 1)]);
    b.load(TypeId::I8, at, 1)
}

/// Counts up from 0 until `stops` says so or `limit` is reached. Gives the count, and what `stops` gave last.
fn scan(b: &mut Builder, limit: Value, stops: impl Fn(&mut Builder, Value) -> [Value; 2], empty: Value) -> [Value; 2] {
    let start = b.module.zero(b.ty(limit));
    let any = b.icmp(IntPredicate::Ne, limit, start);
    let found = b.if_else(any, |b, any| match any {
        false => vec![start, empty],
        true => b.do_while(&[start, empty], |b, state| {
            let [stop, outcome] = stops(b, state[0]);
            let after = b.binary_imm(BinOp::Add, state[0], 1);
            let next = b.select(stop, state[0], after);
            let goes_on = b.not(stop);
            let more = b.icmp(IntPredicate::Ne, after, limit);
            (b.binary(BinOp::And, goes_on, more), vec![next, outcome])
        }),
    });
    [found[0], found[1]]
}

fn compare(b: &mut Builder, call: &BuiltInCall, ends_at_nul: bool) -> Value {
    let limit = call.args.get(2).copied().unwrap_or_else(|| b.u32(u32::MAX));
    let differs = |b: &mut Builder, index| {
        let [left, right] = [0, 1].map(|side| {
            let byte = byte_at(b, call.args[side], index);
            b.resize(byte, call.ty, false)
        });
        let mut stop = b.icmp(IntPredicate::Ne, left, right);
        if ends_at_nul {
            let ended = b.icmp_imm(IntPredicate::Eq, left, 0);
            stop = b.binary(BinOp::Or, stop, ended);
        }
        [stop, b.binary(BinOp::Sub, left, right)]
    };
    let equal = b.zero(call.ty);
    scan(b, limit, differs, equal)[1]
}

/// The index of the first `byte` below `limit`, and whether there is one.
fn position(b: &mut Builder, pointer: Value, byte: Value, limit: Value) -> [Value; 2] {
    let is_byte = |b: &mut Builder, index| {
        let found = byte_at(b, pointer, index);
        [b.icmp(IntPredicate::Eq, found, byte); 2]
    };
    let missing = b.bool(false);
    scan(b, limit, is_byte, missing)
}

fn string_length(b: &mut Builder, string: Value, ty: TypeId) -> Value {
    let nul = b.zero(TypeId::I8);
    let limit = b.int(ty, -1);
    let [length, _] = position(b, string, nul, limit);
    length
}

/// Gives the address of the NUL that it wrote.
fn copy_string(b: &mut Builder, to: Value, from: Value) -> Value {
    let length = string_length(b, from, TypeId::I32);
    let with_nul = b.binary_imm(BinOp::Add, length, 1);
    b.emit(Op::MemCopy { align: 1, source_align: 1 }, TypeId::VOID, &[to, from, with_nul]);
    b.offset(to, 0, &[(length, 1)])
}

fn find_byte(b: &mut Builder, start: Value, character: Value, limit: Value) -> Value {
    let byte = b.resize(character, TypeId::I8, false);
    let [index, found] = position(b, start, byte, limit);
    let at = b.offset(start, 0, &[(index, 1)]);
    or_zero(b, found, at)
}

//! The atomic functions of OpenCL C 1.x and of C11, and SPIR-V's own.
//!
//! Each becomes the IR's own atomic operation, so that the solver sees an access. `atomic_inc(p)` is a relaxed `add` of
//! 1.

use spirv::MemorySemantics as Semantics;
use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;

use super::barriers;
use super::barriers::{SPIRV_ORDERS, SPIRV_SCOPES};
use crate::call::{BuiltInCall, CallLowering, Declaration, lowering};

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let name = d.name.strip_prefix("atomic_").or_else(|| d.name.strip_prefix("atom_"))?;
    let name = name.strip_suffix("_explicit").unwrap_or(name);
    match name {
        "init" => d.fits("v:pn").and(lowering(|b, call| {
            b.emit(Op::Store { align: b.types.align(b.ty(call.args[1])) as u32 }, TypeId::VOID, &call.args)
        })),
        "load" => d.fits("n:p n:pi n:pii").and(c11(AtomicOp::Load, 1)),
        "store" => d.fits("v:pn v:pni v:pnii").and(c11(AtomicOp::Store, 2)),
        "flag_test_and_set" | "flag_clear" => {
            d.fits(if name == "flag_clear" { "v:p v:pi v:pii" } else { "i:p i:pi i:pii" })?;
            lowering(|b, call| flag(b, call, order_and_scope(b, &call.args[1..])))
        }
        "compare_exchange_strong" | "compare_exchange_weak" => {
            d.fits("i:ppn i:ppnii i:ppniii").and(lowering(compare_exchange))
        }
        "inc" | "dec" => {
            d.fits("i:p")?;
            let op = if name == "inc" { AtomicOp::Add } else { AtomicOp::Sub };
            lowering(move |b, call| {
                let one = b.int(call.ty, 1);
                relaxed(b, op, call.ty, &[call.args[0], one])
            })
        }
        "cmpxchg" => {
            d.fits("i:p==")?;
            lowering(|b, call| relaxed(b, AtomicOp::CompareExchange, call.ty, &call.args))
        }
        _ => {
            let op =
                update(name.strip_prefix("fetch_").unwrap_or(name), module.types.is_float(d.result), d.is_signed(0))?;
            d.fits("n:p= n:p=i n:p=ii")?;
            if name.starts_with("fetch_") || name == "exchange" {
                return c11(op, 2);
            }
            lowering(move |b, call| relaxed(b, op, call.ty, &call.args[..2]))
        }
    }
}

fn update(name: &str, float: bool, signed: bool) -> Option<AtomicOp> {
    use AtomicOp::*;
    Some(match (name, float) {
        ("xchg" | "exchange", _) => Exchange,
        ("add", false) => Add,
        ("sub", false) => Sub,
        ("and", false) => And,
        ("or", false) => Or,
        ("xor", false) => Xor,
        ("min", false) => [UMin, SMin][usize::from(signed)],
        ("max", false) => [UMax, SMax][usize::from(signed)],
        ("add", true) => FAdd,
        ("sub", true) => FSub,
        ("min", true) => FMin,
        ("max", true) => FMax,
        _ => return None,
    })
}

/// OpenCL C 1.x orders nothing, and is atomic for all who can see the memory.
pub fn relaxed(b: &mut Builder, op: AtomicOp, ty: TypeId, args: &[Value]) -> Value {
    let is_local = b.types.space(b.ty(args[0])) == Some(Space::WORKGROUP);
    b.emit(Op::Atomic(op, Ordering::Relaxed, if is_local { Scope::Workgroup } else { Scope::Device }), ty, args)
}

fn order_and_scope(module: &Module, args: &[Value]) -> (Ordering, Scope) {
    let order = args.first().map_or(Ordering::Sequential, |&order| barriers::ordering(module, order));
    (order, args.get(1).map_or(Scope::Device, |&scope| barriers::scope(module, scope)))
}

/// A function whose `operands` are followed by an optional order and scope.
fn c11(op: AtomicOp, operands: usize) -> Option<CallLowering> {
    lowering(move |b, call| {
        let (order, scope) = order_and_scope(b, &call.args[operands..]);
        b.emit(Op::Atomic(op, order, scope), call.ty, &call.args[..operands])
    })
}

/// Clears a flag if the call has no result, and else sets it.
fn flag(b: &mut Builder, call: &BuiltInCall, (order, scope): (Ordering, Scope)) -> Value {
    let args = [call.args[0], b.u32((call.ty != TypeId::VOID).into())];
    if call.ty == TypeId::VOID {
        return b.emit(Op::Atomic(AtomicOp::Store, order, scope), TypeId::VOID, &args);
    }
    let old = b.emit(Op::Atomic(AtomicOp::Exchange, order, scope), TypeId::I32, &args);
    let was_set = truth(b, old);
    b.resize(was_set, call.ty, false)
}

fn compare_exchange(b: &mut Builder, call: &BuiltInCall) -> Value {
    let [object, expected_at, desired] = leading(&call.args);
    let ty = b.ty(desired);
    // The order on failure is never the stronger one.
    let (order, _) = order_and_scope(b, &call.args[3..]);
    let scope = call.args.get(5).map_or(Scope::Device, |&scope| barriers::scope(b, scope));
    let bits = b.module.types.int(b.module.types.bits(ty) as u32);
    let align = b.types.align(ty) as u32;
    let expected = b.load(ty, expected_at, align);
    let expected = b.bitcast(expected, bits);
    let new = b.bitcast(desired, bits);
    let old = b.emit(Op::Atomic(AtomicOp::CompareExchange, order, scope), bits, &[object, expected, new]);
    let failed = b.icmp(IntPredicate::Ne, old, expected);
    b.if_then(failed, |b| {
        let old = b.bitcast(old, ty);
        b.store(expected_at, old, align);
    });
    let succeeded = b.not(failed);
    b.resize(succeeded, call.ty, false)
}

/// `OpAtomic*` as a function: a pointer, a scope, semantics, and then the values.
pub fn instruction(d: &Declaration, opcode: spirv::Op) -> Option<CallLowering> {
    use spirv::Op::*;
    let (op, pattern) = match opcode {
        AtomicFlagClear | AtomicFlagTestAndSet => {
            return d.fits("v:pii i:pii").and(lowering(|b, call| flag(b, call, spirv_order_and_scope(b, call))));
        }
        AtomicLoad => (AtomicOp::Load, "n:pii"),
        AtomicStore => (AtomicOp::Store, "v:piin"),
        AtomicExchange => (AtomicOp::Exchange, "n:pii="),
        AtomicCompareExchange | AtomicCompareExchangeWeak => (AtomicOp::CompareExchange, "i:piii=="),
        AtomicIIncrement => (AtomicOp::Add, "i:pii"),
        AtomicIDecrement => (AtomicOp::Sub, "i:pii"),
        AtomicIAdd => (AtomicOp::Add, "i:pii="),
        AtomicISub => (AtomicOp::Sub, "i:pii="),
        AtomicSMin => (AtomicOp::SMin, "i:pii="),
        AtomicUMin => (AtomicOp::UMin, "i:pii="),
        AtomicSMax => (AtomicOp::SMax, "i:pii="),
        AtomicUMax => (AtomicOp::UMax, "i:pii="),
        AtomicAnd => (AtomicOp::And, "i:pii="),
        AtomicOr => (AtomicOp::Or, "i:pii="),
        AtomicXor => (AtomicOp::Xor, "i:pii="),
        AtomicFAddEXT => (AtomicOp::FAdd, "f:pii="),
        AtomicFMinEXT => (AtomicOp::FMin, "f:pii="),
        AtomicFMaxEXT => (AtomicOp::FMax, "f:pii="),
        _ => return None,
    };
    d.fits(pattern)?;
    lowering(move |b, call| {
        let mut args = vec![call.args[0]];
        match (op, &call.args[3..]) {
            (AtomicOp::Add | AtomicOp::Sub, []) => args.push(b.int(call.ty, 1)),
            (_, &[_, new, expected]) => args.extend([expected, new]),
            (_, values) => args.extend(values),
        }
        let (order, scope) = spirv_order_and_scope(b, call);
        b.emit(Op::Atomic(op, order, scope), call.ty, &args)
    })
}

fn spirv_order_and_scope(module: &Module, call: &BuiltInCall) -> (Ordering, Scope) {
    let [_, _, semantics] = leading(&call.args);
    let semantics = Semantics::from_bits_truncate(module.as_bits(semantics).map_or(u32::MAX, |bits| bits as u32));
    let order = SPIRV_ORDERS.iter().find(|row| semantics.contains(row.0)).map_or(Ordering::Relaxed, |row| row.1);
    let scope = module.as_bits(call.args[1]).and_then(|scope| SPIRV_SCOPES.get(scope as usize));
    (order, scope.copied().unwrap_or(Scope::System))
}

//! The intrinsics that work on pointers or go through them, other than the copies and fills that the importer knows.
//!
//! A masked access becomes one access for each lane, under a branch on that lane of the mask.

use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;

use super::call::IntrinsicCall;
use super::integers;

pub fn expand(b: &mut Builder, &IntrinsicCall { name, ty, args, .. }: &IntrinsicCall) -> Option<Value> {
    Some(match (name, args) {
        _ if let Some(kind) = name.strip_prefix("masked.") => masked(b, kind, ty, args)?,
        (_, &[pointers, amount, mask]) if let Some(op) = name.strip_prefix("experimental.vector.histogram.") => {
            histogram(b, op, pointers, amount, mask)?;
            b.undef(ty)
        }
        // As an offset, so that the result stays in its object.
        ("ptrmask", _) => b.map_lanes(ty, args, |b, lane| {
            let pointer = lane[0];
            let mask = lane[1];
            let address = b.cast(CastOp::PtrToInt, pointer, b.ty(mask));
            let masked = b.binary(And, address, mask);
            let step = b.binary(Sub, masked, address);
            b.offset(pointer, 0, &[(step, 1)])
        }),
        ("load.relative", &[table, offset]) => {
            let slot = b.offset(table, 0, &[(offset, 1)]);
            let distance = b.load(TypeId::I32, slot, 4);
            b.offset(table, 0, &[(distance, 1)])
        }
        ("experimental.memset.pattern", &[destination, pattern, count, is_volatile]) => {
            let stride = b.types.size(b.ty(pattern)) as i64;
            let counter = b.ty(count);
            let zero = b.int(counter, 0);
            let one = b.int(counter, 1);
            b.for_range(zero, count, one, |b, index| {
                let address = b.offset(destination, 0, &[(index, stride)]);
                b.with_flags(volatility(b, is_volatile), |b| b.store(address, pattern, 1));
            });
            b.undef(ty)
        }
        _ => return None,
    })
}

/// The flags for the accesses of an intrinsic with this `i1` argument.
pub fn volatility(b: &Builder, is_volatile: Value) -> Flags {
    Flags::VOLATILE.when(b.as_bits(is_volatile) == Some(1))
}

/// Nothing is known of a lane's alignment.
fn masked(b: &mut Builder, kind: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    let (is_load, values, pointer, mask) = match (kind, args) {
        ("load" | "gather" | "expandload", &[pointer, mask, otherwise]) => (true, otherwise, pointer, mask),
        ("store" | "scatter" | "compressstore", &[values, pointer, mask]) => (false, values, pointer, mask),
        _ => return None,
    };
    let lane = b.types.lane(b.ty(values));
    let stride = b.types.bits(lane).is_multiple_of(8).then_some(b.types.bits(lane) as i64 / 8)?;
    let mut lanes = b.split_lanes(values);
    let mut position = b.u32(0);
    for (index, value) in (0..).zip(&mut lanes) {
        let is_active = b.extract(mask, index);
        let is_scattered = b.types.is_vector(b.ty(pointer));
        let address =
            if is_scattered { b.extract(pointer, index) } else { b.offset(pointer, 0, &[(position, stride)]) };
        if is_load {
            *value = b.if_else(is_active, |b, taken| vec![if taken { b.load(lane, address, 1) } else { *value }])[0];
        } else {
            b.if_then(is_active, |b| b.store(address, *value, 1));
        }
        let is_packed = matches!(kind, "expandload" | "compressstore");
        let step = if is_packed { b.cast(CastOp::ZExt, is_active, TypeId::I32) } else { b.u32(1) };
        position = b.binary(Add, position, step);
    }
    Some(if is_load { b.join_lanes(ty, &lanes) } else { b.undef(ty) })
}

/// Updates one lane's bucket after another, so that lanes with the same bucket all count.
fn histogram(b: &mut Builder, op: &str, pointers: Value, amount: Value, mask: Value) -> Option<()> {
    let update: fn(&mut Builder, Value, Value) -> Value = match op {
        "add" => |b, old, amount| b.binary(Add, old, amount),
        "umax" => |b, old, amount| integers::extreme(b, Ugt, old, amount),
        "umin" => |b, old, amount| integers::extreme(b, Ult, old, amount),
        "uadd.sat" => |b, old, amount| {
            let room = b.not(old);
            let step = integers::extreme(b, Ult, room, amount);
            b.binary(Add, old, step)
        },
        _ => return None,
    };
    for (bucket, is_active) in b.split_lanes(pointers).into_iter().zip(b.split_lanes(mask)) {
        b.if_then(is_active, |b| {
            let old = b.load(b.ty(amount), bucket, 1);
            let new = update(b, old, amount);
            b.store(bucket, new, 1);
        });
    }
    Some(())
}

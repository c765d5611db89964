//! Reductions, permutations and masked accesses, lane by lane.
//!
//! `vector.reduce.add` of four lanes is three additions in order, and `masked.load` is a branch around each lane's
//! load.

use spirv::OpenclStd100Op::{fmax, fmin};
use spv_infer_core::ir::{BinOp::*, IntPredicate::*, *};

use super::{Call, floats, integers, maths};

pub fn expand(b: &mut Builder, &Call { name, ty, args, .. }: &Call) -> Option<Value> {
    if let Some(kind) = name.strip_prefix("masked.") {
        return masked(b, kind, ty, args);
    }
    let count = b.types.lanes(ty) as usize;
    let lanes: Vec<Value> = match name {
        "stepvector" => (0..count).map(|index| b.module.int(b.module.types.lane(ty), index as i64)).collect(),
        "get.active.lane.mask" => {
            let (has_any, remaining) = (b.icmp(Ult, args[0], args[1]), b.binary(Sub, args[1], args[0]));
            let lane = |index| {
                let is_active = b.icmp_imm(Ugt, remaining, index as i64);
                b.binary(And, has_any, is_active)
            };
            (0..count).map(lane).collect()
        }
        _ => {
            let name = name.strip_prefix("vector.")?;
            let sources: Vec<Vec<Value>> = args.iter().map(|&arg| b.split_lanes(arg)).collect();
            if let Some(op) = name.strip_prefix("reduce.") {
                let lanes = sources.concat();
                return lanes[1..].iter().try_fold(lanes[0], |total, &lane| combine(b, op, total, lane));
            } else if name.starts_with("deinterleave") {
                let ways = b.types.member_count(ty) as usize;
                let part = |way: usize| {
                    let lanes: Vec<Value> = sources[0].iter().copied().skip(way).step_by(ways).collect();
                    b.join_lanes(b.types.member(ty, 0).ty, &lanes)
                };
                let parts: Vec<Value> = (0..ways).map(part).collect();
                return Some(b.emit(Op::Construct, ty, &parts));
            }
            permute(name, &sources, count, b.as_signed(*args.last()?))?
        }
    };
    Some(b.join_lanes(ty, &lanes))
}

fn permute(name: &str, sources: &[Vec<Value>], count: usize, position: Option<i64>) -> Option<Vec<Value>> {
    let window = |lanes: &[Value], start: i64| Some(lanes.get(usize::try_from(start).ok()?..)?.get(..count)?.to_vec());
    match name {
        "reverse" => Some(sources[0].iter().rev().copied().collect()),
        "extract" => window(&sources[0], position?),
        "splice" | "splice.left" => {
            window(&sources[..2].concat(), position? + if position? < 0 { count as i64 } else { 0 })
        }
        "splice.right" => window(&sources[..2].concat(), count as i64 - position?),
        "insert" => {
            let mut lanes = sources[0].clone();
            lanes.get_mut(position? as usize..)?.get_mut(..sources[1].len())?.copy_from_slice(&sources[1]);
            Some(lanes)
        }
        _ if name.starts_with("interleave") => {
            Some((0..count).map(|index| sources[index % sources.len()][index / sources.len()]).collect())
        }
        _ => None,
    }
}

fn combine(b: &mut Builder, name: &str, x: Value, y: Value) -> Option<Value> {
    Some(match name {
        "smin" => integers::extreme(b, Slt, x, y),
        "smax" => integers::extreme(b, Sgt, x, y),
        "umin" => integers::extreme(b, Ult, x, y),
        "umax" => integers::extreme(b, Ugt, x, y),
        "fmin" | "fmax" => maths(b, if name == "fmin" { fmin } else { fmax }, b.ty(x), &[x, y]),
        "fminimum" | "fmaximum" => floats::extreme(b, &name[1..], x, y),
        _ => b.binary([Add, Mul, And, Or, Xor, FAdd, FMul].into_iter().find(|op| op.name() == name)?, x, y),
    })
}

/// Each lane's access is under its own branch. Nothing is known of its alignment.
fn masked(b: &mut Builder, kind: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    let (is_load, values, pointer, mask) = match (kind, args) {
        ("load" | "gather" | "expandload", &[pointer, mask, otherwise]) => (true, otherwise, pointer, mask),
        ("store" | "scatter" | "compressstore", &[values, pointer, mask]) => (false, values, pointer, mask),
        _ => return None,
    };
    let lane = b.types.lane(b.ty(values));
    let stride = b.types.bits(lane).is_multiple_of(8).then_some(b.types.bits(lane) as i64 / 8)?;
    let (mut lanes, mut position) = (b.split_lanes(values), b.u32(0));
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

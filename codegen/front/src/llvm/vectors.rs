//! Reductions, permutations and searches, lane by lane.
//!
//! `vector.reduce.add` of four lanes is three additions in order, and `vector.reverse` picks the lanes backward.

use spirv::OpenclStd100Op::{fmax, fmin};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;

use super::call::{IntrinsicCall, maths};
use super::ieee::extreme;
use super::integers;

pub fn expand(b: &mut Builder, &IntrinsicCall { name, ty, args, .. }: &IntrinsicCall) -> Option<Value> {
    if let Some(name) = name.strip_prefix("experimental.") {
        return search(b, name, ty, args);
    }
    let divisions = [BinOp::SDiv, BinOp::UDiv, BinOp::SRem, BinOp::URem];
    if let Some(op) = divisions.into_iter().find(|op| name.strip_prefix("masked.") == Some(op.name()))
        && let &[dividend, divisor, mask] = args
    {
        let one = b.int(ty, 1);
        let harmless = b.select(mask, divisor, one);
        return Some(b.binary(op, dividend, harmless));
    }
    let count = b.types.lanes(ty) as usize;
    let lanes: Vec<Value> = match name {
        "stepvector" => (0..count).map(|index| b.module.int(b.module.types.lane(ty), index as i64)).collect(),
        "get.active.lane.mask" => {
            let has_any = b.icmp(Ult, args[0], args[1]);
            let remaining = b.binary(Sub, args[1], args[0]);
            let lane = |index| {
                let is_active = b.icmp_imm(Ugt, remaining, index as i64);
                b.binary(And, has_any, is_active)
            };
            (0..count).map(lane).collect()
        }
        _ if let Some(op) = name.strip_prefix("vector.partial.reduce.") => {
            // Any lane of the result may take any lane of the input.
            let mut totals = b.split_lanes(args[0]);
            for (index, lane) in b.split_lanes(args[1]).into_iter().enumerate() {
                totals[index % count] = combine(b, op, totals[index % count], lane)?;
            }
            totals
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
        "fminimum" | "fmaximum" => extreme(b, &name[1..], x, y),
        _ => b.binary([Add, Mul, And, Or, Xor, FAdd, FMul].into_iter().find(|op| op.name() == name)?, x, y),
    })
}

/// What the vectoriser makes of a loop that looks for something.
fn search(b: &mut Builder, name: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    Some(match (name, args) {
        ("cttz.elts", &[vector, _]) => {
            let lanes = b.split_lanes(vector);
            let mut first = b.int(ty, lanes.len() as i64);
            for (index, &lane) in lanes.iter().enumerate().rev() {
                let is_set = truth(b, lane);
                let here = b.int(ty, index as i64);
                first = b.select(is_set, here, first);
            }
            first
        }
        ("vector.extract.last.active", &[vector, mask, otherwise]) => {
            let mut last = otherwise;
            for (lane, is_active) in b.split_lanes(vector).into_iter().zip(b.split_lanes(mask)) {
                last = b.select(is_active, lane, last);
            }
            last
        }
        ("vector.match", &[vector, needles, mask]) => {
            let mut found = b.int(ty, 0);
            for needle in b.split_lanes(needles) {
                let needle = b.splat(needle, ty);
                let is_equal = b.icmp(Eq, vector, needle);
                found = b.binary(Or, found, is_equal);
            }
            b.binary(And, found, mask)
        }
        ("vector.compress", &[vector, mask, rest]) => {
            let mut packed = rest;
            let mut next = b.u32(0);
            for (lane, is_active) in b.split_lanes(vector).into_iter().zip(b.split_lanes(mask)) {
                let with_lane = match b.as_bits(next) {
                    Some(position) => b.insert(packed, position as u32, lane),
                    None => b.emit(Op::InsertLane, ty, &[packed, lane, next]),
                };
                let step = b.resize(is_active, TypeId::I32, false);
                packed = b.select(is_active, with_lane, packed);
                next = b.binary(Add, next, step);
            }
            packed
        }
        ("get.vector.length", &[remaining, lanes, is_scalable]) if b.as_bits(is_scalable) == Some(0) => {
            let wide = b.module.types.int(b.module.types.lane_bits(b.ty(remaining)).max(32));
            let [remaining, lanes] = [remaining, lanes].map(|count| b.resize(count, wide, false));
            let least = integers::extreme(b, Ult, remaining, lanes);
            b.resize(least, ty, false)
        }
        _ => return None,
    })
}

//! NVVM's intrinsics for what a warp or a block does together. Most take their mask of members first.

use spv_infer_ir::*;
use spv_infer_targets::lanes::truth;
use spv_infer_targets::native::unsupported;

use super::collectives;
use super::collectives::{DIRECTIONS, REDUCTIONS, TALLIES, VOTES, Vote};
use super::warps::{Members, Warp};
use crate::call::{CallLowering, Declaration, lowering};
use crate::tables::look_up;

/// Gives a value, and a predicate for the intrinsics that return one too.
type Collective = Box<dyn Fn(&mut Builder, &Warp, &[Value]) -> [Value; 2]>;

fn paired(emit: impl Fn(&mut Builder, &Warp, &[Value]) -> [Value; 2] + 'static) -> Collective {
    Box::new(emit)
}

fn single(emit: impl Fn(&mut Builder, &Warp, &[Value]) -> Value + 'static) -> Collective {
    paired(move |b, warp, args| [emit(b, warp, args); 2])
}

pub fn resolve(d: &Declaration, name: &str) -> Option<CallLowering> {
    let parts: Vec<&str> = name.split('.').filter(|&part| part != "aligned").collect();
    let (shape, operation) = of_warp(&parts).or_else(|| of_block(&parts))?;
    d.fits(shape)?;
    let warp = Warp::usual(d.profile);
    lowering(move |b, call| {
        let [value, predicate] = operation(b, &warp, &call.args);
        if call.ty == TypeId::VOID || b.ty(value) == call.ty {
            value
        } else if b.types.as_struct(call.ty).is_some() {
            let value = convert(b, value, b.types.member(call.ty, 0).ty);
            b.construct(call.ty, &[value, predicate])
        } else {
            convert(b, value, call.ty)
        }
    })
}

fn convert(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    if b.types.is_float(ty) { b.bitcast(value, ty) } else { b.resize(value, ty, false) }
}

/// The members, and the arguments after their mask.
fn members(args: &[Value], has_mask: bool) -> (Members, &[Value]) {
    if has_mask { (Members::Masked(args[0]), &args[1..]) } else { (Members::Present, args) }
}

fn of_warp(parts: &[&str]) -> Option<(&'static str, Collective)> {
    let has_mask = parts.contains(&"sync");
    Some(match *parts {
        // Two intrinsics of NVIDIA's own compiler have the kind as their second argument.
        ["shfl", "sync", "i32"] => ("?:iiiii", paired(shuffle_of_kind)),
        ["vote", "sync"] => ("?:iii", paired(vote_of_kind)),
        ["shfl", "sync", direction, _] | ["shfl", direction, _] => {
            let direction = look_up(&DIRECTIONS, direction)?;
            let shuffle = paired(move |b, warp, args| {
                let (members, args) = members(args, has_mask);
                let [value, amount, control] = leading(args);
                let word = b.bitcast(value, TypeId::I32);
                collectives::shuffle(b, warp, members, direction, [word, amount, control])
            });
            (if has_mask { "*:inii" } else { "*:nii" }, shuffle)
        }
        ["vote", kind, "sync"] | ["vote", kind] => {
            let kind = look_up(&VOTES, kind)?;
            let vote = single(move |b, warp, args| {
                let (members, args) = members(args, has_mask);
                collectives::vote(b, warp, members, kind, args[0])
            });
            (if has_mask { "i:ii" } else { "i:i" }, vote)
        }
        ["match", "any", "sync", _] => {
            ("i:ii", paired(|b, warp, args| collectives::match_any(b, warp, args[0], args[1])))
        }
        ["match", "all", "sync", _] => {
            ("?:ii", paired(|b, warp, args| collectives::match_all(b, warp, args[0], args[1])))
        }
        ["redux", "sync", name] => {
            let unsigned = name.strip_prefix('u');
            let op = look_up(&REDUCTIONS, unsigned.unwrap_or(name))?[usize::from(unsigned.is_none())];
            ("i:ii", single(move |b, _, args| collectives::reduce(b, args[1], op, args[0])))
        }
        ["activemask"] => ("i:", single(|b, warp, _| warp.active(b, Members::Present))),
        ["elect", "sync"] => ("?:i", paired(|b, warp, args| collectives::elect(b, warp, args[0]))),
        ["bar", "warp", "sync"] => ("v:i", single(|b, warp, args| warp.synchronise(b, Members::Masked(args[0])))),
        _ => return None,
    })
}

fn shuffle_of_kind(b: &mut Builder, warp: &Warp, args: &[Value]) -> [Value; 2] {
    let [mask, kind, word, amount, control] = leading(args);
    let Some(&(_, kind)) = b.as_bits(kind).and_then(|it| DIRECTIONS.get(it as usize)) else { return unknown_kind(b) };
    collectives::shuffle(b, warp, Members::Masked(mask), kind, [word, amount, control])
}

fn vote_of_kind(b: &mut Builder, warp: &Warp, args: &[Value]) -> [Value; 2] {
    let [mask, kind, vote] = leading(args);
    let Some(&(_, kind)) = b.as_bits(kind).and_then(|it| VOTES.get(it as usize)) else { return unknown_kind(b) };
    let result = collectives::vote(b, warp, Members::Masked(mask), kind, vote);
    if kind == Vote::Ballot { [result, b.undef(TypeId::BOOL)] } else { [b.undef(TypeId::I32), result] }
}

fn unknown_kind(b: &mut Builder) -> [Value; 2] {
    [TypeId::I32, TypeId::BOOL].map(|ty| unsupported(b, ty, "argument 2, the mode, must be a constant from 0 to 3"))
}

fn of_block(parts: &[&str]) -> Option<(&'static str, Collective)> {
    Some(match *parts {
        ["barrier", "cta", kind @ ("sync" | "arrive"), "all" | "count"] => {
            let party = if kind == "sync" { Party::Named } else { Party::Arriving };
            ("v:i v:ii", single(move |b, _, args| collectives::barrier(b, party, args[0], args.get(1).copied())))
        }
        ["barrier", "cta", "red", kind, "all"] => {
            let kind = look_up(&TALLIES, kind)?;
            ("i:ii", single(move |b, _, args| collectives::tally(b, kind, args[0], args[1])))
        }
        ["barrier0", kind] => {
            let kind = look_up(&TALLIES, kind)?;
            let tally = single(move |b, _, args| {
                let number = b.u32(0);
                let vote = truth(b, args[0]);
                collectives::tally(b, kind, number, vote)
            });
            ("i:i", tally)
        }
        _ => return None,
    })
}

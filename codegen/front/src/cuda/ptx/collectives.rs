//! The operands of the instructions that a warp or a block executes together.

use spv_infer_ir::*;

use super::step::PtxStep;
use super::types::PtxType;
use crate::cuda::collectives;
use crate::cuda::collectives::{DIRECTIONS, REDUCTIONS, TALLIES, VOTES, Vote};
use crate::cuda::warps::Members;

/// The operand after the first `others`.
fn mask(s: &mut PtxStep, others: usize) -> Option<Value> {
    s.take("sync").then_some(()).or_else(|| s.needs("`.sync`, and a mask of lanes as its last operand"))?;
    s.expect_operands(others + 1)?;
    s.read(others, PtxType::U32)
}

/// The instructions of devices before Volta have no mask.
fn members(s: &mut PtxStep, others: usize) -> Option<Members> {
    if s.has_operands(others) { Some(Members::Present) } else { mask(s, others).map(Members::Masked) }
}

/// Sets the first operand, and the predicate after the bar if there is one.
fn write_pair(s: &mut PtxStep, [word, predicate]: [Value; 2]) -> Option<()> {
    s.write_second(predicate)?;
    s.write(word, PtxType::U32)
}

pub fn shuffle(s: &mut PtxStep) -> Option<()> {
    let direction = s.expect_one(&DIRECTIONS)?;
    s.take("b32").then_some(())?;
    let members = members(s, 4)?;
    let operands = [s.read(1, PtxType::U32)?, s.read(2, PtxType::U32)?, s.read(3, PtxType::U32)?];
    let results = collectives::shuffle(s.b, s.warp, members, direction, operands);
    write_pair(s, results)
}

pub fn vote(s: &mut PtxStep) -> Option<()> {
    let kind = s.expect_one(&VOTES)?;
    let ty = s.ty().filter(|ty| ty.bits == if kind == Vote::Ballot { 32 } else { 1 })?;
    let members = members(s, 2)?;
    let vote = s.read(1, PtxType::PREDICATE)?;
    let result = collectives::vote(s.b, s.warp, members, kind, vote);
    s.write(result, ty)
}

pub fn match_values(s: &mut PtxStep) -> Option<()> {
    let needs_all = s.expect_one(&[("any", false), ("all", true)])?;
    let ty = s.ty().filter(|ty| ty.is_integer())?;
    let mask = mask(s, 2)?;
    let value = s.read(1, ty)?;
    if needs_all {
        let results = collectives::match_all(s.b, s.warp, mask, value);
        return write_pair(s, results);
    }
    let [alike, _] = collectives::match_any(s.b, s.warp, mask, value);
    s.write(alike, PtxType::U32).filter(|()| s.instruction.second.is_none())
}

/// `redux`
pub fn reduce(s: &mut PtxStep) -> Option<()> {
    let ty = s.ty().filter(|ty| ty.is_integer() && ty.bits == 32)?;
    let op = s.expect_one(&REDUCTIONS)?[usize::from(ty.is_signed())];
    let mask = mask(s, 2)?;
    let word = s.read(1, ty)?;
    let result = collectives::reduce(s.b, mask, op, word);
    s.write(result, ty)
}

/// `activemask` and `elect`
pub fn active_lanes(s: &mut PtxStep) -> Option<()> {
    if s.name == "activemask" {
        s.take("b32");
        s.expect_operands(1)?;
        let active = s.warp.active(s.b, Members::Present);
        return s.write(active, PtxType::U32);
    }
    let mask = mask(s, 1)?;
    let results = collectives::elect(s.b, s.warp, mask);
    write_pair(s, results)
}

/// `bar` and `barrier`
pub fn barrier(s: &mut PtxStep) -> Option<()> {
    if s.take("warp") {
        let mask = mask(s, 0)?;
        s.warp.synchronise(s.b, Members::Masked(mask));
        return Some(());
    }
    s.take("cta");
    s.take("aligned");
    if s.take("red") {
        let kind = s.expect_one(&TALLIES)?;
        let ty = s.ty()?;
        let [number, vote] = s.sources([PtxType::U32, PtxType::PREDICATE])?;
        let result = collectives::tally(s.b, kind, number, vote);
        return s.write(result, ty);
    }
    let party = s.expect_one(&[("sync", Party::Named), ("arrive", Party::Arriving)])?;
    let is_counted = party == Party::Arriving || !s.has_operands(1);
    let count = if is_counted { Some(s.expect_operands(2).and(s.read(1, PtxType::U32))?) } else { None };
    let number = s.read(0, PtxType::U32)?;
    collectives::barrier(s.b, party, number, count);
    Some(())
}

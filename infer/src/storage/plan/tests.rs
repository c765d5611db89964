//! Carries out random plans on paper, for every value of their terms, and checks which bytes they reach.

use fastrand::Rng;
use spv_infer_ir::{DataLayout, Layout, Member};

use super::*;

const NUMBERS: [TypeId; 7] = [TypeId::I8, TypeId::I16, TypeId::I32, TypeId::I64, TypeId::F16, TypeId::F32, TypeId::F64];

fn random_type(types: &mut Types, rng: &mut Rng, depth: u32) -> TypeId {
    let number = rng.choice(NUMBERS).unwrap();
    match rng.u32(0..if depth == 0 { 3 } else { 9 }) {
        0 | 1 => number,
        2 => types.vector(number, rng.u32(2..=4)),
        3..=5 => {
            let element = random_type(types, rng, depth - 1);
            types.array(element, rng.u64(1..=4))
        }
        kind => {
            let members: Vec<TypeId> = (0..rng.u32(1..=3)).map(|_| random_type(types, rng, depth - 1)).collect();
            if kind == 8 { packed_struct(types, &members) } else { types.tuple(&members) }
        }
    }
}

fn packed_struct(types: &mut Types, member_types: &[TypeId]) -> TypeId {
    let mut members = Vec::new();
    let mut size = 0;
    for &ty in member_types {
        members.push(Member { ty, offset: size });
        size += types.size(ty);
    }
    types.structure(StructType { name: None, members, layout: Layout { size, align: 1 }, block: false })
}

/// Strides are mostly the sizes of the type's own parts, since others seldom have a plan.
fn random_offset(types: &Types, storage: TypeId, rng: &mut Rng) -> ByteOffset {
    let mut sizes = vec![1, 2, 4, 6];
    let mut part = storage;
    let mut start = 0;
    while types.member_count(part) > 0 && rng.u32(0..5) > 0 {
        let member = types.member(part, rng.u64(0..types.member_count(part)));
        part = member.ty;
        start += member.offset as i64;
        sizes.extend([types.size(part) as i64; 3]);
    }
    let mut offset = ByteOffset::constant(if rng.bool() { start } else { start + rng.i64(-4..8) });
    for _ in 0..rng.u32(0..=2) {
        let low = rng.i64(-1..=1);
        let bounds = if rng.bool() { Bounds::Unknown } else { Bounds::Known(Interval::new(low, low + rng.i64(0..4))) };
        offset.add_term(rng.choice(&sizes).unwrap() * rng.choice([1, 1, 1, -1]).unwrap(), bounds);
    }
    offset
}

/// Every choice of a value for each term. One with no bounds takes those near 0.
fn valuations(bounds: &[Bounds]) -> Vec<Vec<i64>> {
    let mut all = vec![Vec::new()];
    for &bounds in bounds {
        let range = if let Bounds::Known(range) = bounds { range } else { Interval::new(-4, 9) };
        all = all.iter().flat_map(|head| (range.low..=range.high).map(|value| [head, &[value][..]].concat())).collect();
    }
    all
}

fn value_of(index: &Index, terms: &[i64]) -> i64 {
    index.constant + index.terms.iter().map(|&(term, factor)| terms[term] * factor).sum::<i64>()
}

fn is_padding(types: &Types, ty: TypeId, byte: u64) -> bool {
    let holder =
        types.members(ty).find(|member| (member.offset..member.offset + types.size(member.ty)).contains(&byte));
    match holder {
        Some(member) => is_padding(types, member.ty, byte - member.offset),
        None => types.member_count(ty) > 0,
    }
}

struct Replay<'t> {
    planner: Planner<'t>,
    terms: &'t [i64],
}

impl Replay<'_> {
    /// The member that the steps lead to, with its offset, and the terms with those that the steps added.
    fn follow(&self, steps: &[Step]) -> Result<(TypeId, i64, Vec<i64>), String> {
        let types = self.planner.types;
        let mut ty = self.planner.storage;
        let mut at = 0;
        let mut terms = self.terms.to_vec();
        for (position, step) in steps.iter().enumerate() {
            let subscript = match step {
                Step::Index(index) if types.as_struct(ty).is_some() && !index.terms.is_empty() => {
                    return Err("a struct's subscript is not constant".into());
                }
                Step::Index(index) => value_of(index, &terms),
                Step::Split { whole, parts, per_element } => {
                    let whole = value_of(whole, &terms);
                    let parts = value_of(parts, &terms);
                    if parts < 0 && !per_element.is_power_of_two() {
                        return Err("a negative number is divided as unsigned".into());
                    }
                    terms.push(parts.rem_euclid(*per_element as i64));
                    whole + parts.div_euclid(*per_element as i64)
                }
            };
            if position == 0 && self.planner.is_relative {
                ty = types.member(ty, 0).ty;
                at = subscript * types.size(ty) as i64;
            } else if (0..types.member_count(ty) as i64).contains(&subscript) {
                let member = types.member(ty, subscript as u64);
                ty = member.ty;
                at += member.offset as i64;
            } else {
                return Err(format!("subscript {subscript} is out of range"));
            }
        }
        Ok((ty, at, terms))
    }

    /// Checks that a plan reaches exactly `bytes` bytes at `start`, which are those of a `ty` or of a half of one.
    fn check(&self, plan: &Plan, ty: TypeId, start: i64, bytes: u64) -> Result<(), String> {
        let Planner { types, storage, is_relative } = self.planner;
        let is_right = match plan {
            Plan::Whole { steps, held } => {
                let (reached, at, _) = self.follow(steps)?;
                let can_bitcast = !types.is_aggregate(ty) && !types.is_aggregate(reached);
                reached == *held && at == start && types.store_size(reached) == bytes && (reached == ty || can_bitcast)
            }
            Plan::Inside { steps, word, byte } => {
                let (reached, at, terms) = self.follow(steps)?;
                let byte = value_of(byte, &terms);
                reached == *word && at + byte == start && byte >= 0 && byte as u64 + bytes <= types.size(reached)
            }
            Plan::Members(plans) => {
                for (plan, member) in plans.iter().zip(types.members(ty)) {
                    self.check(plan, member.ty, start + member.offset as i64, types.store_size(member.ty))?;
                }
                plans.len() as u64 == types.member_count(ty)
            }
            Plan::Halves(halves) => {
                self.check(&halves[0], TypeId::I32, start, bytes / 2)?;
                self.check(&halves[1], TypeId::I32, start + bytes as i64 / 2, bytes / 2)?;
                bytes.is_multiple_of(2)
            }
            Plan::Padding => {
                let holder = if is_relative { types.member(storage, 0).ty } else { storage };
                let size = types.size(holder) as i64;
                (start..start + bytes as i64).all(|byte| is_padding(types, holder, byte.rem_euclid(size) as u64))
            }
            // Only accesses that are inside the object are replayed.
            Plan::Outside => false,
        };
        if is_right { Ok(()) } else { Err(format!("{plan:?} misses {bytes} bytes at {start}")) }
    }
}

/// Returns how many values of the terms put the access inside the object.
fn check_plan(planner: Planner, offset: &ByteOffset, ty: TypeId, plan: &Plan) -> usize {
    let types = planner.types;
    let bytes = types.store_size(ty);
    let mut replayed = 0;
    for terms in valuations(&offset.bounds) {
        let start = value_of(&offset.sum, &terms);
        if planner.is_relative || start >= 0 && start as u64 + bytes <= types.size(planner.storage) {
            replayed += 1;
            if let Err(problem) = (Replay { planner, terms: &terms }).check(plan, ty, start, bytes) {
                panic!("{problem}: {:?} at {offset:?} with {terms:?} in {:?}", types[ty], types[planner.storage]);
            }
        }
    }
    replayed
}

#[test]
fn a_plan_reaches_the_bytes_that_are_accessed() {
    let mut rng = Rng::with_seed(1);
    let mut types = Types::new(DataLayout::parse("e-i64:64"));
    let mut kinds = Vec::new();
    for _ in 0..20_000 {
        let is_relative = rng.u32(0..5) == 0;
        let declared = random_type(&mut types, &mut rng, 3);
        let offset = random_offset(&types, declared, &mut rng);
        let storage = if is_relative { types.array(declared, 0) } else { declared };
        let depth = rng.u32(0..2);
        let ty = random_type(&mut types, &mut rng, depth);
        let planner = Planner { types: &types, storage, is_relative };
        if let Some(plan) = planner.plan(&offset, ty)
            && check_plan(planner, &offset, ty, &plan) > 0
            && !kinds.contains(&std::mem::discriminant(&plan))
        {
            kinds.push(std::mem::discriminant(&plan));
        }
    }
    assert_eq!(kinds.len(), 5, "each kind of plan but `Outside` has been replayed");
}

#[test]
fn words_have_a_plan_for_every_access() {
    let mut rng = Rng::with_seed(2);
    let mut types = Types::new(DataLayout::parse("e-i64:64"));
    let quad = types.vector(TypeId::I32, 4);
    for _ in 0..2000 {
        let word = rng.choice([TypeId::I32, TypeId::I64, quad]).unwrap();
        let storage = if rng.u32(0..8) == 0 { word } else { types.array(word, rng.u64(2..10)) };
        let offset = random_offset(&types, storage, &mut rng);
        let ty = random_type(&mut types, &mut rng, 1);
        let planner = Planner { types: &types, storage, is_relative: false };
        let plan = planner.plan(&offset, ty);
        let plan = plan.unwrap_or_else(|| panic!("{:?} at {offset:?} in {:?}", types[ty], types[storage]));
        check_plan(planner, &offset, ty, &plan);
    }
}

//! What uses say about the memory behind a pointer, and the type that best explains it.

use std::cmp::Ordering;

use super::locate::{Path, first_members};
use crate::ir::{FuncId, InstId, Layout, Member, StructType, Type, TypeId, Types};

/// A pointer keeps this many facts, which bounds the work for each constraint.
const MOST_FACTS: usize = 64;

/// An instruction of the module.
pub type Site = (FuncId, InstId);

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The distinct strides by which an offset varies, largest first and then zeros. Any more fold into the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Strides([u32; 3]);

impl Strides {
    pub fn of(strides: &[i64]) -> Self {
        strides.iter().fold(Self::default(), |all, stride| all.with(stride.unsigned_abs()))
    }

    pub fn with(self, stride: u64) -> Self {
        let stride = u32::try_from(stride).unwrap_or_else(|_| gcd(stride, 1 << 31) as u32);
        if stride == 0 || self.0.contains(&stride) {
            return self;
        }
        let mut all = [self.0[0], self.0[1], self.0[2], stride];
        all.sort_unstable_by(|a, b| b.cmp(a));
        Self([all[0], all[1], gcd(all[2].into(), all[3].into()) as u32])
    }

    pub fn and(self, other: Self) -> Self {
        other.iter().fold(self, Self::with)
    }

    pub fn iter(self) -> impl Iterator<Item = u64> {
        self.0.into_iter().map(u64::from).take_while(|&stride| stride != 0)
    }

    /// The offset varies by multiples of this, or not at all if it is 0.
    pub fn gcd(self) -> u64 {
        self.iter().fold(0, gcd)
    }

    pub fn signed(self) -> [i64; 3] {
        self.0.map(i64::from)
    }
}

/// A `ty` lies at `offset` from a pointer, give or take any multiples of the strides.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub offset: i64,
    pub strides: Strides,
    pub ty: TypeId,
    /// How many uses say so.
    pub weight: u32,
    pub cause: Site,
}

impl Fact {
    pub fn new(ty: TypeId, cause: Site) -> Self {
        Self { offset: 0, strides: Strides::default(), ty, weight: 1, cause }
    }

    /// The same fact, seen from a pointer that is this far before.
    pub fn behind(self, offset: i64, strides: Strides) -> Self {
        Self { offset: self.offset.wrapping_add(offset), strides: self.strides.and(strides), ..self }
    }

    pub fn is_element_of(&self, types: &Types, ty: TypeId) -> bool {
        let size = types.size(ty).max(1);
        self.ty == ty && self.offset % size as i64 == 0 && self.strides.iter().all(|stride| stride % size == 0)
    }

    /// `may_step` lets the pointer be one into an array of `pointee`.
    pub fn is_explained_by(&self, types: &Types, pointee: TypeId, may_step: bool) -> bool {
        if may_step && self.is_element_of(types, pointee) {
            return true;
        }
        let path = Path::to_offset(types, pointee, self.offset, &self.strides.signed());
        path.is_some_and(|path| {
            (may_step || path.step.is_zero()) && first_members(types, path.end).any(|ty| ty == self.ty)
        })
    }
}

/// A total order on types that does not depend on their ids. The greater type wins a tie.
pub fn rank(types: &Types, a: TypeId, b: TypeId) -> Ordering {
    let key =
        |ty| (types.size(ty), types.is_aggregate(ty), types.has_pointers(ty), types.is_float(ty), types.lane_bits(ty));
    if a == b { Ordering::Equal } else { key(a).cmp(&key(b)).then_with(|| types.show(b).cmp(&types.show(a))) }
}

/// Merges equal facts, and keeps a bounded number of them.
pub fn condense(types: &Types, facts: &mut Vec<Fact>) {
    if facts.len() < 2 {
        return;
    }
    // Front ends spell a stride as an array of bytes, which says nothing where some use has a type.
    let is_byte_array = |fact: &Fact| matches!(types[fact.ty], Type::Array(TypeId::I8, _));
    if facts.iter().any(|fact| fact.ty != TypeId::I8 && !is_byte_array(fact)) {
        facts.retain(|fact| !is_byte_array(fact));
    }
    let merge = |facts: &mut Vec<Fact>| {
        let place = |fact: &Fact| (fact.offset.unsigned_abs(), fact.offset, fact.strides);
        facts.sort_unstable_by(|a, b| {
            place(a).cmp(&place(b)).then_with(|| rank(types, b.ty, a.ty)).then(a.cause.cmp(&b.cause))
        });
        facts.dedup_by(|next, kept| {
            let is_same = place(next) == place(kept) && next.ty == kept.ty;
            kept.weight = kept.weight.saturating_add(if is_same { next.weight } else { 0 });
            is_same
        });
    };
    merge(facts);
    // Facts of one type are an array, if one says so or there are very many. Otherwise the nearest say the most.
    let nearest = facts[0];
    let size = types.size(nearest.ty);
    let is_array = facts.len() > MOST_FACTS || facts.iter().any(|fact| fact.strides.gcd() == size);
    if is_array && facts.iter().all(|fact| fact.is_element_of(types, nearest.ty)) {
        let strides = facts.iter().fold(Strides::default().with(size), |all, fact| all.and(fact.strides));
        facts[0] = Fact { strides, weight: total_weight(facts).try_into().unwrap_or(u32::MAX), ..nearest };
        facts.truncate(1);
    }
    facts.truncate(MOST_FACTS);
}

pub fn total_weight(facts: &[Fact]) -> u64 {
    facts.iter().map(|fact| u64::from(fact.weight)).sum()
}

pub fn explained_weight(types: &Types, facts: &[Fact], pointee: TypeId, may_step: bool) -> u64 {
    facts.iter().filter(|fact| fact.is_explained_by(types, pointee, may_step)).map(|fact| u64::from(fact.weight)).sum()
}

/// The type that explains the most: one that a use names, or else a struct built from the offsets.
pub fn best_type(types: &mut Types, facts: &[Fact]) -> Option<TypeId> {
    let first = facts.first()?.ty;
    let period = facts.iter().filter_map(|fact| fact.strides.iter().next()).fold(0, gcd);
    if facts.iter().all(|fact| fact.is_element_of(types, first)) {
        // An array's pointers share a pointee, and a struct's need not. So only a stride makes pointers an array.
        let may_differ = types.is_pointer(first) && facts.len() > 1 && period != types.size(first);
        let apart = may_differ.then(|| build_struct(types, facts, period)).flatten();
        let is_enough = |&built: &TypeId| explained_weight(types, facts, built, period != 0) == total_weight(facts);
        return Some(apart.filter(|&built| types.member_count(built) > 1).filter(is_enough).unwrap_or(first));
    }
    let mut named: Vec<TypeId> = facts.iter().map(|fact| fact.ty).collect();
    named.sort_unstable();
    named.dedup();
    let scored = named.into_iter().map(|ty| (explained_weight(types, facts, ty, true), ty));
    let mut best = scored.max_by(|a, b| a.0.cmp(&b.0).then_with(|| rank(types, a.1, b.1)))?;
    for period in [period, 0] {
        if best.0 < total_weight(facts)
            && let Some(built) = build_struct(types, facts, period)
        {
            let weight = explained_weight(types, facts, built, period != 0);
            best = if weight > best.0 { (weight, built) } else { best };
        }
    }
    Some(best.1)
}

/// A struct of `period` bytes, or if that is 0 of as many as its members need.
fn build_struct(types: &mut Types, facts: &[Fact], period: u64) -> Option<TypeId> {
    struct Slot {
        member: Member,
        repeats: bool,
    }
    let mut ranked = facts.to_vec();
    ranked.sort_by(|a, b| rank(types, b.ty, a.ty).then(b.weight.cmp(&a.weight)));
    let mut slots: Vec<Slot> = Vec::new();
    for fact in ranked {
        let Layout { size, align } = types.layout(fact.ty);
        let Ok(offset) = u32::try_from(if period == 0 { fact.offset } else { fact.offset.rem_euclid(period as i64) })
        else {
            continue;
        };
        let (offset, repeats) =
            (u64::from(offset), fact.strides.iter().any(|stride| period == 0 || stride % period != 0));
        let fits = size != 0
            && offset % align == 0
            && period.is_multiple_of(align)
            && (period == 0 || offset + size <= period);
        let overlaps = |slot: &&mut Slot| {
            slot.member.offset < offset + size && offset < slot.member.offset + types.size(slot.member.ty)
        };
        match slots.iter_mut().find(overlaps) {
            Some(slot) => slot.repeats |= repeats && slot.member.ty == fact.ty,
            None if fits => slots.push(Slot { member: Member { ty: fact.ty, offset }, repeats }),
            None => {}
        }
    }
    slots.sort_by_key(|slot| slot.member.offset);
    let last = slots.last()?.member;
    let align = slots.iter().map(|slot| types.align(slot.member.ty)).max()?;
    let size = if period == 0 { (last.offset + types.size(last.ty)).next_multiple_of(align) } else { period };
    let (mut members, mut rest) = (Vec::new(), &slots[..]);
    while let [Slot { member, repeats }, after @ ..] = rest {
        rest = after;
        let mut member = *member;
        if *repeats {
            // An array runs on, over members of its own type, up to the next of another.
            let stride = types.size(member.ty);
            rest = &rest[rest
                .iter()
                .take_while(|slot| slot.member.ty == member.ty && (slot.member.offset - member.offset) % stride == 0)
                .count()..];
            let count = (rest.first().map_or(size, |next| next.member.offset) - member.offset) / stride;
            if count > 1 || rest.is_empty() {
                member.ty = types.intern(Type::Array(member.ty, count));
            }
        }
        members.push(member);
    }
    Some(types.structure(StructType { name: None, members, layout: Layout { size, align }, block: false }))
}

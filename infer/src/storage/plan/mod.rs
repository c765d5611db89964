//! Plans one access to an object of a given storage type, by delinearising its byte offset into subscripts.
//!
//! The planner descends the type for as long as the accessed bytes surely lie in one member. If it cannot reach a
//! value of their size, it splits the access and plans each piece. In an array of `{ float, [2 x i16] }`:
//!
//! | Access | Plan |
//! |---|---|
//! | `i32` at `8n` | the whole of `[n].0`, bitcast |
//! | `i8` at `8n + 5` | inside `[n].1[0]`, from its byte 1 |
//! | `i32` at `8n + 4` | two halves, `[n].1[0]` and `[n].1[1]` |
//! | `i16` at `2n` | none, since the member is not known |
//!
//! Any access to an array of words has a plan, so that is what an object becomes when its own type has none. A plan
//! may assume that the access is inside the object, because any other is undefined behaviour.

#[cfg(test)]
mod tests;

use smallvec::SmallVec;
use spv_infer_ir::{StructType, Type, TypeId, Types};

use crate::regions::Interval;
use crate::{Index, first_member, gcd};

/// What is known of the value of one of an offset's terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    Unknown,
    Known(Interval),
    /// A subscript of a language in which it must stay inside its array.
    Subscript,
}

/// An offset in bytes, as a constant plus a multiple of each of some values, its terms.
#[derive(Clone, Debug, Default)]
pub struct ByteOffset {
    pub sum: Index,
    /// One for each term that has been numbered, even if it is not, or no longer, in the sum.
    pub bounds: SmallVec<[Bounds; 4]>,
}

/// One subscript of an access chain.
#[derive(Clone, Debug)]
pub enum Step {
    Index(Index),
    /// The index is `whole + ⌊parts / per_element⌋`, and the remainder becomes the next term. Unless `per_element` is
    /// a power of two, `parts` is not negative.
    Split {
        whole: Index,
        parts: Index,
        per_element: u64,
    },
}

pub type Steps = SmallVec<[Step; 2]>;

#[derive(Clone, Debug)]
pub enum Plan {
    /// A value of type `held` is there, and has the same bytes.
    Whole { steps: Steps, held: TypeId },
    /// The bytes lie in a wider number, from this byte on.
    Inside { steps: Steps, word: TypeId, byte: Index },
    /// One plan for each member or lane.
    Members(Vec<Plan>),
    /// The low half and the high half, each in an `i32`.
    Halves(Box<[Plan; 2]>),
    /// The bytes are padding, which the storage type does not keep.
    Padding,
    /// The bytes are outside the object, so the access never happens.
    Outside,
}

impl Plan {
    /// Calls `visit` on each plan in this one that is not made of smaller ones.
    pub fn pieces(&self, visit: &mut impl FnMut(&Self)) {
        let parts = match self {
            Self::Members(plans) => &plans[..],
            Self::Halves(plans) => &plans[..],
            piece => return visit(piece),
        };
        for part in parts {
            part.pieces(visit);
        }
    }

    /// How many of its steps divide an index at run time.
    pub fn splits(&self) -> usize {
        let mut count = 0;
        self.pieces(&mut |piece| {
            if let Self::Whole { steps, .. } | Self::Inside { steps, .. } = piece {
                count += steps.iter().filter(|step| matches!(step, Step::Split { .. })).count();
            }
        });
        count
    }
}

/// What to make of a term whose bounds are `Bounds::Subscript`.
#[derive(Clone, Copy, PartialEq)]
enum Subscripts {
    /// It stays in the array that its first element is in, so for finding that array it counts as 0.
    Trusted,
    Unbounded,
}

impl ByteOffset {
    pub fn constant(constant: i64) -> Self {
        Self { sum: Index { constant, terms: SmallVec::new() }, bounds: SmallVec::new() }
    }

    /// Numbers one more term, and adds `stride` times it.
    pub fn add_term(&mut self, stride: i64, bounds: Bounds) {
        if stride != 0 {
            self.sum.terms.push((self.bounds.len(), stride));
        }
        self.bounds.push(bounds);
    }

    fn moved(&self, bytes: u64) -> Self {
        let mut moved = self.clone();
        moved.sum.constant = moved.sum.constant.wrapping_add_unsigned(bytes);
        moved
    }

    fn range(&self, subscripts: Subscripts) -> Option<Interval> {
        let mut range = Interval::exactly(self.sum.constant);
        for &(term, stride) in &self.sum.terms {
            match self.bounds[term] {
                Bounds::Known(values) => range = range.plus(values.times(stride)?)?,
                Bounds::Subscript if subscripts == Subscripts::Trusted => {}
                Bounds::Subscript | Bounds::Unknown => return None,
            }
        }
        Some(range)
    }

    /// Whether `bytes` bytes at this offset surely lie within the first `room`.
    fn fits(&self, bytes: u64, room: u64, subscripts: Subscripts) -> bool {
        self.range(subscripts).is_some_and(|range| range.low >= 0 && (range.high as u64).saturating_add(bytes) <= room)
    }

    fn has_subscript(&self) -> bool {
        self.sum.terms.iter().any(|&(term, _)| self.bounds[term] == Bounds::Subscript)
    }
}

#[derive(Clone, Copy)]
pub struct Planner<'t> {
    pub types: &'t Types,
    pub storage: TypeId,
    /// The pointer is into the middle of an array, so the offset may be negative.
    pub is_relative: bool,
}

/// The outcome of going down one level of a type.
enum Descent {
    /// The bytes are in this member, and the offset now counts from there.
    Into {
        step: Step,
        member: TypeId,
    },
    Padding,
    /// They may be in several members, or partly in one.
    Straddles,
}

impl Planner<'_> {
    /// `None` if the storage type cannot serve an access to a `ty` at this offset.
    pub fn plan(self, offset: &ByteOffset, ty: TypeId) -> Option<Plan> {
        debug_assert!(offset.sum.terms.iter().all(|&(term, stride)| term < offset.bounds.len() && stride != 0));
        self.plan_bytes(offset, ty, self.types.store_size(ty))
    }

    /// `bytes` is less than `ty`'s size for a half of a number, which is held in an `i32` however small it is.
    fn plan_bytes(self, offset: &ByteOffset, ty: TypeId, bytes: u64) -> Option<Plan> {
        if let Some(plan) = self.plan_one_piece(offset.clone(), ty, bytes) {
            return Some(plan);
        }
        if self.types.is_aggregate(ty) || self.types.is_vector(ty) {
            let plans = self.types.members(ty).map(|member| self.plan(&offset.moved(member.offset), member.ty));
            return Some(Plan::Members(plans.collect::<Option<_>>()?));
        }
        if bytes <= 1 {
            return None;
        }
        let half = bytes / 2;
        let low = self.plan_bytes(offset, TypeId::I32, half)?;
        let high = self.plan_bytes(&offset.moved(half), TypeId::I32, half)?;
        Some(Plan::Halves(Box::new([low, high])))
    }

    /// `None` asks for smaller pieces.
    fn plan_one_piece(self, mut offset: ByteOffset, ty: TypeId, bytes: u64) -> Option<Plan> {
        let types = self.types;
        let room = if is_unbounded(types, self.storage) { i64::MAX } else { types.size(self.storage) as i64 };
        if !self.is_relative
            && let Some(range) = offset.range(Subscripts::Unbounded)
            && (range.low >= room || range.high.saturating_add_unsigned(bytes) <= 0)
        {
            return Some(Plan::Outside);
        }
        // An access as large as the object can only be at its start.
        if bytes as i64 == room && !offset.sum.terms.is_empty() {
            offset.sum = Index::default();
        }
        let mut current = self.storage;
        let mut steps = Steps::new();
        loop {
            if offset.sum.is_zero() && self.can_stand_for(current, ty, bytes) {
                return Some(Plan::Whole { steps, held: current });
            }
            let descent = match &types[current] {
                Type::Struct(fields) => self.enter_struct(&mut offset, current, fields, bytes),
                Type::Array(..) | Type::SpecArray(..) | Type::Vector(..) => {
                    let may_be_negative = self.is_relative && steps.is_empty();
                    self.enter_array(&mut offset, current, bytes, may_be_negative)
                }
                Type::Int(16..) | Type::Float(32) => {
                    let is_small_number = !types.is_aggregate(ty) && matches!(bytes, 0..=2 | 4);
                    // A subscript was trusted to stay in an array, and a number is none.
                    let is_inside = is_small_number && bytes < types.size(current) && !offset.has_subscript();
                    return is_inside.then_some(Plan::Inside { steps, word: current, byte: offset.sum });
                }
                _ => return None,
            };
            match descent {
                Descent::Into { step, member } => {
                    steps.push(step);
                    current = member;
                }
                Descent::Padding => return Some(Plan::Padding),
                Descent::Straddles => return None,
            }
        }
    }

    /// Whether a `held` can be accessed in place of `bytes` bytes of a `wanted`, directly or with a bitcast.
    fn can_stand_for(self, held: TypeId, wanted: TypeId, bytes: u64) -> bool {
        let types = self.types;
        if types.store_size(held) != bytes || is_unbounded(types, held) {
            return false;
        }
        let has_bits = |ty| !types.is_aggregate(ty) && ty != TypeId::BOOL;
        // A vector of one lane is entered, and not bitcast to its lane.
        let is_own_lane = first_member(types, held).is_some_and(|(_, lane)| lane == wanted);
        held == wanted || has_bits(held) && has_bits(wanted) && !is_own_lane
    }

    /// A struct's subscript must be a constant, so every value of the offset must lead to the same member.
    fn enter_struct(self, offset: &mut ByteOffset, ty: TypeId, fields: &StructType, bytes: u64) -> Descent {
        let types = self.types;
        // An access that happens at all is inside the struct, which bounds an offset that has no bounds of its own.
        let last = if is_unbounded(types, ty) { i64::MAX } else { fields.layout.size as i64 - bytes as i64 };
        let (low, high) = match offset.range(Subscripts::Trusted) {
            Some(range) => (range.low.max(0), range.high.min(last).max(range.low)),
            None => (0, last),
        };
        let access_end = (high as u64).saturating_add(bytes);
        // The candidate is the last member that starts no later than the access may.
        let next = fields.members.partition_point(|member| member.offset as i64 <= low);
        if let Some(position) = next.checked_sub(1) {
            let member = fields.members[position];
            let end = if is_unbounded(types, member.ty) { u64::MAX } else { member.offset + types.size(member.ty) };
            if (low as u64) < end {
                if access_end > end {
                    return Descent::Straddles;
                }
                offset.sum.constant = offset.sum.constant.wrapping_sub_unsigned(member.offset);
                let step = Step::Index(Index { constant: position as i64, ..Index::default() });
                return Descent::Into { step, member: member.ty };
            }
        }
        let padding_end = fields.members.get(next).map_or(fields.layout.size, |member| member.offset);
        if access_end <= padding_end { Descent::Padding } else { Descent::Straddles }
    }

    /// Takes the subscript of an array or a vector out of the offset.
    fn enter_array(self, offset: &mut ByteOffset, ty: TypeId, bytes: u64, may_be_negative: bool) -> Descent {
        let types = self.types;
        // A vector of three has room for a fourth lane, which is padding, and which no subscript may name.
        let lanes_end = types.store_size(ty);
        if types.is_vector(ty) && types.lanes(ty) == 3 && !offset.fits(bytes, lanes_end, Subscripts::Trusted) {
            let is_padding = offset.fits(bytes, types.size(ty), Subscripts::Unbounded)
                && offset.range(Subscripts::Unbounded).is_some_and(|range| range.low as u64 >= lanes_end);
            return if is_padding { Descent::Padding } else { Descent::Straddles };
        }
        let Some((_, element)) = first_member(types, ty) else { return Descent::Straddles };
        let size = types.size(element);
        let original = offset.sum.clone();
        let whole = offset.sum.take_multiples(size as i64);
        // A subscript that is left can stay inside the element only if that has arrays of its own.
        let is_scalar = first_member(types, element).is_none();
        if offset.fits(bytes, size, if is_scalar { Subscripts::Unbounded } else { Subscripts::Trusted }) {
            return Descent::Into { step: Step::Index(whole), member: element };
        }

        // What is left may run past the element, as `a[0][j]` runs into later rows. So it is counted in the largest
        // unit that divides its strides and the element, and divided at run time.
        let unit = offset.sum.terms.iter().fold(size, |unit, &(_, stride)| gcd(unit, stride.unsigned_abs()));
        let per_element = size / unit;
        // A shift rounds a negative number down, but an unsigned division needs the whole offset, which is not negative.
        let (whole, mut rest) = match per_element.is_power_of_two() {
            true => (whole, offset.sum.clone()),
            false if may_be_negative => return Descent::Straddles,
            false => (Index::default(), original),
        };
        let parts = rest.take_multiples(unit as i64);
        debug_assert!(rest.terms.is_empty(), "the unit divides every stride");
        if rest.constant as u64 + bytes > unit {
            return Descent::Straddles;
        }
        offset.sum = rest;
        offset.add_term(unit as i64, Bounds::Known(Interval::new(0, per_element as i64 - 1)));
        Descent::Into { step: Step::Split { whole, parts, per_element }, member: element }
    }
}

/// Whether a type ends in an array whose length only the host knows.
pub fn is_unbounded(types: &Types, ty: TypeId) -> bool {
    match &types[ty] {
        Type::Array(_, 0) | Type::SpecArray(..) => true,
        Type::Struct(fields) => fields.members.last().is_some_and(|last| is_unbounded(types, last.ty)),
        _ => false,
    }
}

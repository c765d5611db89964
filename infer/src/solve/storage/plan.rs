//! Plans one access to an object of a given storage type. Any access to an array of words has a plan.

use smallvec::SmallVec;

use crate::ir::{Type, TypeId, Types};
use crate::solve::gcd;
use crate::solve::locate::{Index, first_member};
use crate::solve::regions::Range;

/// What is known of one of the values that an offset counts in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    Unknown,
    Known(Range),
    /// A subscript of a language in which it must stay inside its array.
    Subscript,
}

/// A byte offset. A step that splits a value adds a term.
#[derive(Clone, Debug, Default)]
pub struct ByteOffset {
    pub offset: Index,
    pub bounds: SmallVec<[Bounds; 4]>,
}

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

#[derive(Clone, Copy)]
pub struct Planner<'t> {
    pub types: &'t Types,
    pub storage: TypeId,
    /// The pointer is into the middle of an array, so the offset may be negative.
    pub is_relative: bool,
}

impl ByteOffset {
    fn moved(&self, by: u64) -> Self {
        Self {
            offset: Index { constant: self.offset.constant.wrapping_add(by as i64), ..self.offset.clone() },
            ..self.clone()
        }
    }

    /// With `trusting`, a subscript counts as 0.
    fn range(&self, trusting: bool) -> Option<Range> {
        self.offset.terms.iter().try_fold((self.offset.constant, self.offset.constant), |sum, &(term, stride)| {
            let (low, high) = match self.bounds[term] {
                Bounds::Known((low, high)) => (low.checked_mul(stride)?, high.checked_mul(stride)?),
                Bounds::Subscript if trusting => (0, 0),
                _ => return None,
            };
            Some((sum.0.checked_add(low.min(high))?, sum.1.checked_add(low.max(high))?))
        })
    }

    fn fits(&self, bytes: u64, room: u64, trusting: bool) -> bool {
        self.range(trusting).is_some_and(|(low, high)| low >= 0 && (high as u64).saturating_add(bytes) <= room)
    }
}

impl Planner<'_> {
    pub fn plan(self, place: &ByteOffset, ty: TypeId) -> Option<Plan> {
        self.piece(place, ty, self.types.store_size(ty))
    }

    fn piece(self, place: &ByteOffset, ty: TypeId, bytes: u64) -> Option<Plan> {
        if let Some(plan) = self.locate(place.clone(), ty, bytes) {
            return Some(plan);
        }
        let types = self.types;
        if types.is_aggregate(ty) || types.is_vector(ty) {
            return types
                .members(ty)
                .map(|member| self.plan(&place.moved(member.offset), member.ty))
                .collect::<Option<_>>()
                .map(Plan::Members);
        }
        let half = |which| (bytes > 1).then(|| self.piece(&place.moved(which * bytes / 2), TypeId::I32, bytes / 2))?;
        Some(Plan::Halves(Box::new([half(0)?, half(1)?])))
    }

    /// Descends for as long as the bytes lie in one member. `None` asks for a smaller piece.
    fn locate(self, mut place: ByteOffset, ty: TypeId, bytes: u64) -> Option<Plan> {
        let types = self.types;
        let (mut current, mut steps) = (self.storage, Steps::new());
        let is_number = |ty| !types.is_aggregate(ty) && ty != TypeId::BOOL;
        let room = if is_unbounded(types, current) { i64::MAX } else { types.size(current) as i64 };
        if !self.is_relative
            && place.range(false).is_some_and(|(low, high)| low >= room || high.saturating_add(bytes as i64) <= 0)
        {
            return Some(Plan::Outside);
        }
        if bytes as i64 == room && !place.offset.terms.is_empty() {
            place.offset = Index::default();
        }
        loop {
            let is_same_size = types.store_size(current) == bytes && !is_unbounded(types, current);
            let converts =
                is_number(current) && is_number(ty) && first_member(types, current).is_none_or(|lane| lane.1 != ty);
            if place.offset.is_zero() && is_same_size && (current == ty || converts) {
                return Some(Plan::Whole { steps, held: current });
            }
            match &types[current] {
                Type::Struct(fields) => {
                    // An access that happens at all is inside the struct.
                    let last =
                        if is_unbounded(types, current) { i64::MAX } else { fields.layout.size as i64 - bytes as i64 };
                    let (low, high) =
                        place.range(true).map_or((0, last), |(low, high)| (low.max(0), high.min(last).max(low)));
                    let next = fields.members.partition_point(|member| member.offset as i64 <= low);
                    let member = next.checked_sub(1).map(|position| fields.members[position]);
                    let end = member.map_or(0, |it| {
                        if is_unbounded(types, it.ty) { u64::MAX } else { it.offset + types.size(it.ty) }
                    });
                    let reach = (high as u64).saturating_add(bytes);
                    if low as u64 >= end {
                        return (reach <= fields.members.get(next).map_or(fields.layout.size, |it| it.offset))
                            .then_some(Plan::Padding);
                    }
                    let member = member.filter(|_| reach <= end)?;
                    steps.push(Step::Index(Index { constant: next as i64 - 1, ..Index::default() }));
                    (current, place.offset.constant) =
                        (member.ty, place.offset.constant.wrapping_sub(member.offset as i64));
                }
                Type::Array(..) | Type::SpecArray(..) | Type::Vector(..) => {
                    if types.is_vector(current)
                        && !place.fits(bytes, types.store_size(current), true)
                        && types.lanes(current) == 3
                    {
                        let is_after =
                            place.range(false).is_some_and(|range| range.0 as u64 >= types.store_size(current));
                        return (is_after && place.fits(bytes, types.size(current), false)).then_some(Plan::Padding);
                    }
                    current = first_member(types, current)?.1;
                    steps.push(self.element(&mut place, current, bytes, self.is_relative && steps.is_empty())?);
                }
                Type::Int(16..) | Type::Float(32)
                    if !types.is_aggregate(ty) && bytes < types.size(current) && bytes <= 4 =>
                {
                    let is_exact = !place.offset.terms.iter().any(|&(term, _)| place.bounds[term] == Bounds::Subscript);
                    return (is_exact && bytes != 3).then_some(Plan::Inside {
                        steps,
                        word: current,
                        byte: place.offset,
                    });
                }
                _ => return None,
            }
        }
    }

    /// Takes the element's index out of the offset, if the bytes lie in one element.
    fn element(self, place: &mut ByteOffset, element: TypeId, bytes: u64, may_be_negative: bool) -> Option<Step> {
        let size = self.types.size(element);
        let all = place.offset.clone();
        let whole = place.offset.take_multiples(size as i64);
        let is_scalar = first_member(self.types, element).is_none();
        if place.fits(bytes, size, !is_scalar) {
            return Some(Step::Index(whole));
        }
        let unit = place.offset.terms.iter().fold(size, |unit, term| gcd(unit, term.1.unsigned_abs()));
        let per_element = size / unit;
        let (whole, mut rest) =
            if per_element.is_power_of_two() { (whole, place.offset.clone()) } else { (Index::default(), all) };
        let parts = rest.take_multiples(unit as i64);
        if rest.constant as u64 + bytes > unit || may_be_negative && !per_element.is_power_of_two() {
            return None;
        }
        place.offset =
            Index { constant: rest.constant, terms: [(place.bounds.len(), unit as i64)].into_iter().collect() };
        place.bounds.push(Bounds::Known((0, per_element as i64 - 1)));
        Some(Step::Split { whole, parts, per_element })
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

impl Plan {
    /// The plans that touch memory, or would.
    pub fn pieces(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Members(plans) => plans.iter().for_each(|plan| plan.pieces(visit)),
            Self::Halves(plans) => plans.iter().for_each(|plan| plan.pieces(visit)),
            piece => visit(piece),
        }
    }
}

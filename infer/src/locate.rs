//! Finds what lies at a byte offset inside a type, and the indices that lead there.
//!
//! This is delinearisation. At each level of the type, the terms that count whole elements become that level's index:
//!
//! ```text
//! 4 + 16i + 8j in { [2 x { float, i32 }] }       step i, then the indices 0, j, 1
//! ```

use smallvec::SmallVec;
use spv_infer_ir::{Offset, Type, TypeId, Types};

/// `constant + Σ factor × the term's index`, where each term is named by its position among the strides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Index {
    pub constant: i64,
    pub terms: SmallVec<[(usize, i64); 2]>,
}

impl Index {
    pub fn is_zero(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }
}

/// A way from a pointer to something at an offset from it.
#[derive(Clone, Debug)]
pub struct MemberPath {
    /// Counts whole pointees.
    pub step: Index,
    pub indices: SmallVec<[Index; 2]>,
    pub end: TypeId,
    /// Whether `end` may have neighbours of its own type, as an array's element has.
    pub is_element: bool,
}

impl MemberPath {
    /// The path to the outermost type that starts at `constant + Σ index × stride`, whatever the indices are.
    pub fn to_offset(types: &Types, pointee: TypeId, constant: i64, strides: &[i64]) -> Option<Self> {
        let terms = strides.iter().copied().enumerate().filter(|term| term.1 != 0).collect();
        let mut rest = Index { constant, terms };
        let mut path = Self { step: Index::default(), indices: SmallVec::new(), end: pointee, is_element: true };
        let size = types.size(pointee) as i64;
        // In `array[i - 1]`, the -1 belongs to the index and not to a step back over the whole array.
        let is_inside = matches!(types[pointee], Type::Array(..))
            && !rest.terms.is_empty()
            && rest.terms.iter().all(|term| size == 0 || term.1 % size != 0);
        if size != 0 && !is_inside {
            path.step = rest.take_multiples(size);
        }
        while !rest.is_zero() {
            let (index, member) = match &types[path.end] {
                Type::Struct(fields) => {
                    let position = fields
                        .members
                        .partition_point(|member| member.offset as i64 <= rest.constant)
                        .checked_sub(1)?;
                    rest.constant -= fields.members[position].offset as i64;
                    (Index { constant: position as i64, ..Index::default() }, fields.members[position].ty)
                }
                Type::Array(..) | Type::SpecArray(..) | Type::Vector(..) => {
                    let element = element_of(types, path.end)?;
                    let index = rest.take_multiples(types.size(element) as i64);
                    let count = types.member_count(path.end);
                    if index.terms.is_empty() && count != 0 && index.constant as u64 >= count {
                        return None;
                    }
                    (index, element)
                }
                _ => return None,
            };
            path.push(types, index, member);
        }
        Some(path)
    }

    fn push(&mut self, types: &Types, index: Index, member: TypeId) {
        self.is_element = !matches!(types[self.end], Type::Struct(_));
        self.indices.push(index);
        self.end = member;
    }

    /// Goes on to the first member, if there is one.
    pub fn descend(&mut self, types: &Types) -> bool {
        let Some((position, member)) = first_member(types, self.end) else { return false };
        self.push(types, Index { constant: position as i64, ..Index::default() }, member);
        true
    }

    /// Goes on through first members to a type that is `wanted`.
    pub fn descend_to(mut self, types: &Types, wanted: impl Fn(TypeId) -> bool) -> Option<Self> {
        while !wanted(self.end) {
            self.descend(types).then_some(())?;
        }
        Some(self)
    }

    pub fn is_empty(&self) -> bool {
        self.step.is_zero() && self.indices.is_empty()
    }
}

impl Index {
    /// Removes the part that counts in whole units of `size`, and gives that count.
    pub(super) fn take_multiples(&mut self, size: i64) -> Self {
        let mut count = Self { constant: self.constant.div_euclid(size), terms: SmallVec::new() };
        self.constant = self.constant.rem_euclid(size);
        self.terms.retain(|&mut (term, stride)| {
            count.terms.extend((stride % size == 0).then(|| (term, stride / size)));
            stride % size != 0
        });
        count
    }
}

/// An array's element or a vector's lane, if it has an address of its own.
fn element_of(types: &Types, ty: TypeId) -> Option<TypeId> {
    let element = types.member(ty, 0).ty;
    let is_addressable = !types.is_vector(ty) || types.bits(element) == types.size(element) * 8;
    (is_addressable && types.size(element) != 0).then_some(element)
}

/// The member that starts where `ty` does, with its position.
pub fn first_member(types: &Types, ty: TypeId) -> Option<(usize, TypeId)> {
    match &types[ty] {
        Type::Struct(fields) => {
            let position = fields.members.partition_point(|member| member.offset == 0).checked_sub(1)?;
            Some((position, fields.members[position].ty))
        }
        Type::Array(..) | Type::SpecArray(..) | Type::Vector(..) => Some((0, element_of(types, ty)?)),
        _ => None,
    }
}

/// `ty`, its first member, that one's first member, and so on.
pub fn first_members(types: &Types, ty: TypeId) -> impl Iterator<Item = TypeId> {
    std::iter::successors(Some(ty), |&outer| Some(first_member(types, outer)?.1))
}

/// How a pointer to one type gets to another at an offset, under physical addressing.
#[derive(Clone, Debug)]
pub struct Route {
    /// The pointee to cast to first.
    pub via: Option<TypeId>,
    /// If it ends at another type than the wanted one, a cast follows.
    pub path: MemberPath,
}

impl Route {
    /// The route with the fewest casts. Bytes always give one.
    pub fn find(types: &Types, from: TypeId, offset: Option<&Offset>, to: TypeId) -> Self {
        let (constant, strides) = offset.map_or((0, &[][..]), |offset| (offset.constant, &offset.strides));
        let start = |ty| MemberPath::to_offset(types, ty, constant, strides);
        let exact = |ty| start(ty)?.descend_to(types, |end| end == to);
        let spelled = offset
            .and_then(|offset| offset.spelled)
            .map(|(source, _)| source)
            .filter(|&source| !types.has_pointers(source));
        let direct = |path| Self { via: None, path };
        let after_cast = |via, path| Self { via: Some(via), path };
        (exact(from).or_else(|| start(from)).map(direct))
            .or_else(|| [Some(to), spelled].into_iter().flatten().find_map(|via| Some(after_cast(via, exact(via)?))))
            .or_else(|| {
                [spelled, Some(TypeId::I8)].into_iter().flatten().find_map(|via| Some(after_cast(via, start(via)?)))
            })
            .expect("every offset is a number of bytes")
    }

    pub fn casts(&self, to: TypeId) -> bool {
        self.via.is_some() || self.path.end != to
    }
}

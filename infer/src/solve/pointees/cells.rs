//! Gives each place that holds a pointer a node, so that a pointer that is stored and loaded again keeps its type.
//!
//! As in C, a named struct's member is one cell wherever the struct is, and an array's elements share theirs. Any
//! other cell belongs to a pointer, and is unified with the matching cell of each pointer that it meets.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::choose::Choices;
use super::constraints::{Constraints, Flow, NodeId, PartKind, Subject};
use super::pools::Classes;
use crate::ir::{Type, TypeId, Types};

/// Pointers past this many in one type are not followed from one pointer to another.
const MOST_LEAVES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Node(NodeId),
    Struct(TypeId),
}

/// An offset inside an owner, within the first element of each array.
pub type Place = (Owner, u64);

#[derive(Default)]
pub struct Cells {
    places: FxHashMap<Place, NodeId>,
    classes: Classes,
    leaves: FxHashMap<TypeId, Rc<[u64]>>,
    /// For each of the constraints' parts, its flow to or from a cell.
    accesses: Vec<Option<Flow>>,
}

pub fn is_named_struct(types: &Types, ty: TypeId) -> bool {
    types.as_struct(ty).is_some_and(|fields| fields.name.is_some())
}

/// The place of the pointer at `offset` from `node`, if its pointee has one there.
fn place(types: &Types, node: NodeId, pointee: TypeId, offset: i64) -> Option<Place> {
    let (mut place, mut ty, mut rest) =
        ((Owner::Node(node), 0), pointee, offset.checked_rem_euclid(types.size(pointee) as i64)? as u64);
    while !types.is_pointer(ty) {
        if is_named_struct(types, ty) {
            place = (Owner::Struct(ty), 0);
        }
        match &types[ty] {
            Type::Struct(fields) => {
                let member = fields.members[..fields.members.partition_point(|member| member.offset <= rest)].last()?;
                (ty, rest, place.1) = (member.ty, rest - member.offset, place.1 + member.offset);
            }
            &Type::Array(element, _) | &Type::Vector(element, _) => {
                (ty, rest) = (element, rest.checked_rem(types.size(element))?)
            }
            _ => return None,
        }
    }
    (rest == 0).then_some(place)
}

impl Cells {
    pub fn root(&mut self, node: NodeId) -> NodeId {
        self.classes.root(node)
    }

    pub fn at(&mut self, place: Place) -> Option<NodeId> {
        let cell = *self.places.get(&place)?;
        Some(self.root(cell))
    }

    /// The flows into and out of cells.
    pub fn flows(&mut self) -> impl Iterator<Item = Flow> {
        let classes = &mut self.classes;
        self.accesses.iter().flatten().map(|flow| Flow {
            from: classes.root(flow.from),
            to: classes.root(flow.to),
            ..*flow
        })
    }

    /// The offsets of the pointers in a type.
    fn leaves(&mut self, types: &Types, ty: TypeId) -> Rc<[u64]> {
        if let Some(known) = self.leaves.get(&ty) {
            return known.clone();
        }
        let mut offsets = if types.is_pointer(ty) { vec![0] } else { Vec::new() };
        let count = if types.as_struct(ty).is_some() { usize::MAX } else { 1 };
        for member in types.members(ty).take(count).filter(|member| types.has_pointers(member.ty)) {
            offsets.extend(self.leaves(types, member.ty).iter().map(|inner| member.offset + inner));
            offsets.truncate(MOST_LEAVES);
        }
        self.leaves.entry(ty).or_insert(offsets.into()).clone()
    }

    /// Finds the cells under the present choices. Gives whether the flows changed, so that choosing again may help.
    pub fn update(&mut self, types: &Types, constraints: &mut Constraints, flows: &[Flow], choices: &Choices) -> bool {
        let mut changed = false;
        let pointee = |node: NodeId| choices[node].map_or(TypeId::VOID, |choice| choice.pointee);
        self.accesses.resize(constraints.parts.len(), None);
        let mut meetings: Vec<_> = flows.iter().map(|flow| (flow.from, flow.offset, flow.to)).collect();
        meetings.extend(constraints.peers.iter().map(|&(a, b, _)| (a, 0, b)));
        for index in 0..constraints.parts.len() {
            let part = constraints.parts[index];
            if part.kind == PartKind::Aggregate {
                meetings.push((part.holder, part.offset, part.value));
            } else if let Some(place) = place(types, part.holder, pointee(part.holder), part.offset) {
                let cell = *self.places.entry(place).or_insert_with(|| constraints.add(Subject::Cell, None));
                let (from, to) = if part.kind == PartKind::Loaded { (cell, part.value) } else { (part.value, cell) };
                let before = self.accesses[index].replace(Flow::same(from, to, part.cause));
                changed |= before
                    .is_none_or(|flow| (self.root(flow.from), self.root(flow.to)) != (self.root(from), self.root(to)));
            }
        }
        for (outer, offset, inner) in meetings {
            let is_one_struct = pointee(outer) == pointee(inner) && is_named_struct(types, pointee(inner));
            if !types.has_pointers(pointee(inner)) || !types.has_pointers(pointee(outer)) || is_one_struct {
                continue;
            }
            for &leaf in self.leaves(types, pointee(inner)).iter() {
                let within = |node, offset| place(types, node, pointee(node), offset);
                let Some((a, b)) = within(outer, offset.wrapping_add(leaf as i64)).zip(within(inner, leaf as i64))
                else {
                    continue;
                };
                let known = self.places.get(&b).copied();
                let first = *self
                    .places
                    .entry(a)
                    .or_insert_with(|| known.unwrap_or_else(|| constraints.add(Subject::Cell, None)));
                let second = *self.places.entry(b).or_insert(first);
                changed |= first != second && self.classes.unify(first, second);
            }
        }
        changed
    }
}

//! The chains of unifications that explain pointees.

use std::collections::VecDeque;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use spv_infer_ir::*;

use crate::adjacency::Adjacency;
use crate::pointees::constraints::Node;

/// One node, in one instance of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub function: FuncId,
    pub node: Node,
}

/// A point's number in the whole module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PointId(pub(super) u32);

entity_impl!(PointId);

/// How a type passes from one point to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// The second pointer is made from the first.
    Source,
    /// The second pointer becomes the first.
    Sink,
    /// The second pointer is this many bytes into what the first points to.
    Member(i32),
    /// They are compared, or bytes are copied between them.
    Peer,
    /// They are the same pointer, seen from two instructions or from both sides of a call.
    Same,
}

#[derive(Clone, Copy)]
pub enum Reason {
    Declared,
    /// Its type is that of this access, or was built around this access or GEP.
    Used(InstId),
    /// It has its type from another point. The cause is an instruction of both points' function.
    Linked {
        from: Point,
        link: Link,
        cause: PackedOption<InstId>,
    },
    /// It was unified as a part of a larger type, or has no evidence at all.
    Unexplained,
}

#[derive(Clone, Copy)]
pub(super) struct ReasonEdge {
    pub(super) to: PointId,
    pub(super) link: Link,
    pub(super) cause: PackedOption<InstId>,
}

#[derive(Default)]
pub struct Reasons {
    pub(super) points: PrimaryMap<PointId, Point>,
    pub(super) first_ids: SecondaryMap<FuncId, u32>,
    pub(super) reasons: Vec<Reason>,
    /// The far end of each point's chain.
    pub(super) evidence: Vec<PointId>,
}

impl Reasons {
    pub(super) fn id(&self, point: Point) -> PointId {
        PointId::new(self.first_ids[point.function] as usize + point.node.index())
    }

    pub fn of(&self, point: Point) -> Reason {
        self.reasons[self.id(point).index()]
    }

    pub fn evidence(&self, point: Point) -> Point {
        self.points[self.evidence[self.id(point).index()]]
    }

    pub(super) fn spread(&mut self, edges: &Adjacency<PointId, ReasonEdge>, seeds: &[(Point, Reason)]) {
        let mut queue = VecDeque::new();
        for &(point, reason) in seeds {
            let id = self.id(point);
            if matches!(self.reasons[id.index()], Reason::Unexplained) {
                self.reasons[id.index()] = reason;
                queue.push_back(id);
            }
        }
        while let Some(from) = queue.pop_front() {
            for &ReasonEdge { to, link, cause } in edges.of(from) {
                if matches!(self.reasons[to.index()], Reason::Unexplained) {
                    self.reasons[to.index()] = Reason::Linked { from: self.points[from], link, cause };
                    self.evidence[to.index()] = self.evidence[from.index()];
                    queue.push_back(to);
                }
            }
        }
    }
}

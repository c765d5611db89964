//! Types the pointers that have no evidence of their own. Those that meet form a pool, which borrows from a neighbour.

use cranelift_entity::{EntityRef, SecondaryMap};
use ena::unify::{InPlaceUnificationTable, UnifyKey};

use super::choose::{Choice, Choices, Reason};
use super::constraints::{Flow, NodeId};
use crate::ir::{TypeId, Types};
use crate::solve::evidence::{gcd, rank};

impl UnifyKey for NodeId {
    type Value = ();

    fn index(&self) -> u32 {
        self.as_u32()
    }

    fn from_index(index: u32) -> Self {
        Self::from_u32(index)
    }

    fn tag() -> &'static str {
        "node"
    }
}

/// Sets of nodes, which start apart.
#[derive(Default)]
pub struct Classes(InPlaceUnificationTable<NodeId>);

impl Classes {
    pub fn root(&mut self, node: NodeId) -> NodeId {
        if node.as_u32() as usize >= self.0.len() { node } else { self.0.find(node) }
    }

    /// Gives whether they were apart.
    pub fn unify(&mut self, a: NodeId, b: NodeId) -> bool {
        while self.0.len() <= a.max(b).as_u32() as usize {
            self.0.new_key(());
        }
        let were_apart = !self.0.unioned(a, b);
        self.0.union(a, b);
        were_apart
    }
}

/// Afterwards every node has a choice.
pub fn fill(
    types: &Types,
    nodes: usize,
    links: impl Iterator<Item = Flow> + Clone,
    fallback: TypeId,
    choices: &mut Choices,
) {
    let mut pools = Classes::default();
    let open_links = links.filter(|link| choices[link.from].is_none() || choices[link.to].is_none());
    let open_links: Vec<Flow> = open_links.collect();
    for link in open_links.iter().filter(|link| choices[link.from].is_none() && choices[link.to].is_none()) {
        pools.unify(link.from, link.to);
    }
    let open_end = |link: &Flow| if choices[link.from].is_none() { link.from } else { link.to };
    // A borrowed type must fit every step that the pool takes.
    let mut steps = SecondaryMap::<NodeId, u64>::new();
    for link in open_links.iter().filter(|link| choices[link.from].is_none()) {
        let pool = pools.root(link.from);
        steps[pool] = gcd(steps[pool], gcd(link.offset.unsigned_abs(), link.strides.gcd()));
    }
    let mut best = Choices::new();
    for link in &open_links {
        let (pool, lender) = (pools.root(open_end(link)), if open_end(link) == link.to { link.from } else { link.to });
        let is_moved = link.offset != 0 || link.strides.gcd() != 0;
        let Some(Choice { pointee, .. }) = choices[lender].filter(|_| !is_moved || lender == link.to) else { continue };
        if steps[pool].is_multiple_of(types.size(pointee).max(1))
            && best[pool].is_none_or(|held| rank(types, pointee, held.pointee).is_gt())
        {
            best[pool] = Some(Choice { pointee, reason: Reason::Borrowed(lender) });
        }
    }
    for node in (0..nodes).map(NodeId::new) {
        if choices[node].is_none() {
            choices[node] = best[pools.root(node)].or(Some(Choice { pointee: fallback, reason: Reason::Fallback }));
        }
    }
}

//! The constraint graph: what is known of each root so far, and the constraints that hang on it.
//!
//! Three things keep the work in proportion to the module:
//!
//! - *Difference propagation.* A root remembers which of its targets are new, and passes on only those.
//! - *Cycle collapsing.* The roots on a cycle of plain flows must end up equal, so they become one node.
//! - *Implicit targets.* A pointer that may be any exposed object says so, and lists only its other targets.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spv_infer_ir::Components;

use super::calls::CallId;
use super::region::Targets;
use super::root::RootId;
use super::slots::EffectId;
use super::users::Users;
use super::worklist::Worklist;
use super::{Congruence, ObjectId, Provenance, Region};

/// What follows from a root's region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Inclusion {
    /// Another root's region includes it, moved by `shift`.
    Flow { to: RootId, shift: Congruence },
    /// The effect applies to each of its objects.
    Effect(EffectId),
    /// This call may be to each of its functions.
    IndirectCall(CallId),
}

/// A region while it grows, or a part that is added to one.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Growth {
    pub listed: Region,
    /// The pointer may also be anywhere in each exposed object that these users can see.
    pub exposed_to: Users,
}

#[derive(Default)]
struct Node {
    known: Growth,
    constraints: SmallVec<[Inclusion; 1]>,
    /// The constraints before this position have had all of `known` but what the next two fields hold.
    satisfied: u32,
    changed: SmallVec<[ObjectId; 4]>,
    sees_more_exposed: bool,
    /// Whether `known` has changed at all since the last visit.
    has_grown: bool,
    /// It gets no object whose users exclude these. Most roots have none, and so may get any object.
    users: Users,
    /// The root that stands for this one's cycle, or one that is nearer to it.
    merged_into: PackedOption<RootId>,
}

/// What the constraints of one root have yet to see.
pub struct Visit {
    pub root: RootId,
    /// This many of the first constraints need only `news`, and the rest need `all`.
    pub satisfied: usize,
    pub constraints: usize,
    pub has_news: bool,
    pub news: Growth,
    pub all: Growth,
}

#[derive(Default)]
pub struct Graph {
    nodes: PrimaryMap<RootId, Node>,
    pub object_users: SecondaryMap<ObjectId, Users>,
    exposed: EntitySet<ObjectId>,
    worklist: Worklist,
    constraint_count: usize,
}

impl Graph {
    pub fn reserve(&mut self, roots: usize) {
        self.nodes.reserve(roots);
    }

    pub fn add_root(&mut self, known: Growth) -> RootId {
        self.nodes.push(Node { known, ..Node::default() })
    }

    pub fn set_users(&mut self, root: RootId, users: Users) {
        self.nodes[root].users = users;
    }

    pub fn roots(&self) -> impl Iterator<Item = RootId> + use<> {
        self.nodes.keys()
    }

    pub fn size(&self) -> usize {
        self.nodes.len() + self.constraint_count
    }

    /// The root that holds the region of `root`, which is itself unless it has been merged.
    pub fn leader(&self, mut root: RootId) -> RootId {
        while let Some(next) = self.nodes[root].merged_into.expand() {
            root = next;
        }
        root
    }

    pub fn known(&self, root: RootId) -> &Growth {
        &self.nodes[self.leader(root)].known
    }

    /// What is known of a leader, less the targets that it would otherwise have twice.
    pub fn take_known(&mut self, leader: RootId) -> Growth {
        let mut known = std::mem::take(&mut self.nodes[leader].known);
        known.listed.targets.retain(|&mut (object, _)| !self.is_implied(object, known.exposed_to));
        known
    }

    pub fn constraint(&self, visit: &Visit, position: usize) -> Inclusion {
        self.nodes[visit.root].constraints[position]
    }

    pub fn constrain(&mut self, root: RootId, constraint: Inclusion) {
        let root = self.leader(root);
        self.nodes[root].constraints.push(constraint);
        self.constraint_count += 1;
        self.worklist.push(root);
    }

    pub fn is_implied(&self, object: ObjectId, exposed_to: Users) -> bool {
        exposed_to != Users::None && self.exposed.contains(object) && !exposed_to.excludes(self.object_users[object])
    }

    /// Joins `added`, moved by `shift`, into the region of `root`.
    pub fn include(&mut self, root: RootId, added: &Growth, shift: Congruence) {
        let root = self.leader(root);
        let mut has_grown = self.include_properties(root, added);
        let Node { users, known: Growth { exposed_to, .. }, .. } = self.nodes[root];
        let mut unseen = Targets::new();
        for &(object, offset) in &added.listed.targets {
            if users.excludes(self.object_users[object]) || self.is_implied(object, exposed_to) {
                continue;
            }
            let node = &mut self.nodes[root];
            let offset = offset.plus(shift);
            match node.known.listed.offset_mut(object) {
                Some(known) if known.join(offset) == *known => continue,
                Some(known) => *known = known.join(offset),
                None => unseen.push((object, offset)),
            }
            has_grown = true;
            if node.satisfied > 0 {
                node.changed.push(object);
            }
        }
        if root == RootId::EXPOSED {
            self.exposed.extend(unseen.iter().map(|&(object, _)| object));
        }
        self.nodes[root].known.listed.add_targets(&unseen);
        if has_grown {
            self.nodes[root].has_grown = true;
            self.worklist.push(root);
        }
    }

    /// Joins all but the listed targets. Returns whether the region grew.
    fn include_properties(&mut self, root: RootId, added: &Growth) -> bool {
        let node = &mut self.nodes[root];
        let region = &mut node.known.listed;
        let was_exact = region.is_exact();
        let before = (region.provenance, region.is_speculative, node.known.exposed_to);
        region.provenance = region.provenance.max(added.listed.provenance);
        region.is_speculative |= added.listed.is_speculative;
        // An effect through an inexact pointer marks what it touches, and so must see each target again.
        if was_exact && !region.is_exact() {
            node.satisfied = 0;
        }
        if added.exposed_to != Users::None && root != RootId::EXPOSED {
            let viewers = if matches!(node.users, Users::One(_)) { node.users } else { added.exposed_to };
            let joined = node.known.exposed_to.join(viewers);
            node.sees_more_exposed |= joined != node.known.exposed_to;
            node.known.exposed_to = joined;
        }
        before != (region.provenance, region.is_speculative, node.known.exposed_to)
    }

    /// The next root whose constraints may not hold. They count as satisfied from now on.
    pub fn next_visit(&mut self) -> Option<Visit> {
        let root = self.worklist.pop()?;
        let node = &mut self.nodes[root];
        let constraints = node.constraints.len();
        let satisfied = std::mem::replace(&mut node.satisfied, constraints as u32) as usize;
        let sees_more_exposed = std::mem::take(&mut node.sees_more_exposed);
        let has_news = std::mem::take(&mut node.has_grown);
        let mut changed = std::mem::take(&mut node.changed);
        changed.sort_unstable();
        changed.dedup();

        let Growth { ref listed, exposed_to } = self.nodes[root].known;
        // One exposed pointer of the host's makes it possible that any integer is one, but does not make it expected.
        let highest = if root == RootId::EXPOSED { Provenance::Foreign } else { Provenance::Host };
        let with_targets = |targets| Region { targets, provenance: listed.provenance.min(highest), ..*listed };
        let is_needed = |&(object, _): &(ObjectId, Congruence)| !self.is_implied(object, exposed_to);
        let new_targets = changed.iter().filter_map(|&object| listed.target(object));
        let all_targets = if satisfied < constraints { &listed.targets[..] } else { &[] };
        let news = Growth {
            listed: with_targets(new_targets.filter(is_needed).collect()),
            exposed_to: if sees_more_exposed { exposed_to } else { Users::None },
        };
        let all = Growth { listed: with_targets(all_targets.iter().copied().filter(is_needed).collect()), exposed_to };
        Some(Visit { root, satisfied, constraints, has_news, news, all })
    }

    pub fn visit_afresh(&mut self, leader: RootId) {
        self.nodes[leader].satisfied = 0;
        self.worklist.push(leader);
    }

    /// The roots that get exactly what `root` has. One that filters by users may get less.
    fn copies_of(&self, root: RootId) -> impl Iterator<Item = RootId> {
        let flows = self.nodes[root].constraints.iter().filter_map(|&constraint| match constraint {
            Inclusion::Flow { to, shift: Congruence::ZERO } => Some(self.leader(to)),
            _ => None,
        });
        flows.filter(|&to| self.nodes[to].users == Users::None)
    }

    pub fn collapse_cycles(&mut self) {
        let components = Components::new(self.nodes.len(), |root| self.copies_of(root));
        for cycle in components.iter().filter(|members| members.len() > 1) {
            self.merge(cycle);
        }
    }

    fn merge(&mut self, cycle: &[RootId]) {
        let leader = *cycle.iter().min().expect("a cycle has members");
        debug_assert!(!leader.is_built_in(), "no plain flow leads back to one of those");
        let mut constraints = std::mem::take(&mut self.nodes[leader].constraints);
        for &member in cycle.iter().filter(|&&member| member != leader) {
            let merged = Node { merged_into: leader.into(), ..Node::default() };
            let node = std::mem::replace(&mut self.nodes[member], merged);
            self.include(leader, &node.known, Congruence::ZERO);
            constraints.extend(node.constraints);
        }
        let mut kept = FxHashSet::default();
        kept.insert(Inclusion::Flow { to: leader, shift: Congruence::ZERO });
        constraints.retain(|constraint| {
            if let Inclusion::Flow { to, .. } = constraint {
                *to = self.leader(*to);
            }
            kept.insert(*constraint)
        });
        self.nodes[leader].constraints = constraints;
        self.visit_afresh(leader);
    }
}

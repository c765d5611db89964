//! Finds the uses that a pointer's type does not fit.

use super::Report;
use crate::ir::*;
use crate::solve::pointees::Reason;
use crate::solve::pointees::constraints::{NodeId, Subject};
use crate::solve::{Route, Site, first_members};

pub struct Clash {
    pub pointer: NodeId,
    /// The pointee that the use needs.
    pub wanted: TypeId,
    pub at: Site,
}

impl Report {
    /// In order of their instructions.
    pub(super) fn clashes(&self) -> Vec<Clash> {
        let (types, solved) = (&self.module.types, &self.pointees);
        let op = |(function, inst): Site| &self.module.body(function)[inst].op;
        let mut found = Vec::new();
        // Once objects have storage types, a clash is settled there and nothing is cast.
        if self.storage.is_some() {
            return found;
        }
        for &(pointer, fact) in &solved.constraints.holds {
            // A GEP's type and a mangled name are only evidence.
            let is_needed = !matches!(op(fact.cause), Op::Offset(_) | Op::Call(_));
            if is_needed && !first_members(types, solved.answers[pointer].0).any(|ty| solved.erased(ty) == fact.ty) {
                found.push(Clash { pointer, wanted: fact.ty, at: fact.cause });
            }
        }
        for flow in solved.answers.keys().flat_map(|node| solved.graph.sinks.of(node)) {
            let Some(at) = flow.cause else { continue };
            let offset = if let Op::Offset(offset) = op(at) { Some(&**offset) } else { None };
            let wanted = solved.answers[flow.to].0;
            // Each call to a built-in function has its own types.
            let is_built_in =
                matches!(op(at), Op::Call(callee) if !self.is_lowered && self.module.functions[*callee].body.is_none());
            if !is_built_in && Route::find(types, solved.answers[flow.from].0, offset, wanted).casts(wanted) {
                found.push(Clash { pointer: flow.from, wanted, at });
            }
        }
        found.sort_by_key(|clash| (clash.at, clash.pointer));
        found.dedup_by_key(|clash| (clash.at, clash.pointer));
        found
    }

    /// `node`, the node that it has its type from, and so on to the one with the evidence.
    pub(super) fn lineage(&self, node: NodeId) -> Vec<NodeId> {
        let mut seen = rustc_hash::FxHashSet::from_iter([node]);
        let parent = |&node: &NodeId| match self.pointees.answers[node].1 {
            Reason::Inherited(parent) | Reason::Borrowed(parent) => seen.insert(parent).then_some(parent),
            _ => None,
        };
        std::iter::successors(Some(node), parent).take(MOST_ANCESTORS).collect()
    }

    /// One line on where a pointer's type comes from.
    pub(super) fn cause(&self, node: NodeId) -> String {
        let root = *self.lineage(node).last().expect("a lineage starts with its node");
        let (pointee, reason) = self.pointees.answers[root];
        let pointee = self.pointees.erased(pointee);
        let support =
            self.pointees.facts(root).iter().filter(|fact| fact.is_explained_by(&self.module.types, pointee, true));
        match (
            reason,
            self.pointees.constraints.nodes[root].subject,
            support.max_by_key(|fact| (fact.ty == pointee, fact.offset == 0, fact.weight)),
        ) {
            (Reason::Used, _, Some(fact)) => format!("it is used by `{}`", self.instruction(fact.cause)),
            (Reason::Fallback, ..) => "nothing reads or writes through it, and nothing declares its type".into(),
            (Reason::Hinted, ..) if self.pointees.constraints.nodes[root].is_param => {
                format!("metadata or a mangled name says so of {}", self.node_name(root))
            }
            (_, Subject::Value(function, inst), _) => format!("it comes from `{}`", self.instruction((function, inst))),
            _ => format!("it comes from {}", self.node_name(root)),
        }
    }
}

/// Keeps a report on a long chain of pointers near linear.
const MOST_ANCESTORS: usize = 100;

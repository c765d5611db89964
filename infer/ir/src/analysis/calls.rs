//! The call graph of direct calls, with its strongly connected components. A component with an edge inside it is a
//! recursion.

use std::collections::VecDeque;
use std::sync::Arc;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::*;

type Callees = SmallVec<[FuncId; 4]>;

pub struct CallGraph {
    /// Distinct, and declarations too.
    pub callees: SecondaryMap<FuncId, Callees>,
    /// Callees come before their callers.
    pub components: Components<FuncId>,
}

impl Module {
    /// Only the functions that have been edited since the last call are read again.
    pub fn call_graph(&self) -> Arc<CallGraph> {
        let version = self.functions.version();
        let mut callees = SecondaryMap::with_capacity(self.functions.len());
        let old = self.analyses.latest::<CallGraph>();
        match &old {
            Some((known, graph)) if *known == version => return graph.clone(),
            Some((_, graph)) => callees.clone_from(&graph.callees),
            None => {}
        }
        for (id, function) in self.functions.iter() {
            if old.as_ref().is_none_or(|&(known, _)| self.functions.is_edited_since(id, known)) {
                callees[id] = direct_callees(function);
            }
        }
        let components = Components::new(self.functions.len(), |id| callees[id].iter().copied());
        self.analyses.keep(version, CallGraph { callees, components })
    }
}

fn direct_callees(function: &Function) -> Callees {
    let code = function.body.iter().flat_map(Body::code);
    let mut callees: Callees = code.filter_map(|(_, inst)| inst.callee()).collect();
    callees.sort_unstable();
    callees.dedup();
    callees
}

impl CallGraph {
    /// The functions that some function calls.
    pub fn called(&self) -> EntitySet<FuncId> {
        entity_set(self.callees.values().flatten().copied())
    }

    /// Every function, callees first.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FuncId> {
        self.components.iter().flatten().copied()
    }

    pub fn is_recursive(&self, function: FuncId) -> bool {
        let component = self.components.number(function);
        self.callees[function].iter().any(|&callee| self.components.number(callee) == component)
    }

    /// `roots`, and the functions that they reach through calls, the nearest first.
    pub fn reached_from(&self, roots: &[FuncId]) -> Vec<FuncId> {
        let mut seen = rustc_hash::FxHashSet::from_iter(roots.iter().copied());
        let mut found = roots.to_vec();
        let mut next = 0;
        while let Some(&function) = found.get(next) {
            found.extend(self.callees[function].iter().filter(|&&callee| seen.insert(callee)));
            next += 1;
        }
        found
    }

    /// The functions that have a `wanted` instruction, or call one that does.
    pub fn reaching(&self, module: &Module, wanted: impl Fn(&Inst) -> bool) -> EntitySet<FuncId> {
        let mut found = EntitySet::new();
        for component in self.components.iter() {
            let mut code = component.iter().flat_map(|&id| &module.functions[id].body).flat_map(Body::code);
            if code.any(|(_, inst)| wanted(inst) || matches!(inst.op, Op::Call(callee) if found.contains(callee))) {
                found.extend(component.iter().copied());
            }
        }
        found
    }

    /// A shortest chain of calls from one of `roots` to a function that is `wanted`.
    pub fn chain(&self, roots: &[FuncId], wanted: impl Fn(FuncId) -> bool) -> Option<Vec<FuncId>> {
        // A breadth-first search, in which a root is its own caller.
        let mut caller = SecondaryMap::<FuncId, Option<FuncId>>::new();
        for &root in roots {
            caller[root] = Some(root);
        }
        let mut queue: VecDeque<FuncId> = roots.iter().copied().collect();
        while let Some(function) = queue.pop_front() {
            if wanted(function) {
                let upward = std::iter::successors(Some(function), |&at| caller[at].filter(|&above| above != at));
                let mut chain: Vec<FuncId> = upward.collect();
                chain.reverse();
                return Some(chain);
            }
            for &callee in &self.callees[function] {
                if caller[callee].is_none() {
                    caller[callee] = Some(function);
                    queue.push_back(callee);
                }
            }
        }
        None
    }
}

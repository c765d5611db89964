//! Chooses each pointee by a fixed ranking, from what flows into the pointer and what is demanded of it.
//! Pointers inside these pointees are still opaque.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::constraints::{Flow, Node, NodeId};
use super::demand::{Demand, FlowGraph};
use crate::ir::{TypeId, Types};
use crate::solve::evidence::{Fact, best_type, explained_weight, rank, total_weight};
use crate::solve::locate::Path;

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub pointee: TypeId,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Declared,
    Hinted,
    /// The pointer's own facts.
    Used,
    /// It is in what this node points to.
    Inherited(NodeId),
    /// It has no evidence, and takes the type of this node, which it meets.
    Borrowed(NodeId),
    Fallback,
}

pub type Choices = SecondaryMap<NodeId, Option<Choice>>;

/// A node with no evidence gets no choice.
pub fn choose_all(types: &mut Types, nodes: &PrimaryMap<NodeId, Node>, graph: &FlowGraph, demand: &Demand) -> Choices {
    let mut choices = Choices::with_capacity(nodes.len());
    let mut visited = SecondaryMap::<NodeId, bool>::new();
    for component in graph.components.iter().rev() {
        let mut choose =
            |choices: &Choices, node| choose(types, &nodes[node], graph.sources.of(node), demand.of(node), choices);
        if let &[node] = component {
            choices[node] = choose(&choices, node);
            continue;
        }
        // A cycle is entered from all its sources at once, in waves, so that no order decides.
        let is_entered = |node: &NodeId| {
            nodes[*node].declared.is_some() || graph.sources.of(*node).iter().any(|flow| choices[flow.from].is_some())
        };
        let mut wave: Vec<NodeId> = component.iter().copied().filter(is_entered).collect();
        if wave.is_empty() {
            wave = component.to_vec();
        }
        wave.iter().for_each(|&node| visited[node] = true);
        while !wave.is_empty() {
            let chosen: Vec<_> = wave.iter().map(|&node| choose(&choices, node)).collect();
            wave.iter().zip(chosen).for_each(|(&node, choice)| choices[node] = choice);
            let next = wave.iter().flat_map(|&node| graph.sinks.of(node)).filter(|flow| graph.is_in_cycle(flow));
            wave = next.map(|flow| flow.to).filter(|&node| !std::mem::replace(&mut visited[node], true)).collect();
        }
    }
    choices
}

#[derive(Clone, Copy)]
struct Candidate {
    choice: Choice,
    may_step: bool,
    /// How many of the node's sources get to this type without a cast.
    reached: u32,
    explained: u64,
    /// How many first members down it lies.
    depth: i32,
}

/// Bounds the work for a pointer that a great many types flow into.
const MOST_CANDIDATES: usize = 256;

fn choose(types: &mut Types, node: &Node, sources: &[Flow], facts: &[Fact], choices: &Choices) -> Option<Choice> {
    if let Some(pointee) = node.declared {
        return Some(Choice { pointee, reason: Reason::Declared });
    }
    if let Some(choice) = uncontested(types, node, sources, facts, choices) {
        return Some(choice);
    }
    let (mut candidates, total) = (inherited(types, sources, choices), total_weight(facts));
    candidates.iter_mut().for_each(|it| it.explained = explained_weight(types, facts, it.choice.pointee, it.may_step));
    let mut offer = |types: &Types, pointee, reason| {
        let reached = candidates.iter().find(|it| it.choice.pointee == pointee).map_or(0, |it| it.reached);
        let explained = explained_weight(types, facts, pointee, true);
        candidates.push(Candidate { choice: Choice { pointee, reason }, may_step: true, reached, explained, depth: 0 });
        explained
    };
    let is_settled = node.hint.is_some_and(|hint| offer(types, hint, Reason::Hinted) == total);
    if !is_settled && let Some(own) = best_type(types, facts) {
        offer(types, own, Reason::Used);
    }
    let key = |it: &Candidate| {
        // Short of explaining every use without a cast, a type that explains some is cast at the others.
        let is_perfect = it.reached > 0 && it.explained == total;
        let evidence = if node.is_param { it.explained } else { it.explained.min(1) + u64::from(is_perfect) };
        let standing = match it.choice.reason {
            Reason::Hinted => 2,
            Reason::Inherited(_) => 1,
            _ => 0,
        };
        // The innermost type that explains the uses is the one a person would write. With no uses, nothing descends.
        (evidence, it.reached, it.explained, standing, if facts.is_empty() { -it.depth } else { it.depth })
    };
    let best = candidates
        .iter()
        .max_by(|a, b| key(a).cmp(&key(b)).then_with(|| rank(types, a.choice.pointee, b.choice.pointee)))?;
    // Where a source agrees, it is the better reason.
    let agreeing = candidates.iter().find(|it| it.choice.pointee == best.choice.pointee);
    agreeing.filter(|_| !node.is_param).or(Some(best)).map(|it| it.choice)
}

/// The common case, which needs no ranking: sources, hint and uses all name one type.
fn uncontested(types: &Types, node: &Node, sources: &[Flow], facts: &[Fact], choices: &Choices) -> Option<Choice> {
    let (pointee, first) = (facts.first()?.ty, sources.first()?);
    let agrees = |flow: &Flow| {
        let step = Fact { offset: flow.offset, strides: flow.strides, ..facts[0] };
        choices[flow.from].is_some_and(|source| source.pointee == pointee) && step.is_element_of(types, pointee)
    };
    let is_agreed =
        node.hint.is_none_or(|hint| hint == pointee) && facts.iter().all(|fact| fact.is_element_of(types, pointee));
    (is_agreed && sources.iter().all(agrees)).then_some(Choice { pointee, reason: Reason::Inherited(first.from) })
}

/// The types that start where the sources lead.
fn inherited(types: &Types, sources: &[Flow], choices: &Choices) -> SmallVec<[Candidate; 4]> {
    let mut candidates = SmallVec::<[Candidate; 4]>::new();
    for flow in sources {
        let start = choices[flow.from]
            .and_then(|source| Path::to_offset(types, source.pointee, flow.offset, &flow.strides.signed()));
        let Some(mut path) = start else { continue };
        for depth in 0.. {
            let has_room = candidates.len() < MOST_CANDIDATES;
            match candidates.iter_mut().find(|it| it.choice.pointee == path.end) {
                Some(it) => {
                    (it.reached, it.may_step, it.depth) =
                        (it.reached + 1, it.may_step | path.is_element, it.depth.max(depth))
                }
                None if has_room => {
                    let choice = Choice { pointee: path.end, reason: Reason::Inherited(flow.from) };
                    candidates.push(Candidate { choice, may_step: path.is_element, reached: 1, explained: 0, depth });
                }
                None => {}
            }
            if !path.descend(types) {
                break;
            }
        }
    }
    candidates
}

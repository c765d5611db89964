//! Carries facts backward, from each use to every pointer that flows into it.

use cranelift_entity::SecondaryMap;

use super::constraints::{Flow, NodeId};
use crate::ir::{Components, Types};
use crate::solve::adjacency::Adjacency;
use crate::solve::evidence::{Fact, Strides, condense, gcd};

/// The flows between nodes, in both directions.
pub struct FlowGraph {
    pub sources: Adjacency<NodeId, Flow>,
    pub sinks: Adjacency<NodeId, Flow>,
    /// Each component comes after those that it flows into.
    pub components: Components<NodeId>,
}

impl FlowGraph {
    pub fn new(nodes: usize, flows: &[Flow]) -> Self {
        let sources = Adjacency::new(nodes, flows.iter().map(|flow| (flow.to, *flow)));
        let sinks = Adjacency::new(nodes, flows.iter().map(|flow| (flow.from, *flow)));
        let components = Components::new(nodes, |node| sinks.of(node).iter().map(|flow: &Flow| flow.to));
        Self { sources, sinks, components }
    }

    pub fn is_in_cycle(&self, flow: &Flow) -> bool {
        self.components.number(flow.from) == self.components.number(flow.to)
    }
}

/// The facts of every node.
pub struct Demand {
    facts: Vec<Fact>,
    ranges: SecondaryMap<NodeId, (u32, u32)>,
}

impl Demand {
    pub fn new(types: &Types, graph: &FlowGraph, holds: &Adjacency<NodeId, Fact>) -> Self {
        let mut demand = Self { facts: Vec::new(), ranges: SecondaryMap::new() };
        let (mut pooled, mut own, mut positions) = (Vec::new(), Vec::new(), SecondaryMap::new());
        for component in graph.components.iter() {
            let period = place_cycle(graph, component[0], &mut positions);
            pooled.clear();
            for &node in component {
                let first = pooled.len();
                pooled.extend_from_slice(holds.of(node));
                for flow in graph.sinks.of(node).iter().filter(|flow| !graph.is_in_cycle(flow)) {
                    pooled.extend(demand.of(flow.to).iter().map(|fact| fact.behind(flow.offset, flow.strides)));
                }
                pooled[first..]
                    .iter_mut()
                    .for_each(|fact| *fact = seen_from(*fact, positions[node].unwrap_or(0), period));
            }
            condense(types, &mut pooled);
            for &node in component {
                own.clear();
                own.extend(
                    pooled.iter().map(|&fact| seen_from(fact, positions[node].unwrap_or(0).wrapping_neg(), period)),
                );
                demand.ranges[node] = (demand.facts.len() as u32, (demand.facts.len() + own.len()) as u32);
                demand.facts.extend_from_slice(&own);
            }
        }
        demand
    }

    pub fn of(&self, node: NodeId) -> &[Fact] {
        let (start, end) = self.ranges[node];
        &self.facts[start as usize..end as usize]
    }
}

fn seen_from(fact: Fact, distance: i64, period: u64) -> Fact {
    let mut moved = fact.behind(distance, Strides::default().with(period));
    moved.offset = moved.offset.checked_rem_euclid(period as i64).unwrap_or(moved.offset);
    moved
}

/// Gives each node of `start`'s cycle its distance from `start`. The result is the stride by which the cycle moves.
fn place_cycle(graph: &FlowGraph, start: NodeId, positions: &mut SecondaryMap<NodeId, Option<i64>>) -> u64 {
    let (mut period, mut pending) = (0, smallvec::SmallVec::<[_; 8]>::from_elem((start, 0i64), 1));
    positions[start] = Some(0);
    while let Some((node, position)) = pending.pop() {
        for flow in graph.sinks.of(node).iter().filter(|flow| graph.is_in_cycle(flow)) {
            let reached = position.wrapping_add(flow.offset);
            period = gcd(period, flow.strides.gcd());
            match positions[flow.to] {
                Some(known) => period = gcd(period, known.abs_diff(reached)),
                None => {
                    positions[flow.to] = Some(reached);
                    pending.push((flow.to, reached));
                }
            }
        }
    }
    period
}

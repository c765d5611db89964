//! Gives every pointer a pointee.
//!
//! Facts flow backward from uses (`demand`), and types are then chosen forward from declarations (`choose`). Knowing
//! the types shows which loads and stores of pointers meet (`cells`), and the choice is made again with those flows.

mod cells;
mod choose;
pub(crate) mod constraints;
mod demand;
mod elaborate;
mod pools;

pub(crate) use choose::Reason;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::Addressing;
use super::adjacency::Adjacency;
use super::evidence::{Fact, Site};
use crate::ir::{FuncId, GlobalId, Module, TypeId, Types};
use constraints::{Constraints, Flow, NodeId};
use demand::{Demand, FlowGraph};

/// Each round follows pointers through one more level of memory. Deeper ones cost a cast.
const MOST_ROUNDS: u32 = 6;

pub struct Pointees {
    /// The module's types, and those that the answers add.
    pub types: Types,
    pub(crate) constraints: Constraints,
    pub(crate) answers: PrimaryMap<NodeId, (TypeId, Reason)>,
    pub(crate) graph: FlowGraph,
    demand: Demand,
    erased: FxHashMap<TypeId, TypeId>,
}

fn has_inner_pointers(types: &Types, choices: &choose::Choices) -> bool {
    choices.values().flatten().any(|choice| types.has_pointers(choice.pointee))
}

impl Pointees {
    pub fn solve(module: &Module, addressing: Addressing) -> Self {
        // Logical addressing has no bytes: where nothing is known, memory is words.
        let fallback = if addressing == Addressing::Physical { TypeId::I8 } else { TypeId::I32 };
        let (mut types, mut constraints, mut cells) =
            (module.types.clone(), Constraints::new(module), cells::Cells::default());
        let mut round = 0;
        let (graph, demand, choices) = loop {
            round += 1;
            let count = constraints.nodes.len();
            let flows: Vec<Flow> = constraints.flows.iter().copied().chain(cells.flows()).collect();
            let graph = FlowGraph::new(count, &flows);
            let demand = Demand::new(&types, &graph, &Adjacency::new(count, constraints.holds.iter().copied()));
            let mut choices = choose::choose_all(&mut types, &constraints.nodes, &graph, &demand);
            let peers = constraints.peers.iter().map(|&(a, b, cause)| Flow::same(a, b, Some(cause)));
            pools::fill(&types, count, flows.iter().copied().chain(peers), fallback, &mut choices);
            if round == MOST_ROUNDS
                || constraints.parts.is_empty() && !has_inner_pointers(&types, &choices)
                || !cells.update(&types, &mut constraints, &flows, &choices)
            {
                break (graph, demand, choices);
            }
        };
        let mut elaborator = elaborate::Elaborator::new(&mut types, &choices, &mut cells, fallback);
        let reason = |node| choices[node].map_or(Reason::Fallback, |choice| choice.reason);
        let answers = constraints.nodes.keys().map(|node| (elaborator.finished_pointee(node), reason(node))).collect();
        let erased = elaborator.erased;
        Self { types, constraints, answers, graph, demand, erased }
    }

    /// What a pointer points to. For an aggregate that holds pointers, its own type with those typed.
    #[inline]
    pub fn of_value(&self, site: Site) -> Option<TypeId> {
        self.constraints.of_inst(site).map(|node| self.answers[node].0)
    }

    pub fn of_param(&self, function: FuncId, position: usize) -> Option<TypeId> {
        self.constraints.signatures[function].params[position].map(|node| self.answers[node].0)
    }

    pub fn of_result(&self, function: FuncId) -> Option<TypeId> {
        self.constraints.signatures[function].result.map(|node| self.answers[node].0)
    }

    pub fn of_global(&self, global: GlobalId) -> TypeId {
        self.answers[self.constraints.globals[global]].0
    }

    /// A pointee, with the pointers inside it opaque again.
    pub fn erased(&self, ty: TypeId) -> TypeId {
        self.erased.get(&ty).copied().unwrap_or(ty)
    }

    pub(crate) fn facts(&self, node: NodeId) -> &[Fact] {
        self.demand.of(node)
    }
}

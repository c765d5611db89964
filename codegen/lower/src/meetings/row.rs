//! A zone's row of units, and the state of the code that emits it.

use rustc_hash::FxHashMap;
use spv_infer_front::cuda::warps::Warp;
use spv_infer_ir::edit::edges::Cut;
use spv_infer_ir::*;

use super::predicates::{Predicate, Predicates};
use super::station::Stop;
use super::units::RowUnit;

/// The invocations that must converge at each station.
#[derive(Clone, Copy)]
pub struct Convergence<'a> {
    /// `Workgroup` or `Subgroup`.
    pub group: Scope,
    pub warp: &'a Warp,
}

/// A segment with its station.
pub struct RowPart {
    /// The blocks of its sites come last.
    pub units: Vec<RowUnit>,
    pub stops: Vec<Stop>,
    pub has_exits: bool,
}

impl RowPart {
    pub fn deliver(&self, b: &mut Builder, results: &[Value]) {
        self.stops.iter().zip(results).for_each(|(stop, &result)| stop.set_result(b, result));
    }
}

pub struct RowLayout {
    pub entries: Vec<Cut>,
    pub parts: Vec<RowPart>,
    /// The parts from this one on are in a loop.
    pub loop_start: Option<usize>,
    /// Whether an invocation may have to stay at the station, of which there is then only one.
    pub may_block: bool,
    /// A block on each edge that leaves the zone. An invocation waits there until all have left.
    pub exits: Vec<BlockId>,
    /// The flat blocks that follow the parts. The exits are the first of them.
    pub ending: Vec<BlockId>,
    /// The edges from those to the rest of the function.
    pub targets: Vec<Cut>,
    /// The variable of `rounds::mark_back_edges`.
    pub crossed: Option<Value>,
}

impl RowLayout {
    /// The blocks ahead of which an invocation may have to wait for the others. Each has one predecessor.
    pub fn pauses(&self, body: &Body) -> Vec<BlockId> {
        let stops = self.parts.iter().flat_map(|part| &part.stops);
        let landings = stops.clone().map(|stop| body.successors(stop.block)[0]);
        let sites = stops.map(|stop| stop.block).filter(|_| self.may_block);
        let entries = self.entries.iter().map(|entry| entry.to);
        landings.chain(sites).chain(entries).chain(self.exits.iter().copied()).collect()
    }
}

/// For each block that is still to come, the edges into it so far.
pub type Arrivals = FxHashMap<BlockId, Vec<(BlockId, Predicate)>>;

pub struct RowEmitter<'a> {
    pub layout: &'a RowLayout,
    pub convergence: Convergence<'a>,
    pub predicates: Predicates,
    pub arrivals: Arrivals,
    pub pauses: Vec<BlockId>,
    /// Each site's predicate, and the block that it leads to.
    pub(super) sites: FxHashMap<BlockId, (Predicate, BlockId)>,
    /// The phis that have become other names for values.
    pub(super) copies: &'a mut FxHashMap<Value, Value>,
}

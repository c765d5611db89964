//! Cuts a function into regions, and puts those in the one order in which a whole block goes through them.
//!
//! A *region* has one entry, its *leader*, and no barrier except at the start of that. The order is Bourdoncle's weak
//! topological order: every edge leads forward, or back to the head of a loop that holds both of its ends.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use spv_infer_core::ir::*;

#[derive(Clone, Copy)]
pub enum Step {
    Region(BlockId),
    /// The region that follows is the loop's head.
    StartLoop,
    EndLoop {
        head: BlockId,
    },
}

pub struct Schedule {
    pub steps: Vec<Step>,
    /// The blocks of each region, by its leader.
    pub blocks: FxHashMap<BlockId, Vec<BlockId>>,
    /// The other regions that each may go on to.
    pub successors: FxHashMap<BlockId, Vec<BlockId>>,
}

impl Schedule {
    /// `leaders` are the blocks that must start a region, and the second block of `body` is one. The first is left out.
    pub fn new(body: &Body, leaders: EntitySet<BlockId>) -> Self {
        let leader_of = find_leaders(body, leaders);
        let mut schedule = Self { steps: Vec::new(), blocks: FxHashMap::default(), successors: FxHashMap::default() };
        let mut regions = Vec::new();
        for &block in &body.order[1..] {
            let leader = leader_of[block].expect("every block is reached");
            regions.extend((leader == block).then_some(leader));
            schedule.blocks.entry(leader).or_default().push(block);
            let others = body.successors(block).iter().filter(|&&next| leader_of[next] != Some(leader));
            schedule.successors.entry(leader).or_default().extend(others);
        }
        schedule.order(&regions);
        schedule
    }

    /// Appends the steps for `regions`, which are in reverse postorder. Edges to any other region do not count.
    fn order(&mut self, regions: &[BlockId]) {
        // The search wants nodes that count from 0, so each region is named by its position for now.
        let positions: FxHashMap<BlockId, BlockId> = regions.iter().copied().zip((0..).map(BlockId::new)).collect();
        let successors =
            |node: BlockId| self.successors[&regions[node.index()]].iter().filter_map(|it| positions.get(it).copied());
        let components = Components::new(regions.len(), successors);
        for component in components.iter().collect::<Vec<_>>().into_iter().rev() {
            let mut nodes = component.to_vec();
            nodes.sort_unstable();
            let members: Vec<BlockId> = nodes.into_iter().map(|node| regions[node.index()]).collect();
            let head = members[0];
            if members.len() == 1 {
                self.steps.push(Step::Region(head));
            } else {
                self.steps.extend([Step::StartLoop, Step::Region(head)]);
                self.order(&members[1..]);
                self.steps.push(Step::EndLoop { head });
            }
        }
    }
}

/// A block belongs to the region of its predecessors, and leads a new one if they are in several.
fn find_leaders(body: &Body, mut leaders: EntitySet<BlockId>) -> SecondaryMap<BlockId, Option<BlockId>> {
    let (cfg, mut leader_of) = (Cfg::new(body), SecondaryMap::<BlockId, Option<BlockId>>::new());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &body.order[1..] {
            let mut above = cfg.predecessors[block].iter().filter_map(|&from| leader_of[from]);
            let first = above.next();
            if above.any(|other| Some(other) != first) {
                leaders.insert(block);
            }
            let leader = if leaders.contains(block) { Some(block) } else { first };
            has_changed |= std::mem::replace(&mut leader_of[block], leader) != leader;
        }
    }
    leader_of
}

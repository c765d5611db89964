//! Where each block of a reducible graph belongs.

use cranelift_entity::SecondaryMap;
use spv_infer_core::ir::*;

use super::MAX_LOOP_DEPTH;

#[derive(Clone, Default)]
pub struct Place {
    /// The header of the innermost loop that holds it, which may be itself.
    in_loop: Option<BlockId>,
    /// For a header, that of the loop around its own.
    outer_loop: Option<BlockId>,
    loop_depth: u32,
    /// Whether it is reached by one edge only, and nests in the block that the edge leaves.
    pub is_arm: bool,
    /// The blocks that come after its construct, and after its loop if it is a header. The last comes first.
    pub followers: Vec<BlockId>,
    pub loop_followers: Vec<BlockId>,
    /// How many blocks it dominates.
    pub size: u32,
}

pub struct Outline {
    pub places: SecondaryMap<BlockId, Place>,
}

impl Outline {
    /// Gives `None` if loops nest too deeply.
    pub fn new(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Option<Self> {
        let mut outline = Self { places: SecondaryMap::with_capacity(body.blocks.len()) };
        outline.find_loops(body, cfg, dominators);
        for &block in &body.order {
            let Place { in_loop, outer_loop, .. } = outline.places[block];
            let around = if in_loop == Some(block) { outer_loop } else { in_loop };
            let depth =
                around.map_or(0, |header| outline.places[header].loop_depth) + u32::from(in_loop == Some(block));
            outline.places[block].loop_depth = Some(depth).filter(|&depth| depth <= MAX_LOOP_DEPTH)?;
        }
        for &block in body.order.iter().rev() {
            outline.places[block].size += 1;
            let Some(parent) = dominators.parent(block) else { continue };
            outline.places[parent].size += outline.places[block].size;
            let is_merge =
                cfg.predecessors[block].iter().filter(|&&from| !dominators.dominates(block, from)).count() > 1;
            match outline.loops_of(parent).take_while(|&header| !outline.holds(header, block)).last() {
                Some(_) if !is_merge && outline.may_end_in_loop(body, parent, block) => {
                    let Place { in_loop, loop_depth, .. } = outline.places[parent];
                    outline.places[block] = Place { in_loop, loop_depth, is_arm: true, size: 1, ..Place::default() };
                }
                Some(left) => outline.places[left].loop_followers.push(block),
                None if is_merge => outline.places[parent].followers.push(block),
                None => outline.places[block].is_arm = true,
            }
        }
        Some(outline)
    }

    /// Inner loops first. Each walks back from its latches, and steps over the loops found already.
    fn find_loops(&mut self, body: &Body, cfg: &Cfg, dominators: &Dominators) {
        let mut anchored = SecondaryMap::<BlockId, Vec<BlockId>>::new();
        for &block in &body.order {
            if let Some(header) = body.blocks[block].converges_in.filter(|&header| dominators.dominates(header, block))
            {
                anchored[header].push(block);
            }
        }
        let mut absorbed_by = SecondaryMap::<BlockId, Option<BlockId>>::new();
        for &header in body.order.iter().rev() {
            let latches = cfg.predecessors[header].iter().filter(|&&from| dominators.dominates(header, from));
            let mut pending: Vec<BlockId> = latches.copied().collect();
            if !pending.is_empty() {
                self.places[header].in_loop = Some(header);
                pending.extend(&anchored[header]);
            }
            while let Some(mut block) = pending.pop() {
                while let Some(outer) = absorbed_by[block].filter(|_| block != header) {
                    absorbed_by[block] = Some(header);
                    block = outer;
                }
                if block != header {
                    absorbed_by[block] = Some(header);
                    let place = &mut self.places[block];
                    *if place.in_loop.is_some() { &mut place.outer_loop } else { &mut place.in_loop } = Some(header);
                    pending.extend(&cfg.predecessors[block]);
                }
            }
        }
    }

    /// An early return, such as a failed bounds check's, need not leave the loop first. One that calls anything
    /// must: a barrier in it is to be met by invocations that left in different iterations.
    fn may_end_in_loop(&self, body: &Body, from: BlockId, block: BlockId) -> bool {
        let is_plain = |&id: &InstId| !matches!(body[id].op, Op::Call(_) | Op::Native(_) | Op::Fence(..));
        let is_usual_exit = self.is_header(from) || body.successors(from).iter().any(|&next| self.is_header(next));
        body.successors(block).is_empty() && !is_usual_exit && body.blocks[block].insts.iter().all(is_plain)
    }

    /// The headers of the loops around a block, from the inside out.
    fn loops_of(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.places[block].in_loop, |&header| self.places[header].outer_loop)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.places[block].in_loop == Some(block)
    }

    pub fn holds(&self, header: BlockId, block: BlockId) -> bool {
        let deeper = self.places[block].loop_depth.checked_sub(self.places[header].loop_depth);
        deeper.is_some_and(|deeper| self.loops_of(block).nth(deeper as usize) == Some(header))
    }
}

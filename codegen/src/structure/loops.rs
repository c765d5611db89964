//! The loop nesting forest of a reducible graph, by Tarjan's interval analysis.
//!
//! A *header* dominates a predecessor, which is its *latch*. Its loop is all that reaches a latch without passing the
//! header. In `a -> b -> c -> b, c -> a`, the loop of `b` is `{b, c}`, and it nests in that of `a`.

use cranelift_entity::SecondaryMap;
use spv_infer_ir::*;

/// With their guards, this many nested loops stay within the 1,023 nested constructs that SPIR-V allows.
pub const MAX_LOOP_DEPTH: u32 = 256;

/// Loops nest more deeply than `MAX_LOOP_DEPTH`.
pub struct TooDeep;

#[derive(Clone, Copy, Default)]
struct LoopNesting {
    /// The header of the innermost loop that holds the block, which may be the block itself.
    innermost: Option<BlockId>,
    /// For a header, that of the loop around its own.
    outer: Option<BlockId>,
    /// How many loops hold the block.
    depth: u32,
}

pub struct Loops {
    nesting: SecondaryMap<BlockId, LoopNesting>,
}

impl Loops {
    /// The body's blocks must be in reverse postorder.
    pub fn find(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Result<Self, TooDeep> {
        let mut loops = Self { nesting: SecondaryMap::with_capacity(body.blocks.len()) };
        loops.collapse(body, cfg, dominators);
        for &block in &body.order {
            let LoopNesting { innermost, outer, .. } = loops.nesting[block];
            let depth_of = |header: Option<BlockId>| header.map_or(0, |header| loops.nesting[header].depth);
            let depth = if loops.is_header(block) { depth_of(outer) + 1 } else { depth_of(innermost) };
            if depth > MAX_LOOP_DEPTH {
                return Err(TooDeep);
            }
            loops.nesting[block].depth = depth;
        }
        Ok(loops)
    }

    /// Takes inner loops first. Each walks back from its latches, and then counts as one node in the loops around it.
    fn collapse(&mut self, body: &Body, cfg: &Cfg, dominators: &Dominators) {
        // A block that takes a loop's convergence token must stay inside it, even if it is on the way out.
        let mut convergent = SecondaryMap::<BlockId, Vec<BlockId>>::new();
        for &block in &body.order {
            if let Some(header) = body.blocks[block].converges_in
                && dominators.dominates(header, block)
            {
                convergent[header].push(block);
            }
        }
        // A union-find forest, in which each root is the header of the outermost loop so far.
        let mut collapsed_into = SecondaryMap::<BlockId, Option<BlockId>>::new();
        for &header in body.order.iter().rev() {
            let latches = cfg.predecessors[header].iter().filter(|&&from| dominators.dominates(header, from));
            let mut pending: Vec<BlockId> = latches.copied().collect();
            if pending.is_empty() {
                continue;
            }
            self.nesting[header].innermost = Some(header);
            pending.extend(&convergent[header]);
            while let Some(mut block) = pending.pop() {
                // Find the root. All on the way is in this loop too, which compresses the path.
                while block != header
                    && let Some(above) = collapsed_into[block]
                {
                    collapsed_into[block] = Some(header);
                    block = above;
                }
                if block == header {
                    continue;
                }
                collapsed_into[block] = Some(header);
                if self.is_header(block) {
                    self.nesting[block].outer = Some(header);
                } else {
                    self.nesting[block].innermost = Some(header);
                }
                pending.extend(&cfg.predecessors[block]);
            }
        }
    }

    /// Counts a block with no successors as inside the same loops as `predecessor`.
    pub fn adopt(&mut self, block: BlockId, predecessor: BlockId) {
        debug_assert!(!self.is_header(block));
        self.nesting[block] = LoopNesting { outer: None, ..self.nesting[predecessor] };
    }

    /// The headers of the loops that hold a block, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.nesting[block].innermost, |&header| self.nesting[header].outer)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.nesting[block].innermost == Some(block)
    }

    pub fn holds(&self, header: BlockId, block: BlockId) -> bool {
        let deeper = self.nesting[block].depth.checked_sub(self.nesting[header].depth);
        deeper.is_some_and(|deeper| self.around(block).nth(deeper as usize) == Some(header))
    }
}

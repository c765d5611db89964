//! Says where each block of a reducible graph belongs, by a walk of the dominator tree.
//!
//! | A block that | Is | And goes |
//! |---|---|---|
//! | leaves a loop that its dominator is in | a loop follower | after the outermost loop that it leaves |
//! | has several forward edges into it | a follower | after its dominator's construct |
//! | has one | an arm | inside its dominator's construct |
//!
//! In `if (c) a(); else b(); d();` the blocks of `a` and `b` are arms of the test, and that of `d` is its follower.

use cranelift_entity::SecondaryMap;
use spv_infer_ir::*;

use super::loops::Loops;

/// One block's part of the outline.
#[derive(Clone, Default)]
pub struct OutlineNode {
    pub is_arm: bool,
    /// Both lists are stacks: the block to write first is the last.
    pub followers: Vec<BlockId>,
    pub loop_followers: Vec<BlockId>,
    /// How many blocks it dominates, itself included.
    pub size: u32,
}

pub struct Outline {
    pub loops: Loops,
    pub nodes: SecondaryMap<BlockId, OutlineNode>,
}

impl Outline {
    pub fn new(body: &Body, cfg: &Cfg, dominators: &Dominators, mut loops: Loops) -> Self {
        let mut nodes = SecondaryMap::<BlockId, OutlineNode>::with_capacity(body.blocks.len());
        // In postorder each size is complete before it is read, and each stack gives its blocks in a forward order.
        for &block in body.order.iter().rev() {
            nodes[block].size += 1;
            let Some(parent) = dominators.parent(block) else { continue };
            nodes[parent].size += nodes[block].size;
            let forward_edges = cfg.predecessors[block].iter().filter(|&&from| !dominators.dominates(block, from));
            let is_join = forward_edges.count() > 1;
            let outermost_left = loops.around(parent).take_while(|&header| !loops.holds(header, block)).last();
            match outermost_left {
                Some(_) if !is_join && may_return_inside_loop(body, &loops, parent, block) => {
                    loops.adopt(block, parent);
                    nodes[block].is_arm = true;
                }
                Some(header) => nodes[header].loop_followers.push(block),
                None if is_join => nodes[parent].followers.push(block),
                None => nodes[block].is_arm = true,
            }
        }
        Self { loops, nodes }
    }
}

/// An early return, such as a failed bounds check's, need not leave the loop first, which saves a guard. One that calls
/// anything must: a barrier in it is to be met by invocations that left in different iterations.
fn may_return_inside_loop(body: &Body, loops: &Loops, from: BlockId, block: BlockId) -> bool {
    let may_synchronise = |&id: &InstId| matches!(body[id].op, Op::Call(_) | Op::Native(_) | Op::Fence(..));
    // The exit of a `while` or a `do` is the natural merge block, so it stays outside.
    let is_usual_exit = loops.is_header(from) || body.successors(from).iter().any(|&next| loops.is_header(next));
    body.successors(block).is_empty() && !is_usual_exit && !body.blocks[block].insts.iter().any(may_synchronise)
}

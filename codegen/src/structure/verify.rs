//! Checks the rules of structured control flow. They are stricter than SPIR-V's, so one walk in block order decides them:
//!
//! - a construct is its header and the blocks from there up to its merge block, and constructs nest, 1,023 deep at most;
//! - a block that branches is a selection's header, unless it is a conditional break or continue;
//! - a forward edge stays in its construct, goes to that construct's merge block, or is a break or a continue of the
//!   innermost loop;
//! - the only edge backward is from a loop's continue target, which is its last block, to its header;
//! - edges meet only at a merge block, a continue target or a loop's header.

use cranelift_entity::SecondaryMap;
use spv_infer_ir::*;

const MAX_NESTING: usize = 1023;

pub fn verify(module: &Module) -> Result<()> {
    for (function, body) in module.bodies() {
        if let Err(Violation { block, problem }) = find_constructs(body).and_then(|found| check_edges(body, &found)) {
            return Err(Diagnostic::internal(problem).at(module, function, body, body.terminator(block)));
        }
    }
    Ok(())
}

struct Violation {
    block: BlockId,
    problem: &'static str,
}

fn require(holds: bool, block: BlockId, problem: &'static str) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation { block, problem }) }
}

#[derive(Clone, Copy, Default)]
struct Surroundings {
    position: usize,
    /// The header of the innermost construct that holds the block. A header is not held by its own.
    construct: Option<BlockId>,
    /// Likewise, that of the innermost loop.
    in_loop: Option<BlockId>,
    is_merge_block: bool,
}

pub(super) fn merge_block(body: &Body, header: BlockId) -> Option<BlockId> {
    body.blocks[header].merge.map(|(Merge::Selection(merge) | Merge::Loop { merge, .. })| merge)
}

fn continue_target(body: &Body, header: BlockId) -> Option<BlockId> {
    match body.blocks[header].merge {
        Some(Merge::Loop { continue_target, .. }) => Some(continue_target),
        _ => None,
    }
}

fn find_constructs(body: &Body) -> Result<SecondaryMap<BlockId, Surroundings>, Violation> {
    let mut found = SecondaryMap::<BlockId, Surroundings>::with_capacity(body.blocks.len());
    let mut open: Vec<BlockId> = Vec::new();
    for (position, &block) in body.order.iter().enumerate() {
        let closed = open.pop_if(|&mut header| merge_block(body, header) == Some(block));
        if let Some(header) = closed
            && let Some(latch) = continue_target(body, header)
        {
            let ends_loop = body.order[position - 1] == latch && body[body.terminator(latch)].op == Op::Jump(header);
            require(ends_loop, header, "a loop does not end in a jump from its continue target to its header")?;
        }
        let construct = open.last().copied();
        let in_loop = match construct {
            Some(header) if continue_target(body, header).is_none() => found[header].in_loop,
            innermost => innermost,
        };
        found[block] = Surroundings { position, construct, in_loop, is_merge_block: closed.is_some() };
        if body.blocks[block].merge.is_some() {
            open.push(block);
            require(open.len() <= MAX_NESTING, block, "constructs nest too deeply")?;
        }
    }
    match open.last() {
        Some(&block) => Err(Violation { block, problem: "a construct does not nest up to a merge block of its own" }),
        None => Ok(found),
    }
}

fn check_edges(body: &Body, found: &SecondaryMap<BlockId, Surroundings>) -> Result<(), Violation> {
    let mut entered_from = SecondaryMap::<BlockId, Option<BlockId>>::with_capacity(body.blocks.len());
    for &block in &body.order {
        let merge = body.blocks[block].merge;
        let terminator = &body[body.terminator(block)].op;
        // A header's edges start inside its own construct.
        let construct = if merge.is_some() { Some(block) } else { found[block].construct };
        let in_loop = if continue_target(body, block).is_some() { Some(block) } else { found[block].in_loop };
        let escapes = |target: BlockId| {
            in_loop.is_some_and(|header| {
                [merge_block(body, header), continue_target(body, header)].contains(&Some(target))
            })
        };
        let is_declared = match (terminator, merge) {
            (Op::Branch(_) | Op::Switch(_), Some(Merge::Selection(_))) => true,
            (_, Some(Merge::Selection(_))) | (Op::Switch(_), _) => false,
            (Op::Branch(targets), _) => targets.iter().any(|&target| escapes(target)),
            _ => true,
        };
        require(is_declared, block, "a branch and its block's merge do not agree")?;

        for &target in terminator.targets() {
            if found[target].position <= found[block].position {
                require(continue_target(body, target) == Some(block), block, "an edge goes back, and is not a loop's")?;
            } else if !escapes(target) && construct.and_then(|header| merge_block(body, header)) != Some(target) {
                let stays = found[target].construct == construct && !found[target].is_merge_block;
                require(stays, block, "an edge crosses the boundary of a construct")?;
                let is_only_source = entered_from[target].replace(block).is_none_or(|earlier| earlier == block);
                require(is_only_source, block, "edges meet at a block that is no merge block")?;
            }
        }
    }
    Ok(())
}

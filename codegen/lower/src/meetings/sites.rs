//! The meetings of one function, each in a block of its own.
//!
//! They are of two *levels*. A meeting of the whole workgroup is of the outer one, and any other is of the inner one.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::edit::edges::{merge, start_block};
use spv_infer_ir::*;
use spv_infer_targets::meetings::{is_meeting, native_scope, needs_whole_group};

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Outer,
    Inner,
}

/// Whom an invocation waits for at a site.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    For(Party),
    /// For all of its subgroup, at one of SPIR-V's own operations.
    ForSubgroup,
}

/// A block that holds a meeting and a jump, and nothing else. The block that it jumps to has no other predecessor.
#[derive(Clone, Copy)]
pub struct MeetingSite {
    pub inst: InstId,
    pub wait: Wait,
    /// Whether it only marks the end of a round of a loop.
    pub ends_round: bool,
}

pub struct Sites {
    pub at: SecondaryMap<BlockId, Option<MeetingSite>>,
    /// The blocks that no invocation passes while another waits at a site: the return, and the outer level's meetings.
    pub boundaries: EntitySet<BlockId>,
}

impl Sites {
    /// Unless the source `meets_by_count`, an operation that acts on whichever lanes are there is no site.
    pub fn isolate(b: &mut Builder, level: Level, meets_by_count: bool) -> Result<Self> {
        isolate_meetings(b)?;
        let mut sites = Self { at: SecondaryMap::new(), boundaries: EntitySet::new() };
        for (block, id) in b.body.placed_code() {
            let inst = &b.body[id];
            let wait = match (&inst.op, native_scope(b, inst)) {
                (Op::Meet(meeting), _) => Wait::For(meeting.party),
                (_, Some(Scope::Workgroup)) => Wait::For(Party::Workgroup),
                (_, Some(_)) if meets_by_count || needs_whole_group(inst) => Wait::ForSubgroup,
                (Op::Return, _) => {
                    sites.boundaries.insert(block);
                    continue;
                }
                _ => continue,
            };
            match (level, wait == Wait::For(Party::Workgroup)) {
                (Level::Outer, true) | (Level::Inner, false) => {
                    sites.at[block] = Some(MeetingSite { inst: id, wait, ends_round: false })
                }
                (Level::Inner, true) => _ = sites.boundaries.insert(block),
                (Level::Outer, false) => {}
            }
        }
        Ok(sites)
    }

    pub fn iter(&self) -> impl Iterator<Item = (BlockId, MeetingSite)> {
        self.at.iter().filter_map(|(block, site)| Some((block, (*site)?)))
    }

    pub fn any(&self, wanted: impl Fn(Wait) -> bool) -> bool {
        self.iter().any(|(_, site)| wanted(site.wait))
    }

    /// Whether a block is a site whose party may be at another.
    pub fn is_counted(&self, block: BlockId) -> bool {
        self.at[block].is_some_and(|site| site.wait != Wait::For(Party::Present))
    }
}

/// Also leaves only the allocas in the entry block, and gives the function one return, in a block of its own.
pub fn isolate_meetings(b: &mut Builder) -> Result<()> {
    let entry = b.body.order[0];
    let mut allocas = Vec::new();
    let mut returns = Vec::new();
    b.rewrite(|b, id| {
        if b.block == entry {
            start_block(b);
        }
        match b.body[id].op {
            Op::Alloca { .. } => allocas.push(id),
            Op::Return => {
                returns.push(b.block);
                return Ok(Rewrite::Keep);
            }
            // A zone starts at a branch. What comes before it then stays outside, and need not be carried round.
            Op::Branch(_) | Op::Switch(_) if !b.body.blocks[b.block].insts.is_empty() => {
                start_block(b);
                return Ok(Rewrite::Keep);
            }
            _ if is_meeting(&b.body[id]) => {
                start_block(b);
                b.body.blocks[b.block].insts.push(id);
                start_block(b);
            }
            _ => return Ok(Rewrite::Keep),
        }
        Ok(Rewrite::Remove)
    })?;
    b.body.blocks[entry].insts.splice(..0, allocas);
    if !returns.is_empty() {
        join_returns(b, &returns);
    }
    b.settle();
    Ok(())
}

fn join_returns(b: &mut Builder, returns: &[BlockId]) {
    let exit = b.new_block();
    let mut results = Vec::new();
    for &block in returns {
        let old = b.body.blocks[block].insts.pop().expect("the block ends in a return");
        results.extend(b.body[old].args.first().map(|&result| (block, result)));
        b.block = block;
        b.jump(exit);
    }
    b.block = exit;
    let result = (!results.is_empty()).then(|| merge(b, &results));
    b.ret(result);
}

//! Divergence analysis: finds the values that may differ between invocations that compute them together.
//!
//! A value *diverges* if it is a source, such as an invocation's id, if an operand diverges, or if a branch that
//! diverges decides it. Such a branch parts the invocations until its immediate post-dominator. Every value on the way
//! counts as divergent, and so does a phi there:
//!
//! ```text
//! x = id < 4 ? n : 0;             diverges, though both of its values are uniform
//! for (i = 0; i < n; i++) ...     uniform, whatever branches its body has
//! ```
//!
//! A device that keeps its subgroups together lets a lane simply *drop out*, when it has no more meetings ahead. Then
//! `if (id >= n) return;` parts nobody, since those that are left still agree.

use cranelift_entity::{EntitySet, SecondaryMap};
use spv_infer_ir::edit::walks::reachable;
use spv_infer_ir::*;

/// What an instruction's result depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Variance {
    /// It is the same for all, whatever its operands are.
    Uniform,
    /// It diverges if an operand does.
    OfOperands,
    /// It diverges if this operand does.
    OfOperand(usize),
    Divergent,
}

pub struct Divergence<'a> {
    body: &'a Body,
    joins: &'a PostDominators,
    /// Where lanes may drop out: the post-dominators of the paths that lead to a meeting.
    meeting_joins: Option<&'a PostDominators>,
    block_of: SecondaryMap<InstId, Option<BlockId>>,
    values: EntitySet<InstId>,
    /// The blocks that invocations may run apart.
    parted: EntitySet<BlockId>,
    /// The blocks in which they come together again.
    rejoined: EntitySet<BlockId>,
    /// For a block that some lanes may have dropped out before, the branch at which the first did.
    thinned_by: SecondaryMap<BlockId, Option<BlockId>>,
    branches: EntitySet<BlockId>,
}

impl<'a> Divergence<'a> {
    pub fn new(
        body: &'a Body,
        joins: &'a PostDominators,
        meeting_joins: Option<&'a PostDominators>,
        variance: impl Fn(InstId) -> Variance,
    ) -> Self {
        let mut found = Self {
            body,
            joins,
            meeting_joins,
            block_of: SecondaryMap::new(),
            values: EntitySet::new(),
            parted: EntitySet::new(),
            rejoined: EntitySet::new(),
            thinned_by: SecondaryMap::new(),
            branches: EntitySet::new(),
        };
        for (block, id) in body.placed_code() {
            found.block_of[id] = Some(block);
        }
        found.values.extend(body.params.iter().copied().filter(|&param| variance(param) == Variance::Divergent));
        while found.sweep(&variance) {}
        found
    }

    /// Whether invocations that are together in `block` may disagree on `value`.
    pub fn diverges(&self, value: Value, block: BlockId) -> bool {
        let Some(id) = value.as_inst() else { return false };
        // A lane that dropped out stopped computing, so it disagrees with the rest when it sees them again.
        let thinned_by = self.block_of[id].and_then(|definer| self.thinned_by[definer]);
        self.values.contains(id) || thinned_by.is_some() && thinned_by != self.thinned_by[block]
    }

    /// Whether the branch that ends `block` may send invocations different ways.
    pub fn branches_apart(&self, block: BlockId) -> bool {
        self.branches.contains(block)
    }

    /// Whether invocations may run `block` apart.
    pub fn is_parted(&self, block: BlockId) -> bool {
        self.parted.contains(block)
    }

    /// Gives whether it found anything new.
    fn sweep(&mut self, variance: impl Fn(InstId) -> Variance) -> bool {
        let body = self.body;
        let mut has_changed = false;
        for (block, id) in body.placed_code() {
            let inst = &body[id];
            let diverges = |&arg: &Value| self.diverges(arg, block);
            if inst.op.targets().len() > 1 {
                if diverges(&inst.args[0]) && self.branches.insert(block) {
                    self.part(block);
                    has_changed = true;
                }
            } else if inst.ty != TypeId::VOID && !self.values.contains(id) {
                let is_choice = matches!(inst.op, Op::Phi(_)) && inst.args.iter().any(|&arg| arg != inst.args[0]);
                let is_decided = self.parted.contains(block) || is_choice && self.rejoined.contains(block);
                let is_divergent = match variance(id) {
                    _ if is_decided => true,
                    Variance::Uniform => false,
                    Variance::OfOperands => inst.args.iter().any(diverges),
                    Variance::OfOperand(position) => diverges(&inst.args[position]),
                    Variance::Divergent => true,
                };
                has_changed |= is_divergent && self.values.insert(id);
            }
        }
        has_changed
    }

    /// Notes what follows from a divergent branch at the end of `branch`.
    fn part(&mut self, branch: BlockId) {
        // All that this one could add lies within what an outer branch has.
        if self.parted.contains(branch) {
            return;
        }
        let join = self.joins.parent(branch);
        self.rejoined.extend(join);
        let Some(meeting_joins) = self.meeting_joins else {
            return self.parted.extend(between(self.body, self.joins, branch));
        };
        if self.thinned_by[branch].is_none() {
            for block in between(self.body, self.joins, branch) {
                self.thinned_by[block] = Some(branch);
            }
        }
        if let Some(meeting_join) = meeting_joins.parent(branch) {
            let apart = between(self.body, meeting_joins, branch);
            self.rejoined.extend((!apart.is_empty()).then_some(meeting_join));
            self.parted.extend(apart);
        } else if meeting_joins.reaches_sink(branch) {
            self.parted.extend(between(self.body, self.joins, branch));
        }
    }
}

/// The blocks after a branch and before its immediate post-dominator, but for those that lead to no sink. In a loop,
/// the branch's own block may be one of them.
pub fn between(body: &Body, joins: &PostDominators, branch: BlockId) -> Vec<BlockId> {
    let join = joins.parent(branch);
    let successors = |block| body.successors(block).iter().copied();
    reachable(successors(branch), |block| Some(block) != join && joins.reaches_sink(block), successors)
}

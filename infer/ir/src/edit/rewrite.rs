//! The one loop that every lowering uses to replace instructions.
//!
//! Each block is emptied and built again, so a replacement may be any code, with control flow of its own. There are no
//! lists of uses: a replacement is recorded in a table, and applied to each later instruction as it comes up.
//!
//! ```text
//! b.rewrite(|b, id| match b.body[id].op {
//!     Op::FNeg => Ok(Rewrite::Replace(flip_sign_bit(b, id))),
//!     _ => Ok(Rewrite::Keep),
//! })
//! ```

use std::mem;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::*;

/// What becomes of the instruction that a lowering was shown.
pub enum Rewrite {
    /// It stays, with any edits, after what was just emitted.
    Keep,
    /// It goes, and its uses take this value.
    Replace(Value),
    /// It goes. The lowering deals with its uses, if it has any.
    Remove,
}

impl Builder<'_> {
    /// Shows `lower` each instruction in order, with the builder standing just ahead of it.
    ///
    /// Its arguments have been replaced already, unless it is a phi. `lower` may add control flow. A phi at the head
    /// of an old block, even a new one, names the old predecessors, and is corrected here afterwards. To end a block
    /// early, emit a terminator and move to a new block, which is then dropped as unreachable.
    pub fn rewrite(&mut self, mut lower: impl FnMut(&mut Self, InstId) -> Result<Rewrite>) -> Result<()> {
        let mut replacements = SecondaryMap::<InstId, Option<Value>>::new();
        let mut any_replaced = false;
        let old_blocks = self.body.blocks.len();
        // For each new block, the old one that was being rewritten when it was made.
        let mut grown_from = Vec::new();
        let mut old = Vec::new();
        for position in 0..self.body.order.len() {
            let block = self.body.order[position];
            self.block = block;
            old.clear();
            old.append(&mut self.body.blocks[block].insts);
            for &id in &old {
                let inst = &mut self.body[id];
                if any_replaced && !matches!(inst.op, Op::Phi(_)) {
                    inst.replace_args(|id| replacements[id]);
                }
                self.origin = inst.origin;
                match lower(self, id)? {
                    Rewrite::Keep => self.body.blocks[self.block].insts.push(id),
                    Rewrite::Replace(value) => {
                        replacements[id] = Some(value);
                        any_replaced = true;
                    }
                    Rewrite::Remove => {}
                }
            }
            grown_from.resize(self.body.blocks.len() - old_blocks, block);
        }
        if !grown_from.is_empty() {
            self.retarget_phis(old_blocks, &grown_from);
        }
        self.settle();
        if any_replaced {
            self.replace_in_phis(&replacements);
        }
        Ok(())
    }

    /// A phi may use a value of a later block, so its arguments wait until every replacement is known.
    fn replace_in_phis(&mut self, replacements: &SecondaryMap<InstId, Option<Value>>) {
        for &block in &self.body.order {
            for &id in &self.body.blocks[block].insts {
                let inst = &mut self.body.insts[id];
                if !matches!(inst.op, Op::Phi(_)) {
                    break;
                }
                inst.replace_args(|id| replacements[id]);
            }
        }
    }

    /// An edge that left an old block may now leave any of the blocks that grew from it. If it has gone, `settle`
    /// drops its entries.
    fn retarget_phis(&mut self, old_blocks: usize, grown_from: &[BlockId]) {
        let has_grown = entity_set(grown_from.iter().copied());
        let mut targets = EntitySet::new();
        // For each old edge, the blocks that now have it.
        let mut sources = FxHashMap::<(BlockId, BlockId), SmallVec<[BlockId; 2]>>::default();
        let grown = grown_from.iter().enumerate().map(|(index, &old)| (BlockId::new(old_blocks + index), old));
        for (block, old) in has_grown.iter().map(|block| (block, block)).chain(grown) {
            let Some(&last) = self.body.blocks[block].insts.last() else { continue };
            let has_phis = |&&target: &&BlockId| target.index() < old_blocks && self.body.phis(target).next().is_some();
            for &target in self.body[last].op.targets().iter().filter(has_phis) {
                targets.insert(target);
                let from = sources.entry((old, target)).or_default();
                if from.last() != Some(&block) {
                    from.push(block);
                }
            }
        }
        for block in targets.iter() {
            for &id in &self.body.blocks[block].insts {
                let inst = &mut self.body.insts[id];
                let Op::Phi(from) = &mut inst.op else { break };
                for (old, value) in mem::take(from).into_iter().zip(mem::take(&mut inst.args)) {
                    let pieces = match has_grown.contains(old) {
                        true => sources.get(&(old, block)).map_or(&[][..], |pieces| pieces),
                        false => std::slice::from_ref(&old),
                    };
                    for &source in pieces {
                        from.push(source);
                        inst.args.push(value);
                    }
                }
            }
        }
    }

    /// Replaces every use of each key, except in the instructions from `first_exempt` on, which may be the ones
    /// that compute the replacements from the keys.
    pub fn replace_uses(&mut self, replacements: &FxHashMap<Value, Value>, first_exempt: InstId) {
        for (_, inst) in self.body.insts.iter_mut().take(first_exempt.index()) {
            for arg in &mut inst.args {
                *arg = replacements.get(arg).copied().unwrap_or(*arg);
            }
        }
    }
}

impl Inst {
    /// Replaces each argument that has a replacement, which may have been replaced in its turn.
    pub fn replace_args(&mut self, replacement: impl Fn(InstId) -> Option<Value>) {
        for arg in &mut self.args {
            while let Some(value) = arg.as_inst().and_then(&replacement).filter(|value| value != arg) {
                *arg = value;
            }
        }
    }
}

impl Module {
    /// Runs `Builder::rewrite` on each defined function that has an instruction that is `wanted`, and shows `lower`
    /// only those instructions.
    pub fn rewrite_where(
        &mut self,
        wanted: impl Fn(&Module, &Inst) -> bool,
        lower: impl FnMut(&mut Builder, InstId) -> Result<Rewrite>,
    ) -> Result<()> {
        self.rewrite_where_in_body(|module, _, inst| wanted(module, inst), lower)
    }

    /// The same, where `wanted` must also see the instruction's operands.
    pub fn rewrite_where_in_body(
        &mut self,
        wanted: impl Fn(&Module, &Body, &Inst) -> bool,
        mut lower: impl FnMut(&mut Builder, InstId) -> Result<Rewrite>,
    ) -> Result<()> {
        for function in self.definitions() {
            let body = self.body(function);
            if body.code().any(|(_, inst)| wanted(self, body, inst)) {
                let only_wanted = |b: &mut Builder, id| {
                    if wanted(b, &b.body, &b.body[id]) { lower(b, id) } else { Ok(Rewrite::Keep) }
                };
                Builder::new(self, function).rewrite(only_wanted)?;
            }
        }
        Ok(())
    }
}

impl Builder<'_> {
    /// Converts each value of these phis to the phi's type, at the end of the block that it comes from.
    pub fn convert_incoming(&mut self, phis: &[InstId], convert: fn(&mut Builder, Value, TypeId) -> Value) {
        for &phi in phis {
            let Inst { op: Op::Phi(sources), ty, origin, .. } = self.body[phi].clone() else { continue };
            self.origin = origin;
            for (position, source) in sources.into_iter().enumerate() {
                let value = self.body[phi].args[position];
                self.body[phi].args[position] = self.before_terminator(source, |b| convert(b, value, ty));
            }
        }
    }
}

//! Numbers a large body's instructions and blocks afresh, in the order in which they run.
//!
//! New instructions go to the end of the arena, and old ones stay in it. Once a body has outgrown the processor's cache,
//! each later pass then spends its time waiting for memory.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::*;

/// A body with fewer instructions than this stays in the cache.
const LARGE: usize = 1 << 14;

impl Body {
    /// Each id in a large body changes, so no table may be holding any. It must not be structured yet.
    pub fn compact(&mut self) {
        if self.insts.len() < LARGE {
            return;
        }
        let mut new_insts = SecondaryMap::<InstId, PackedOption<InstId>>::with_capacity(self.insts.len());
        // Later passes add to it. Room that they do not use costs nothing, and moving it would cost much.
        let mut insts = PrimaryMap::with_capacity(2 * self.insts.len());
        let mut old_insts = std::mem::take(&mut self.insts);
        let mut take = |id: &mut InstId| {
            let inst = &mut old_insts[*id];
            let op = std::mem::replace(&mut inst.op, Op::Unreachable);
            let args = std::mem::take(&mut inst.args);
            let decorations = std::mem::take(&mut inst.decorations);
            let new = insts.push(Inst { op, args, decorations, ..*inst });
            new_insts[std::mem::replace(id, new)] = new.into();
        };
        self.params.iter_mut().for_each(&mut take);
        let mut new_blocks = SecondaryMap::<BlockId, PackedOption<BlockId>>::with_capacity(self.blocks.len());
        let mut blocks = PrimaryMap::with_capacity(self.order.len());
        for id in &mut self.order {
            let mut block = self.blocks[*id].clone();
            block.insts.iter_mut().for_each(&mut take);
            let new = blocks.push(block);
            new_blocks[std::mem::replace(id, new)] = new.into();
        }

        for inst in insts.values_mut() {
            for arg in &mut inst.args {
                if let Some(id) = arg.as_inst() {
                    *arg = new_insts[id].expect("an operand is in a block").into();
                }
            }
            let named_blocks = if let Op::Phi(sources) = &mut inst.op { sources } else { inst.op.targets_mut() };
            for block in named_blocks {
                *block = new_blocks[*block].expect("an edge is between blocks that are in use");
            }
        }
        for block in blocks.values_mut() {
            block.converges_in = block.converges_in.and_then(|header| new_blocks[header].expand());
        }
        self.hints.retain_mut(|hint| {
            let Some(pointer) = new_insts[hint.pointer].expand() else { return false };
            hint.cause = new_insts[hint.cause].expand().unwrap_or(pointer);
            hint.pointer = pointer;
            true
        });
        self.insts = insts;
        self.blocks = blocks;
    }
}

impl Module {
    pub fn compact(&mut self) {
        for function in self.definitions() {
            if self.body(function).insts.len() >= LARGE {
                self.body_mut(function).compact();
            }
        }
    }
}

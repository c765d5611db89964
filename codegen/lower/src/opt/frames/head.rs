//! Slides the window, one frame at a time, at the head of a recursion's loop.
//!
//! ```text
//! for (;;) {
//!     if (depth >= oldest + FRAMES) { if (oldest > 0 || try_to_claim()) save(oldest++); continue; }
//!     if (oldest > 0 && depth <= oldest) { restore(--oldest); if (oldest == 0) release(); continue; }
//!     if (is_leaving) return result;
//!     switch (state) ...
//! ```
//!
//! An invocation waits for a slot by going round that same loop, and one that returns, even by a panic, first goes round it at
//! depth 0. So the lanes of a subgroup that hold slots go on working while others wait, and none leaves with a slot.

use std::collections::BTreeMap;

use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::addresses::{load_variable, store_variable};
use spv_infer_ir::edit::edges::retarget;
use spv_infer_ir::*;

use super::recursion::Recursion;
use super::window::{Home, Window};

pub fn slide(b: &mut Builder, recursion: &Recursion, window: Window) {
    let cfg = Cfg::new(&b.body);
    let dominators = Dominators::new(&b.body, &cfg);
    let heads_loop = |&&block: &&BlockId| b.body.phis(block).any(|phi| phi == recursion.depth);
    let dispatch = *b.body.order.iter().find(heads_loop).expect("the depth is a phi");
    let returns = |block: BlockId| b.body[b.body.terminator(block)].op == Op::Return;
    let exits = b.body.order.iter().copied().filter(|&block| dominators.dominates(dispatch, block) && returns(block));
    let exits: Vec<BlockId> = exits.collect();

    let head = Head::new(b, dispatch, &cfg.predecessors[dispatch], recursion.depth);
    head.take_returns(b, &exits);
    let [slides, slid, goes_on, leaves, dispatches] = [(); 5].map(|()| b.new_block());

    b.block = head.block;
    let oldest = load_variable(b, window.oldest);
    let end = b.binary_imm(BinOp::Add, oldest, window.frames as i64);
    let is_past_end = b.icmp(Uge, head.depth, end);
    let has_slot = b.icmp_imm(Ne, oldest, 0);
    let is_at_start = b.icmp(Ule, head.depth, oldest);
    let lacks_caller = b.binary(BinOp::And, has_slot, is_at_start);
    let must_slide = b.binary(BinOp::Or, is_past_end, lacks_caller);
    b.branch(must_slide, slides, goes_on);

    b.block = slides;
    let gives_up = b.if_else(is_past_end, |b, is_past_end| {
        vec![if is_past_end { save_oldest(b, window, oldest, has_slot) } else { restore_one(b, window, oldest) }]
    });
    let last_of_slide = b.block;
    b.branch(gives_up[0], goes_on, slid);
    b.block = slid;
    head.go_round(b);

    // To give up is to panic, as a call that is too deep does.
    b.block = goes_on;
    let too_deep = b.u32(recursion.most_frames as u32);
    let depth = b.phi(TypeId::I32, &[(head.block, head.depth), (last_of_slide, too_deep)]);
    b.branch(head.is_leaving, leaves, dispatches);
    b.block = leaves;
    b.ret(head.result);

    b.block = dispatches;
    b.jump(dispatch);
    for (&old, &new) in &head.phis {
        b.body[old].op = Op::Phi([dispatches].into());
        b.body[old].args = Args::from_slice(&[if old == recursion.depth { depth } else { new }]);
    }
}

/// Gives whether the invocation gives up its wait for a slot.
fn save_oldest(b: &mut Builder, window: Window, oldest: Value, had_slot: Value) -> Value {
    let has_slot = b.if_else(had_slot, |b, had| vec![if had { had_slot } else { window.section.try_to_claim(b) }]);
    b.if_else(has_slot[0], |b, has_slot| {
        if !has_slot {
            return vec![window.section.count_failure(b)];
        }
        window.copy(b, oldest, Home::Window, Home::Slot);
        let next = b.binary_imm(BinOp::Add, oldest, 1);
        store_variable(b, window.oldest, next);
        vec![b.bool(false)]
    })[0]
}

/// Gives false, since this needs no wait.
fn restore_one(b: &mut Builder, window: Window, oldest: Value) -> Value {
    let frame = b.binary_imm(BinOp::Sub, oldest, 1);
    window.copy(b, frame, Home::Slot, Home::Window);
    store_variable(b, window.oldest, frame);
    let is_last = b.icmp_imm(Eq, frame, 0);
    b.if_then(is_last, |b| window.section.release(b));
    b.bool(false)
}

/// The loop's new first block, which has no terminator yet.
struct Head {
    block: BlockId,
    /// Its phi for each phi of the block that it goes ahead of.
    phis: BTreeMap<InstId, Value>,
    depth: Value,
    is_leaving: Value,
    /// What the function then returns, if anything.
    result: Option<Value>,
}

impl Head {
    fn new(b: &mut Builder, dispatch: BlockId, sources: &[BlockId], depth: InstId) -> Self {
        b.block = b.new_block();
        let mut phis = BTreeMap::new();
        for old in b.body.phis(dispatch).collect::<Vec<_>>() {
            phis.insert(old, b.emit_like(old, b.body[old].ty, &b.body[old].args.clone()));
        }
        let stays = b.bool(false);
        let always = |value| Vec::from_iter(sources.iter().map(|&source| (source, value)));
        let is_leaving = b.phi(TypeId::BOOL, &always(stays));
        let result = Some(b.functions[b.function].result).filter(|&ty| ty != TypeId::VOID).map(|ty| {
            let none = b.undef(ty);
            b.phi(ty, &always(none))
        });
        for &source in sources {
            retarget(&mut b.body, source, dispatch, b.block);
        }
        Self { block: b.block, depth: phis[&depth], phis, is_leaving, result }
    }

    /// Ends the current block by going round the loop with nothing changed.
    fn go_round(&self, b: &mut Builder) {
        for &phi in self.phis.values().chain([&self.is_leaving]).chain(&self.result) {
            b.body.add_incoming(phi, b.block, phi);
        }
        b.jump(self.block);
    }

    /// Has each of `exits` go round the loop at depth 0.
    fn take_returns(&self, b: &mut Builder, exits: &[BlockId]) {
        for &exit in exits {
            b.block = exit;
            let last = b.body.blocks[exit].insts.pop().expect("it ends in a return");
            if let Some(phi) = self.result {
                let [result] = b.body[last].operands();
                b.body.add_incoming(phi, exit, result);
            }
            for &phi in self.phis.values() {
                let ty = b.ty(phi);
                let zero = b.zero(ty);
                b.body.add_incoming(phi, exit, zero);
            }
            let leaves = b.bool(true);
            b.body.add_incoming(self.is_leaving, exit, leaves);
            b.jump(self.block);
        }
    }
}

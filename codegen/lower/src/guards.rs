//! Makes an invocation wait while another initialises a function's static.
//!
//! The invocations of a subgroup run in step, so one that spins may keep the other from ever finishing. The wait is
//! therefore a loop around the initialiser too, and each round of it lets both go on:
//!
//! ```text
//! if (acquire(&guard)) {              do {
//!     initialise();           =>          answer = acquire(&guard);
//!     release(&guard);                    if (answer == 1) { initialise(); release(&guard); }
//! }                                   } while (answer == BUSY);
//! ```

use rustc_hash::FxHashMap;
use spv_infer_ir::edit::addresses::base_and_offset;
use spv_infer_ir::edit::ssa::Repair;
use spv_infer_ir::*;
use spv_infer_runtime::{GUARD_ACQUIRE, GUARD_RELEASE};
use spv_infer_targets::{Context, Imported};

use crate::panics::traps::{declare_trap, panic_if};

/// What the runtime's `__cxa_guard_acquire` gives while another invocation holds the guard.
const BUSY: i64 = 2;

/// An initialiser that panics never releases its guard. Those who wait for it panic too, after this many rounds.
const MOST_ROUNDS: i64 = 1 << 24;

/// The loop around one call that acquires a guard.
struct WaitLoop {
    header: BlockId,
    /// Its paths meet here. It goes round again, or on to what followed a release.
    latch: BlockId,
    /// Phis of the latch: the number of the release that led there or else 0, and the rounds so far.
    exit: Value,
    rounds: Value,
    exits: Vec<(Value, BlockId)>,
}

pub fn lower(module: &mut Imported, _: &mut Context) -> Result<()> {
    let is_named = |module: &Module, inst: &Inst, name: &str| matches!(inst.op, Op::Call(callee) if module.functions[callee].body.is_some() && *module.functions[callee].name == *name);
    if !module.live_functions().any(|(_, function)| function.body.is_some() && *function.name == *GUARD_ACQUIRE) {
        return Ok(());
    }
    let trap = declare_trap(module, "the initialiser of a static did not finish");
    for function in module.definitions() {
        if !module.body(function).code().any(|(_, inst)| is_named(module, inst, GUARD_ACQUIRE)) {
            continue;
        }
        let mut b = Builder::new(module, function);
        let acquired_by = pair_up(&b, |inst, name| is_named(&b, inst, name));
        let mut waits = Vec::<WaitLoop>::new();
        let mut numbers = FxHashMap::default();
        b.rewrite(|b, id| {
            if is_named(b, &b.body[id], GUARD_ACQUIRE) {
                numbers.insert(id, waits.len());
                waits.push(WaitLoop::around(b, id, trap));
            } else if let Some(acquire) = acquired_by.get(&id) {
                waits[numbers[acquire]].release(b, id);
            } else {
                return Ok(Rewrite::Keep);
            }
            // The call has been placed already.
            Ok(Rewrite::Remove)
        })?;
        for wait in waits {
            b.block = wait.latch;
            b.switch(wait.exit, wait.header, &wait.exits);
        }
        b.settle();
        Repair::default().add_phis(b.module, &mut b.body);
    }
    Ok(())
}

/// For each release, the nearest call that acquires its guard on every path to it.
fn pair_up(b: &Builder, is_named: impl Fn(&Inst, &str) -> bool) -> FxHashMap<InstId, InstId> {
    let dominators = Dominators::new(&b.body, &Cfg::new(&b.body));
    let mut acquires = FxHashMap::<_, Vec<(BlockId, InstId)>>::default();
    let mut pairs = FxHashMap::default();
    for &block in &b.body.order {
        for &id in &b.body.blocks[block].insts {
            let guard = || base_and_offset(b, &b.body, b.body[id].pointer());
            if is_named(&b.body[id], GUARD_ACQUIRE) {
                acquires.entry(guard()).or_default().push((block, id));
            } else if is_named(&b.body[id], GUARD_RELEASE) {
                let mut earlier = acquires.get(&guard()).into_iter().flatten();
                pairs.extend(earlier.rfind(|(above, _)| dominators.dominates(*above, block)).map(|it| (id, it.1)));
            }
        }
    }
    pairs
}

impl WaitLoop {
    /// The builder goes on where the answer is not `BUSY`. The latch is left without its terminator.
    fn around(b: &mut Builder, acquire: InstId, trap: FuncId) -> Self {
        let [header, busy, latch, onward] = [(); 4].map(|()| b.new_block());
        let before = b.block;
        let zero = b.u32(0);
        b.jump(header);
        b.block = header;
        let earlier_rounds = b.phi(TypeId::I32, &[(before, zero)]);
        b.body.blocks[header].insts.push(acquire);
        let is_busy = b.icmp_imm(IntPredicate::Eq, acquire.into(), BUSY);
        b.branch(is_busy, busy, onward);

        b.block = busy;
        let has_waited_too_long = b.icmp_imm(IntPredicate::Eq, earlier_rounds, MOST_ROUNDS);
        panic_if(b, has_waited_too_long, trap);
        let one_more = b.binary_imm(BinOp::Add, earlier_rounds, 1);
        let waiting = b.block;
        b.jump(latch);

        b.block = latch;
        let [exit, rounds] = [zero, one_more].map(|value| b.phi(TypeId::I32, &[(waiting, value)]));
        b.body.add_incoming(earlier_rounds, latch, rounds);
        b.block = onward;
        Self { header, latch, exit, rounds, exits: Vec::new() }
    }

    fn release(&mut self, b: &mut Builder, release: InstId) {
        b.body.blocks[b.block].insts.push(release);
        let number = b.u32(self.exits.len() as u32 + 1);
        let zero = b.u32(0);
        let from = b.block;
        b.body.add_incoming(self.exit, from, number);
        b.body.add_incoming(self.rounds, from, zero);
        b.jump(self.latch);
        b.block = b.new_block();
        self.exits.push((number, b.block));
    }
}

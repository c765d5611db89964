//! Builds atomic loads and stores of 64 bits from words, on a device that has no such integers.
//!
//! One sequence lock serves them all. It is a counter, which is odd while a store is under way:
//!
//! ```text
//! do { before = lock; low = p[0]; high = p[1]; } while (before is odd || lock != before);
//! ```
//!
//! Neither loop has a branch inside it. An invocation that takes the lock therefore frees it in the same round, and never
//! waits for one that runs in step with it. A module with no such store needs no lock, since nothing can tear its loads.
//! Other atomics stay, to be refused: whole launches use those, and would queue at one lock for too long.

use spv_infer_ir::AtomicOp::*;
use spv_infer_ir::*;
use spv_infer_targets::{Context, Imported};

use super::atomics::cast_bits;

pub fn split(module: &mut Imported, Context { config, .. }: &mut Context) -> Result<()> {
    if config.profile.integers.widths.contains(64) {
        return Ok(());
    }
    let has_stores = module.bodies().any(|(_, body)| body.code().any(|(_, inst)| is_long(module, body, inst, Store)));
    // A lock protects nothing unless its atomics order other accesses.
    if has_stores && !config.profile.memory.has_memory_orders {
        return Ok(());
    }
    let lock = has_stores.then(|| {
        let lock = module.add_zeroed_word("atomics.lock", Space::GLOBAL);
        module.address_of(lock)
    });
    module.rewrite_where(
        |_, inst| matches!(inst.op, Op::Atomic(Load | Store, ..)),
        |b, id| {
            let inst = b.body[id].clone();
            let Op::Atomic(op, ordering, scope) = inst.op else { unreachable!("only atomics are wanted") };
            if !is_long(b, &b.body, &inst, op) {
                return Ok(Rewrite::Keep);
            }
            let halves = [0, 4].map(|offset| b.offset(inst.pointer(), offset, &[]));
            let words = match lock.map(|word| Lock { word, is_sequential: ordering == Ordering::Sequential }) {
                Some(lock) if op == Store => {
                    lock.store(b, halves, inst.args[1]);
                    return Ok(Rewrite::Remove);
                }
                Some(lock) => lock.load(b, halves),
                None => halves.map(|half| b.emit(Op::Atomic(Load, ordering, scope), TypeId::I32, &[half])),
            };
            let bits = b.join_words(words, TypeId::I64);
            Ok(Rewrite::Replace(cast_bits(b, bits, inst.ty)))
        },
    )
}

fn is_long(module: &Module, body: &Body, inst: &Inst, wanted: AtomicOp) -> bool {
    matches!(inst.op, Op::Atomic(op, ..) if op == wanted) && module.types.bits(accessed_type(module, body, inst)) == 64
}

#[derive(Clone, Copy)]
struct Lock {
    word: Value,
    is_sequential: bool,
}

impl Lock {
    /// Each step is ordered after the one before it.
    fn step(self, b: &mut Builder, op: AtomicOp, args: &[Value]) -> Value {
        let ordering = match op {
            _ if self.is_sequential => Ordering::Sequential,
            Load => Ordering::Acquire,
            _ => Ordering::AcquireRelease,
        };
        b.emit(Op::Atomic(op, ordering, Scope::Device), TypeId::I32, args)
    }

    fn load(self, b: &mut Builder, halves: [Value; 2]) -> [Value; 2] {
        let zero = b.u32(0);
        let words = b.do_while(&[zero, zero], |b, _| {
            let before = self.step(b, Load, &[self.word]);
            let words = halves.map(|half| self.step(b, Load, &[half]));
            let after = self.step(b, Load, &[self.word]);
            // The counter only grows, so it cannot be back at the even number below an odd one.
            let even = b.binary_imm(BinOp::And, before, !1);
            (b.icmp(IntPredicate::Ne, after, even), words.to_vec())
        });
        [words[0], words[1]]
    }

    /// An invocation that does not get the lock goes through the same steps, and changes no bits.
    fn store(self, b: &mut Builder, halves: [Value; 2], value: Value) {
        let bits = cast_bits(b, value, TypeId::I64);
        let words = b.split_words(bits);
        let one = b.u32(1);
        b.do_while(&[], |b, _| {
            let before = self.step(b, Or, &[self.word, one]);
            let was_taken = b.binary_imm(BinOp::And, before, 1);
            let mask = b.binary_imm(BinOp::Sub, was_taken, 1);
            for (half, word) in halves.into_iter().zip(words) {
                let old = self.step(b, Load, &[half]);
                let difference = b.binary(BinOp::Xor, old, word);
                let change = b.binary(BinOp::And, difference, mask);
                self.step(b, Xor, &[half, change]);
            }
            let is_held = b.binary_imm(BinOp::Xor, was_taken, 1);
            self.step(b, Add, &[self.word, is_held]);
            (b.icmp_imm(IntPredicate::Ne, was_taken, 0), Vec::new())
        });
    }
}

//! Carries out the solver's plan for one access to one object.
//!
//! A plan says how the accessed bytes lie in the object's storage type. In an array of words:
//!
//! | Access | Plan | Code |
//! |---|---|---|
//! | `float` at `4 × i` | `Whole` | a bitcast of `words[i]` |
//! | `i8` at `i` | `Inside` | `words[i / 4] >> 8 × (i % 4)`, truncated |
//! | `<2 x float>` at `8 × i` | `Members` | one access for each lane |
//! | `i32` at `2 × i` | `Halves` | two accesses of 2 bytes, joined |
//!
//! A plan's indices are sums over *terms*, the values that the pointer's offset depends on.

use spv_infer_core::Index;
use spv_infer_core::storage::{MemoryKind, Plan, Step};
use spv_infer_ir::BinOp::*;
use spv_infer_ir::*;

use super::indices::{divide_unsigned, sum};
use super::pieces::{BitField, ChainStart, Masks, divide_down, half_in_bits, reinterpret};
use super::words::WordRun;

impl ChainStart {
    /// A pointer to the whole variable, or to one whole binding of an array.
    pub fn whole(&self, b: &mut Builder, ty: TypeId) -> Value {
        self.follow(b, &[], &mut Args::new(), ty)
    }

    /// The access chain that takes these steps to a value of type `end`. A step that splits an index adds a term.
    pub fn follow(&self, b: &mut Builder, steps: &[Step], terms: &mut Args, end: TypeId) -> Value {
        let mut args: Args = [self.pointer].into_iter().chain(self.binding_index).collect();
        for step in steps {
            args.push(match step {
                Step::Index(index) => sum(b, index, terms),
                Step::Split { whole, parts, per_element } => {
                    let whole = sum(b, whole, terms);
                    let parts = sum(b, parts, terms);
                    let (index, remainder) = self.split(b, whole, parts, *per_element);
                    terms.push(remainder);
                    index
                }
            });
        }
        // To step by no elements is an ordinary chain.
        let step = self.is_relative && b.as_bits(args[1]) != Some(0);
        if self.is_relative && !step {
            args.remove(1);
        }
        // A pointer that may differ between invocations needs a chain to carry the decoration, even one of no steps.
        if let [pointer] = args[..]
            && !(self.is_relative && self.non_uniform.is_some())
        {
            return pointer;
        }
        let ty = b.types.typed_ptr(self.memory.space(), end);
        let chain = b.with_flags(self.flags.when(!step), |b| b.emit(Op::Chain { step }, ty, &args));
        if let Some(decoration) = &self.non_uniform {
            b.decorate(chain, decoration.clone());
        }
        chain
    }

    /// `whole + parts / per_element`, rounded down, and the remainder.
    fn split(&self, b: &mut Builder, whole: Value, parts: Value, per_element: u64) -> (Value, Value) {
        // In a buffer, `parts` may be past 2^31 as well as negative. Only the total is sure to be an unsigned number.
        if self.memory == MemoryKind::Buffer(Space::STORAGE) && !self.is_relative && per_element.is_power_of_two() {
            let start = b.binary_imm(Shl, whole, per_element.ilog2().into());
            let total = b.binary(Add, start, parts);
            return (divide_unsigned(b, total, per_element), b.binary_imm(And, parts, per_element as i64 - 1));
        }
        let (quotient, remainder) = divide_down(b, parts, per_element);
        (b.binary(Add, whole, quotient), remainder)
    }

    pub fn field(
        &self,
        b: &mut Builder,
        steps: &[Step],
        word: TypeId,
        byte: &Index,
        terms: &Args,
        bytes: u64,
    ) -> BitField {
        debug_assert!(bytes < b.types.size(word));
        let mut terms = terms.clone();
        let word_pointer = self.follow(b, steps, &mut terms, word);
        let byte = sum(b, byte, &terms);
        let shift = b.binary_imm(Shl, byte, 3);
        // A narrow word is worked on in 32 bits, which every device has.
        let int = b.module.types.int(b.module.types.lane_bits(word).max(32));
        BitField { word_pointer, word, shift: b.resize(shift, int, false), bytes }
    }

    /// Loads `bytes` bytes as a `ty`. That is wider for half of a number, and its other bits are then zero.
    pub fn load(&self, b: &mut Builder, plan: &Plan, terms: &Args, ty: TypeId, bytes: u64) -> Value {
        if let Some(words) = WordRun::of(&b.types, plan, ty, bytes) {
            return words.load(b, self, terms, ty);
        }
        match plan {
            Plan::Whole { steps, held } => {
                let pointer = self.follow(b, steps, &mut terms.clone(), *held);
                let value = b.load(*held, pointer, 0);
                reinterpret(b, value, ty)
            }
            Plan::Inside { steps, word, byte } => {
                let field = self.field(b, steps, *word, byte, terms, bytes);
                let word = b.load(*word, field.word_pointer, 0);
                field.extract(b, word, ty)
            }
            Plan::Members(plans) => {
                let mut members = Vec::new();
                for (plan, index) in plans.iter().zip(0..) {
                    let member = b.types.member(ty, index).ty;
                    members.push(self.load(b, plan, terms, member, b.types.store_size(member)));
                }
                b.construct(ty, &members)
            }
            Plan::Halves(plans) => {
                let [low, high] = plans.each_ref().map(|half| self.load(b, half, terms, TypeId::I32, bytes / 2));
                let joined = if bytes == 8 { b.pair(low, high) } else { b.or_shifted(low, high, half_in_bits(bytes)) };
                reinterpret(b, joined, ty)
            }
            Plan::Padding | Plan::Outside => b.zero(ty),
        }
    }

    /// Stores the lowest `bytes` bytes of `value`.
    pub fn store(&self, b: &mut Builder, plan: &Plan, terms: &Args, value: Value, bytes: u64) {
        if let Some(words) = WordRun::of(&b.types, plan, b.ty(value), bytes) {
            return words.store(b, self, terms, value);
        }
        match plan {
            Plan::Whole { steps, held } => {
                let pointer = self.follow(b, steps, &mut terms.clone(), *held);
                let value = reinterpret(b, value, *held);
                b.store(pointer, value, 0);
            }
            Plan::Inside { steps, word, byte } => {
                let field = self.field(b, steps, *word, byte, terms, bytes);
                let masks = field.masks(b, value);
                self.update(b, field, masks);
            }
            Plan::Members(plans) => {
                for (plan, index) in plans.iter().zip(0..) {
                    let member = b.extract(value, index);
                    self.store(b, plan, terms, member, b.types.store_size(b.ty(member)));
                }
            }
            Plan::Halves(plans) => {
                let halves = if bytes == 8 {
                    b.split_words(value)
                } else {
                    let bits = reinterpret(b, value, TypeId::I32);
                    [bits, b.binary_imm(LShr, bits, half_in_bits(bytes))]
                };
                for (plan, half) in plans.iter().zip(halves) {
                    self.store(b, plan, terms, half, bytes / 2);
                }
            }
            Plan::Padding | Plan::Outside => {}
        }
    }

    /// Changes some bits of a field's word.
    pub fn update(&self, b: &mut Builder, BitField { word_pointer, word, .. }: BitField, masks: Masks) {
        if self.memory.is_shared() {
            // The word's other bytes may be another invocation's, so they are never written back.
            let scope = if self.memory == MemoryKind::Workgroup { Scope::Workgroup } else { Scope::Device };
            for (op, mask) in [(AtomicOp::And, masks.kept), (AtomicOp::Or, masks.set)] {
                b.emit(Op::Atomic(op, Ordering::Relaxed, scope), word, &[word_pointer, mask]);
            }
        } else {
            let old = b.load(word, word_pointer, 0);
            let new = masks.apply(b, old);
            b.store(word_pointer, new, 0);
        }
    }

    /// An atomic on the integer `ty`. Gives `None` if the plan has several pieces, which cannot be one atomic.
    pub fn atomic(&self, b: &mut Builder, plan: &Plan, terms: &Args, inst: &Inst, ty: TypeId) -> Option<Value> {
        match plan {
            Plan::Whole { steps, held } if *held == ty => {
                let mut args = inst.args.clone();
                args[0] = self.follow(b, steps, &mut terms.clone(), ty);
                Some(b.emit(inst.op.clone(), inst.ty, &args))
            }
            Plan::Inside { steps, word, byte } => {
                Some(self.field(b, steps, *word, byte, terms, b.types.size(ty)).atomic(b, inst, ty))
            }
            Plan::Outside => Some(b.zero(ty)),
            _ => None,
        }
    }
}

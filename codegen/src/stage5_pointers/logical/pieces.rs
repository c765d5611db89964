//! Carries out the solver's plan for one access to one object.

use spv_infer_core::ir::{BinOp::*, *};
use spv_infer_core::solve::storage::{MemoryKind, Plan, Step};

use super::indices::sum;
use crate::stage4_legalise::atomic_result;

/// Where chains into one object start.
pub struct Base {
    pub pointer: Value,
    /// The index into an array of bindings.
    pub element: Option<Value>,
    /// The pointer is to an array's element, and a chain's first index steps from there.
    pub is_relative: bool,
    pub memory: MemoryKind,
    pub chain_flags: Flags,
    pub decoration: Option<Decoration>,
}

impl Base {
    pub fn follow(&self, b: &mut Builder, steps: &[Step], terms: &mut Args, end: TypeId) -> Value {
        let mut args: Args = [self.pointer].into_iter().chain(self.element).collect();
        for step in steps {
            args.push(match *step {
                Step::Index(ref index) => sum(b, index, terms),
                Step::Split { ref whole, ref parts, per_element } => {
                    let (whole, parts) = (sum(b, whole, terms), sum(b, parts, terms));
                    let (carry, rest) = match per_element.is_power_of_two() {
                        true => ((AShr, per_element.ilog2().into()), (And, per_element as i64 - 1)),
                        false => ((UDiv, per_element as i64), (URem, per_element as i64)),
                    };
                    terms.push(b.binary_imm(rest.0, parts, rest.1));
                    let carry = b.binary_imm(carry.0, parts, carry.1);
                    b.binary(Add, whole, carry)
                }
            });
        }
        let step = self.is_relative && b.as_bits(args[1]) != Some(0);
        if self.is_relative && !step {
            args.remove(1);
        }
        if args.len() == 1 {
            return self.pointer;
        }
        let ty = b.types.typed_ptr(self.memory.space(), end);
        let chain = b.with_flags(self.chain_flags.when(!step), |b| b.emit(Op::Chain { step }, ty, &args));
        self.decoration.iter().for_each(|decoration| b.decorate(chain, decoration.clone()));
        chain
    }

    /// The word that holds some bytes, and their shift in bits.
    fn word(&self, b: &mut Builder, plan: &Plan, terms: &Args) -> (Value, Value) {
        let Plan::Inside { steps, word, byte } = plan else { unreachable!("only a part of a word has a word") };
        let mut terms = terms.clone();
        let pointer = self.follow(b, steps, &mut terms, *word);
        let byte = sum(b, byte, &terms);
        let (shift, bits) = (b.binary_imm(Shl, byte, 3), b.types.lane_bits(*word).max(32));
        let int = b.types.int(bits);
        (pointer, b.resize(shift, int, false))
    }

    /// `ty` is wider than `bytes` for a piece of a number, whose other bits are then zero.
    pub fn load(&self, b: &mut Builder, plan: &Plan, terms: &Args, ty: TypeId, bytes: u64) -> Value {
        match plan {
            Plan::Whole { steps, held } => {
                let pointer = self.follow(b, steps, &mut terms.clone(), *held);
                let value = b.load(*held, pointer, 0);
                convert(b, value, ty)
            }
            Plan::Inside { word, .. } => {
                let (pointer, shift) = self.word(b, plan, terms);
                let word = b.load(*word, pointer, 0);
                part_of(b, word, shift, ty, bytes)
            }
            Plan::Members(plans) => {
                let member = |(plan, index)| {
                    let ty = b.types.member(ty, index).ty;
                    self.load(b, plan, terms, ty, b.types.store_size(ty))
                };
                let members: Vec<Value> = plans.iter().zip(0..).map(member).collect();
                b.construct(ty, &members)
            }
            Plan::Halves(plans) => {
                let [low, high] = [0, 1].map(|half| self.load(b, &plans[half], terms, TypeId::I32, bytes / 2));
                let joined = if bytes == 8 {
                    super::packing::pair(b, low, high)
                } else {
                    let high = b.binary_imm(Shl, high, 4 * bytes as i64);
                    b.binary(Or, low, high)
                };
                convert(b, joined, ty)
            }
            Plan::Padding | Plan::Outside => b.zero(ty),
        }
    }

    /// The bits of `value` past `bytes` are ignored.
    pub fn store(&self, b: &mut Builder, plan: &Plan, terms: &Args, value: Value, bytes: u64) {
        match plan {
            Plan::Whole { steps, held } => {
                let (pointer, value) = (self.follow(b, steps, &mut terms.clone(), *held), convert(b, value, *held));
                b.store(pointer, value, 0);
            }
            Plan::Inside { word, .. } => {
                let (pointer, shift) = self.word(b, plan, terms);
                let (kept, new) = merge_masks(b, value, shift, bytes);
                if self.memory.is_shared() {
                    // The word's other bytes may be another invocation's.
                    let scope = if self.memory == MemoryKind::Workgroup { Scope::Workgroup } else { Scope::Device };
                    b.emit(Op::Atomic(AtomicOp::And, Ordering::Relaxed, scope), *word, &[pointer, kept]);
                    b.emit(Op::Atomic(AtomicOp::Or, Ordering::Relaxed, scope), *word, &[pointer, new]);
                    return;
                }
                let old = b.load(*word, pointer, 0);
                let merged = merge(b, old, kept, new);
                b.store(pointer, merged, 0);
            }
            Plan::Members(plans) => {
                for (plan, index) in plans.iter().zip(0..) {
                    let member = b.extract(value, index);
                    self.store(b, plan, terms, member, b.types.store_size(b.ty(member)));
                }
            }
            Plan::Halves(plans) => {
                let ty = b.types.vector(TypeId::I32, if bytes == 8 { 2 } else { 1 });
                let bits = convert(b, value, ty);
                let halves = if bytes == 8 {
                    b.split_lanes(bits)
                } else {
                    vec![bits, b.binary_imm(LShr, bits, 4 * bytes as i64)]
                };
                plans.iter().zip(halves).for_each(|(plan, half)| self.store(b, plan, terms, half, bytes / 2));
            }
            Plan::Padding | Plan::Outside => {}
        }
    }

    /// `None` if the plan is in pieces. `ty` is the integer that is accessed.
    pub fn atomic(&self, b: &mut Builder, plan: &Plan, terms: &Args, inst: &Inst, ty: TypeId) -> Option<Value> {
        let (Op::Atomic(op, ordering, scope), values) = (&inst.op, &inst.args[1..]) else { return None };
        let word = match plan {
            Plan::Whole { steps, held } if *held == ty => {
                let args: Args =
                    [self.follow(b, steps, &mut terms.clone(), ty)].into_iter().chain(values.iter().copied()).collect();
                return Some(b.emit(inst.op.clone(), inst.ty, &args));
            }
            Plan::Inside { word, .. } => *word,
            Plan::Outside => return Some(b.zero(ty)),
            _ => return None,
        };
        let ((pointer, shift), bytes) = (self.word(b, plan, terms), b.types.size(ty));
        let first_ordering = if *op == AtomicOp::Load { *ordering } else { Ordering::Relaxed };
        let mut found = b.emit(Op::Atomic(AtomicOp::Load, first_ordering, *scope), word, &[pointer]);
        if *op != AtomicOp::Load {
            found = b.do_while(&[found], |b, state| {
                let old = part_of(b, state[0], shift, ty, bytes);
                let result = atomic_result(b, *op, old, values);
                let (kept, new) = merge_masks(b, result, shift, bytes);
                let merged = merge(b, state[0], kept, new);
                let found = b.emit(
                    Op::Atomic(AtomicOp::CompareExchange, *ordering, *scope),
                    word,
                    &[pointer, state[0], merged],
                );
                (b.icmp(IntPredicate::Ne, found, state[0]), vec![found])
            })[0];
        }
        Some(part_of(b, found, shift, ty, bytes))
    }
}

/// Reinterprets a value, cutting it short or extending it with zeros.
fn convert(b: &mut Builder, value: Value, ty: TypeId) -> Value {
    let (from, to) = (b.types.bits(b.ty(value)), b.types.bits(ty));
    if from == to {
        return b.bitcast(value, ty);
    }
    let [from, to] = [from, to].map(|bits| b.types.int(bits as u32));
    let number = b.bitcast(value, from);
    let number = b.resize(number, to, false);
    b.bitcast(number, ty)
}

fn part_of(b: &mut Builder, word: Value, shift: Value, ty: TypeId, bytes: u64) -> Value {
    let word = convert(b, word, b.ty(shift));
    let mut part = b.binary(LShr, word, shift);
    if b.types.size(ty) > bytes {
        part = b.binary_imm(And, part, (1 << (8 * bytes)) - 1);
    }
    convert(b, part, ty)
}

/// The bits of a word that a store keeps, and those that it sets.
fn merge_masks(b: &mut Builder, value: Value, shift: Value, bytes: u64) -> (Value, Value) {
    let (int, is_piece) = (b.ty(shift), b.types.size(b.ty(value)) > bytes);
    let (mut bits, mask) = (convert(b, value, int), b.int(int, (1 << (8 * bytes)) - 1));
    if is_piece {
        bits = b.binary(And, bits, mask);
    }
    let mask = b.binary(Shl, mask, shift);
    (b.not(mask), b.binary(Shl, bits, shift))
}

fn merge(b: &mut Builder, word: Value, kept: Value, new: Value) -> Value {
    let bits = convert(b, word, b.ty(kept));
    let cleared = b.binary(And, bits, kept);
    let merged = b.binary(Or, cleared, new);
    convert(b, merged, b.ty(word))
}

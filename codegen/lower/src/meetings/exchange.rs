//! Turns meetings into SPIR-V's barriers and subgroup operations, once all that take part are at the same one.
//!
//! ```text
//! on a subgroup                       through workgroup memory
//! y = OpGroupNonUniformShuffle x, j   slots[thread] = x; barrier(); y = slots[first_lane + j]; barrier();
//! ```

use std::cell::OnceCell;

use spirv::{BuiltIn, GroupOperation, MemorySemantics, Op as Opcode};
use spv_infer_front::cuda::block;
use spv_infer_front::cuda::block::{MOST_THREADS, thread_count, thread_index};
use spv_infer_front::cuda::warps::{USUAL_LANES, Warp};
use spv_infer_front::opencl::barriers::{BUFFERS_AND_SHARED, control_barrier, scope_operand};
use spv_infer_front::opencl::work_items::built_in_of;
use spv_infer_ir::BinOp::*;
use spv_infer_ir::IntPredicate::*;
use spv_infer_ir::edit::addresses::variable_of;
use spv_infer_ir::edit::atomics::apply;
use spv_infer_ir::*;
use spv_infer_targets::meetings::{reduction_identity, reduction_opcode};
use spv_infer_targets::native::effect;

/// How the lanes of a warp see one another's values.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Subgroup,
    /// The whole workgroup then executes each meeting of a warp.
    Memory,
}

pub fn lower(b: &mut Builder, warp: &Warp, medium: Medium) -> Result<()> {
    let is_abstract = |inst: &Inst| matches!(inst.op, Op::Meet(_) | Op::Lane);
    if !b.body.code().any(|(_, inst)| is_abstract(inst)) {
        return Ok(());
    }
    let is_poll = |inst: &Inst| matches!(inst.op, Op::Meet(Meeting { exchange: Exchange::Poll, .. }));
    let has_polls = b.body.code().any(|(_, inst)| is_poll(inst));
    let poll_count = has_polls.then(|| {
        let variable = b.alloca(TypeId::I32);
        let zero = b.u32(0);
        b.at_entry(|b| b.store(variable, zero, 4));
        variable
    });
    let lanes = WarpLanes { warp, medium, thread: OnceCell::new(), existing: Default::default() };
    b.rewrite(|b, id| Ok(if is_abstract(&b.body[id]) { lower_one(b, id, &lanes, poll_count) } else { Rewrite::Keep }))
}

fn lower_one(b: &mut Builder, id: InstId, lanes: &WarpLanes, poll_count: Option<Value>) -> Rewrite {
    let Inst { op, args, .. } = b.body[id].clone();
    let Op::Meet(Meeting { party, exchange }) = op else { return Rewrite::Replace(lanes.position(b)) };
    let (of_party, operands) = args.split_at(party.argument_count());
    let is_of_warp = matches!(party, Party::Masked | Party::Present);
    let mask = of_party.first().copied().filter(|&mask| b.as_signed(mask) != Some(-1));
    Rewrite::Replace(match (exchange, operands) {
        // A yield that is still here is in a shader with no workgroup.
        (Exchange::Nothing, _) if party == Party::Yield => return Rewrite::Remove,
        (Exchange::Nothing, _) => {
            let scope = if is_of_warp && lanes.medium == Medium::Subgroup { Scope::Subgroup } else { Scope::Workgroup };
            control_barrier(b, scope, scope, BUFFERS_AND_SHARED)
        }
        (Exchange::Poll, &[vote]) => poll(b, poll_count.expect("the function has a poll"), vote),
        (Exchange::Reduce(op), &[word]) if !is_of_warp => {
            let only = b.u32(0);
            let total = shared_word(b, "block.total", 1, only);
            combine(b, op, total, word, BUFFERS_AND_SHARED)
        }
        (Exchange::Reduce(op), &[word]) => lanes.reduce(b, op, mask, word),
        (Exchange::Ballot, &[vote]) => lanes.ballot(b, vote),
        (Exchange::Shuffle, &[word, source]) => lanes.offer(b, word, |b, offered| offered.of_lane(b, source)),
        (Exchange::Match, &[word]) => lanes.match_word(b, word),
        _ => unreachable!("a meeting has the operands of its exchange"),
    })
}

/// The address of one word in an array of workgroup memory, which is added on its first use.
pub fn shared_word(b: &mut Builder, name: &str, count: u32, index: Value) -> Value {
    let ty = b.types.array(TypeId::I32, count.into());
    let is_it = |global: &Global| &*global.name == name && global.ty == ty && global.space == Space::WORKGROUP;
    let known = b.live_globals().rfind(|(_, global)| is_it(global)).map(|(id, _)| id);
    let array = known.unwrap_or_else(|| b.globals.push(Global::new(name, Space::WORKGROUP, ty)));
    let base = b.address_of(array);
    b.offset(base, 0, &[(index, 4)])
}

/// An atomic on a word of workgroup memory. Barriers order it.
pub fn atomic(b: &mut Builder, op: AtomicOp, args: &[Value]) -> Value {
    let ty = if op == AtomicOp::Store { TypeId::VOID } else { TypeId::I32 };
    b.emit(Op::Atomic(op, Ordering::Relaxed, Scope::Workgroup), ty, args)
}

/// It is volatile, since PoCL would otherwise repeat the load where its value is used, after the word has changed.
fn read(b: &mut Builder, word: Value) -> Value {
    b.with_flags(Flags::VOLATILE, |b| b.load(TypeId::I32, word, 4))
}

fn barrier(b: &mut Builder, storage: MemorySemantics) {
    control_barrier(b, Scope::Workgroup, Scope::Workgroup, storage);
}

/// Combines the words of all that name the same `total`. The first of its three barriers also orders `storage`.
fn combine(b: &mut Builder, op: AtomicOp, total: Value, word: Value, storage: MemorySemantics) -> Value {
    let identity = reduction_identity(b, op);
    atomic(b, AtomicOp::Store, &[total, identity]);
    barrier(b, storage);
    atomic(b, op, &[total, word]);
    barrier(b, MemorySemantics::WORKGROUP_MEMORY);
    let result = read(b, total);
    barrier(b, MemorySemantics::WORKGROUP_MEMORY);
    result
}

/// Takes one barrier. Each voter writes the number of the poll, so nothing has to be cleared. Polls use two words in
/// turn, so that a word has been read before it is written again. Those who vote false write a third.
fn poll(b: &mut Builder, counter: Value, vote: Value) -> Value {
    let earlier = b.load(TypeId::I32, counter, 4);
    let number = b.binary_imm(Add, earlier, 1);
    b.store(counter, number, 4);
    let parity = b.binary_imm(And, number, 1);
    let word_of = |b: &mut Builder, index| shared_word(b, "block.polls", 3, index);
    let unread = b.u32(2);
    let own_index = b.select(vote, parity, unread);
    let own_word = word_of(b, own_index);
    atomic(b, AtomicOp::Store, &[own_word, number]);
    barrier(b, BUFFERS_AND_SHARED);
    let word = word_of(b, parity);
    let written = read(b, word);
    b.icmp(Eq, written, number)
}

/// A word that each lane has offered to the others.
#[derive(Clone, Copy)]
enum Offered {
    InRegister(Value),
    /// The slots start with that of this thread.
    InMemory(Value),
}

impl Offered {
    /// It is undefined if that lane is not taking part.
    fn of_lane(self, b: &mut Builder, lane: Value) -> Value {
        match self {
            Self::InRegister(word) => match difference_from_own(b, lane) {
                Some(bits) => on_subgroup(b, Opcode::GroupNonUniformShuffleXor, TypeId::I32, &[word, bits]),
                None => on_subgroup(b, Opcode::GroupNonUniformShuffle, TypeId::I32, &[word, lane]),
            },
            Self::InMemory(first) => {
                let thread = b.binary(Add, first, lane);
                let slot = slot_of(b, thread);
                read(b, slot)
            }
        }
    }
}

/// `x`, if `lane` is this lane's number `xor x`. Devices have a faster shuffle for that.
fn difference_from_own(b: &Builder, lane: Value) -> Option<Value> {
    let Inst { op: Op::Binary(Xor), args, .. } = b.body.definition(lane)? else { return None };
    let variable = &b.globals[variable_of(b, &b.body, args[0])?];
    (built_in_of(variable) == Some(BuiltIn::SubgroupLocalInvocationId)).then_some(args[1])
}

fn slot_of(b: &mut Builder, thread: Value) -> Value {
    shared_word(b, "warp.slots", MOST_THREADS, thread)
}

fn on_subgroup(b: &mut Builder, opcode: Opcode, ty: TypeId, operands: &[Value]) -> Value {
    let args = [&[scope_operand(b, Scope::Subgroup)], operands].concat();
    effect(b, opcode, ty, &args)
}

/// The votes of a subgroup's first 32 lanes.
pub fn subgroup_ballot(b: &mut Builder, vote: Value) -> Value {
    let ty = b.types.vector(TypeId::I32, 4);
    let words = on_subgroup(b, Opcode::GroupNonUniformBallot, ty, &[vote]);
    b.extract(words, 0)
}

struct WarpLanes<'a> {
    warp: &'a Warp,
    medium: Medium,
    /// These are computed once, at the start of the function.
    thread: OnceCell<Value>,
    existing: [OnceCell<Value>; 2],
}

impl WarpLanes<'_> {
    fn thread(&self, b: &mut Builder) -> Value {
        *self.thread.get_or_init(|| b.at_entry(|b| thread_index(b, &self.warp.profile)))
    }

    fn position(&self, b: &mut Builder) -> Value {
        if self.medium == Medium::Subgroup {
            return block::load(b, &self.warp.profile, BuiltIn::SubgroupLocalInvocationId);
        }
        let thread = self.thread(b);
        b.binary_imm(And, thread, i64::from(self.warp.lanes) - 1)
    }

    /// The index in the block of this warp's lane 0.
    fn first_thread(&self, b: &mut Builder) -> Value {
        let thread = self.thread(b);
        b.binary_imm(And, thread, -i64::from(self.warp.lanes))
    }

    /// Each lane offers an `i32`, and `read` may look at any of them.
    fn offer(&self, b: &mut Builder, word: Value, read: impl FnOnce(&mut Builder, Offered) -> Value) -> Value {
        if self.medium == Medium::Subgroup {
            return read(b, Offered::InRegister(word));
        }
        let thread = self.thread(b);
        let slot = slot_of(b, thread);
        b.store(slot, word, 4);
        barrier(b, MemorySemantics::WORKGROUP_MEMORY);
        let first = self.first_thread(b);
        let result = read(b, Offered::InMemory(first));
        barrier(b, MemorySemantics::WORKGROUP_MEMORY);
        result
    }

    /// A bit for each lane that the block has, in the warp's first or second 32.
    fn existing(&self, b: &mut Builder, half: usize) -> Value {
        let compute = |b: &mut Builder| {
            let thread = thread_index(b, &self.warp.profile);
            let first = b.binary_imm(And, thread, -i64::from(self.warp.lanes));
            let first = b.binary_imm(Add, first, 32 * half as i64);
            let count = thread_count(b, &self.warp.profile);
            let left = b.binary(Sub, count, first);
            let shift = b.binary_imm(And, left, 31);
            let above = b.imm_binary(Shl, -1, shift);
            let some = b.not(above);
            let has_any = b.icmp_imm(Sgt, left, 0);
            let has_all = b.icmp_imm(Sge, left, 32);
            let few = b.select_or_zero(has_any, some);
            b.select_imm(has_all, -1, few)
        };
        *self.existing[half].get_or_init(|| b.at_entry(compute))
    }

    /// In memory, each thread sets or clears its own bit, so nothing has to be cleared first.
    fn ballot(&self, b: &mut Builder, vote: Value) -> Value {
        if self.medium == Medium::Subgroup {
            return subgroup_ballot(b, vote);
        }
        let word_of = |b: &mut Builder, thread: Value| {
            let index = b.binary_imm(LShr, thread, 5);
            shared_word(b, "warp.ballots", MOST_THREADS / 32, index)
        };
        let thread = self.thread(b);
        let own_word = word_of(b, thread);
        let shift = b.binary_imm(And, thread, 31);
        let own_bit = b.imm_binary(Shl, 1, shift);
        let own_vote = b.select_or_zero(vote, own_bit);
        // Nobody else changes this bit, so it can be read while the others change theirs.
        let old = atomic(b, AtomicOp::Load, &[own_word]);
        let old_vote = b.binary(And, old, own_bit);
        let change = b.binary(Xor, old_vote, own_vote);
        atomic(b, AtomicOp::Xor, &[own_word, change]);
        barrier(b, MemorySemantics::WORKGROUP_MEMORY);
        let ty = b.types.int(self.warp.lanes);
        let mut ballot = b.zero(ty);
        for lane in (0..self.warp.lanes.into()).step_by(32) {
            let first = self.first_thread(b);
            let first = b.binary_imm(Add, first, lane);
            let word = word_of(b, first);
            let bits = read(b, word);
            let existing = self.existing(b, lane as usize / 32);
            let bits = b.binary(And, bits, existing);
            let bits = b.resize(bits, ty, false);
            ballot = b.or_shifted(ballot, bits, lane);
        }
        barrier(b, MemorySemantics::WORKGROUP_MEMORY);
        ballot
    }

    /// With no mask, it is of the whole warp.
    fn reduce(&self, b: &mut Builder, op: AtomicOp, mask: Option<Value>, word: Value) -> Value {
        match (mask, self.medium) {
            (None, Medium::Subgroup) => {
                let reduce = b.literal(GroupOperation::Reduce as u32);
                on_subgroup(b, reduction_opcode(op), TypeId::I32, &[reduce, word])
            }
            (None, Medium::Memory) => {
                let first = self.first_thread(b);
                let index = b.binary_imm(LShr, first, 5);
                let total = shared_word(b, "warp.totals", MOST_THREADS / 32, index);
                combine(b, op, total, word, MemorySemantics::WORKGROUP_MEMORY)
            }
            (Some(mask), _) => {
                let active_lanes = self.active_lanes(b);
                let members = b.binary(And, mask, active_lanes);
                let identity = reduction_identity(b, op);
                self.fold(b, word, identity, |b, [so_far, bit, other]| {
                    let own_bit = b.binary(And, members, bit);
                    let is_member = b.icmp_imm(Ne, own_bit, 0);
                    let share = b.select(is_member, other, identity);
                    apply(b, op, so_far, &[share])
                })
            }
        }
    }

    /// The lanes that execute this, whether or not they take part.
    fn active_lanes(&self, b: &mut Builder) -> Value {
        if self.medium == Medium::Subgroup {
            let yes = b.bool(true);
            return self.ballot(b, yes);
        }
        self.existing(b, 0)
    }

    fn match_word(&self, b: &mut Builder, word: Value) -> Value {
        let nobody = b.u32(0);
        self.fold(b, word, nobody, |b, [so_far, bit, other]| {
            let is_same = b.icmp(Eq, other, word);
            let share = b.select(is_same, bit, nobody);
            b.binary(Or, so_far, share)
        })
    }

    /// Folds the words of all 32 lanes. `step` takes the result so far, a lane's bit, and that lane's word.
    fn fold(
        &self,
        b: &mut Builder,
        word: Value,
        initial: Value,
        step: impl FnOnce(&mut Builder, [Value; 3]) -> Value,
    ) -> Value {
        assert_eq!(self.warp.lanes, USUAL_LANES, "a mask of members has 32 bits");
        let zero = b.u32(0);
        self.offer(b, word, |b, offered| {
            let last = b.do_while(&[zero, initial], |b, state| {
                let &[lane, so_far] = state else { unreachable!("the state has two values") };
                let other = offered.of_lane(b, lane);
                let bit = b.imm_binary(Shl, 1, lane);
                let result = step(b, [so_far, bit, other]);
                let next = b.binary_imm(Add, lane, 1);
                (b.icmp_imm(Ult, next, USUAL_LANES.into()), vec![next, result])
            });
            last[1]
        })
    }
}

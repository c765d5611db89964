//! How the lanes of a warp see one another's values.
//!
//! ```text
//! on a subgroup                       through workgroup memory
//! y = OpGroupNonUniformShuffle x, j   slots[thread] = x; barrier(); y = slots[first_lane + j]; barrier();
//! ```

use spirv::{BuiltIn, GroupOperation, Op as Opcode};
use spv_infer_core::WARP_LANES;
use spv_infer_core::ir::{BinOp::*, *};

use super::super::block::{self, MOST_THREADS};
use crate::stage1_builtins::opencl::barriers::{BUFFERS_AND_SHARED, control_barrier, scope_operand};
use crate::support::native::effect;
use crate::target::Profile;

/// Compilers fold the size of a warp into the code, so it cannot follow the device.
const USUAL_LANES: u32 = 32;

#[derive(Clone, Copy)]
pub struct Warp {
    /// 32, or 64 for HIP that was compiled for such a device.
    pub lanes: u32,
    pub profile: Profile,
}

/// A word that each lane has offered to the others.
#[derive(Clone, Copy)]
pub enum Offered {
    InRegister(Value),
    /// The slots start with that of this thread.
    InMemory(Value),
}

impl Offered {
    /// It is undefined if that lane is not taking part.
    pub fn of_lane(self, b: &mut Builder, lane: Value) -> Value {
        match self {
            Self::InRegister(word) => subgroup(b, Opcode::GroupNonUniformShuffle, TypeId::I32, &[word, lane]),
            Self::InMemory(first) => {
                let thread = b.binary(Add, first, lane);
                let slot = slot_of(b, thread);
                b.load(TypeId::I32, slot, 4)
            }
        }
    }
}

fn slot_of(b: &mut Builder, thread: Value) -> Value {
    block::shared_word(b, "warp.slots", MOST_THREADS, thread)
}

fn subgroup(b: &mut Builder, opcode: Opcode, ty: TypeId, operands: &[Value]) -> Value {
    let args = [&[scope_operand(b, Scope::Subgroup)], operands].concat();
    effect(b, opcode, ty, &args)
}

impl Warp {
    /// CUDA's.
    pub fn usual(profile: &Profile) -> Self {
        Self { lanes: USUAL_LANES, profile: *profile }
    }

    pub fn of(module: &Module, profile: &Profile) -> Self {
        let stated = module.functions.values().find_map(|function| function.metadata(WARP_LANES)?.as_int());
        Self { lanes: stated.map_or(USUAL_LANES, |lanes| lanes as u32), profile: *profile }
    }

    pub fn is_subgroup(&self) -> bool {
        self.profile.subgroups.has_32_lanes && self.lanes == USUAL_LANES
    }

    /// The lane of a thread in any kernel, whether or not its warps do anything together.
    pub fn position(&self, b: &mut Builder) -> Value {
        let thread = block::thread_index(b, &self.profile);
        b.binary_imm(And, thread, i64::from(self.lanes) - 1)
    }

    /// The same, for use in an operation of the warp.
    pub fn lane(&self, b: &mut Builder) -> Value {
        if self.is_subgroup() {
            block::load(b, &self.profile, BuiltIn::SubgroupLocalInvocationId)
        } else {
            self.position(b)
        }
    }

    /// `__syncwarp`.
    pub fn synchronise(&self, b: &mut Builder) -> Value {
        let scope = if self.is_subgroup() { Scope::Subgroup } else { Scope::Workgroup };
        control_barrier(b, scope, scope, BUFFERS_AND_SHARED)
    }

    /// Each lane offers an `i32`, and `read` may look at any of them.
    pub fn offer(&self, b: &mut Builder, word: Value, read: impl FnOnce(&mut Builder, Offered) -> Value) -> Value {
        if self.is_subgroup() {
            return read(b, Offered::InRegister(word));
        }
        let thread = block::thread_index(b, &self.profile);
        let slot = slot_of(b, thread);
        b.store(slot, word, 4);
        block::meet(b);
        let thread = block::thread_index(b, &self.profile);
        let first = b.binary_imm(And, thread, -i64::from(self.lanes));
        let result = read(b, Offered::InMemory(first));
        block::meet(b);
        result
    }

    /// The word of the lane `source`, which must be less than the size of the warp.
    pub fn shuffle(&self, b: &mut Builder, word: Value, source: Value) -> Value {
        self.offer(b, word, |b, offered| offered.of_lane(b, source))
    }

    /// The word of the lane whose number differs from this one's in the bits of `difference`.
    pub fn butterfly(&self, b: &mut Builder, word: Value, difference: Value) -> Value {
        if self.is_subgroup() {
            return subgroup(b, Opcode::GroupNonUniformShuffleXor, TypeId::I32, &[word, difference]);
        }
        let lane = self.lane(b);
        let source = b.binary(Xor, lane, difference);
        self.shuffle(b, word, source)
    }

    /// An integer with a bit for each lane, which is set if that lane is here and its `vote` is true.
    pub fn ballot(&self, b: &mut Builder, vote: Value) -> Value {
        if self.is_subgroup() {
            let words = b.types.vector(TypeId::I32, 4);
            let words = subgroup(b, Opcode::GroupNonUniformBallot, words, &[vote]);
            return b.extract(words, 0);
        }
        let thread = block::thread_index(b, &self.profile);
        let (warp, lane) = (b.binary_imm(UDiv, thread, self.lanes.into()), self.position(b));
        let word = block::shared_word(b, "warp.ballots", MOST_THREADS / USUAL_LANES, warp);
        let (ty, vote) = (b.types.int(self.lanes), b.resize(vote, TypeId::I32, false));
        let vote = b.resize(vote, ty, false);
        let lane = b.resize(lane, ty, false);
        let (own_bit, mut ballot) = (b.binary(Shl, vote, lane), b.zero(ty));
        for shift in (0..self.lanes.into()).step_by(32) {
            let lowered = b.binary_imm(LShr, own_bit, shift);
            let share = b.resize(lowered, TypeId::I32, false);
            let part = block::tally(b, AtomicOp::Or, word, share);
            let part = b.resize(part, ty, false);
            let part = b.binary_imm(Shl, part, shift);
            ballot = b.binary(Or, ballot, part);
        }
        ballot
    }

    /// The lanes that are here.
    pub fn active(&self, b: &mut Builder) -> Value {
        let yes = b.bool(true);
        self.ballot(b, yes)
    }

    /// Combines the words of all the lanes that are here, if the device has an instruction for that.
    pub fn reduce_natively(&self, b: &mut Builder, opcode: Opcode, word: Value) -> Option<Value> {
        let reduce = b.literal(GroupOperation::Reduce as u32);
        self.is_subgroup().then(|| subgroup(b, opcode, TypeId::I32, &[reduce, word]))
    }

    /// Folds the words of the lanes in `members` that are here. `step` takes the result so far, a lane, and its word.
    /// Several groups of lanes may do this at once, each with its own `members`.
    pub fn fold(
        &self,
        b: &mut Builder,
        [word, members, initial]: [Value; 3],
        step: impl FnOnce(&mut Builder, [Value; 3]) -> Value,
    ) -> Value {
        assert_eq!(self.lanes, USUAL_LANES, "a mask of members has 32 bits");
        let (active, zero) = (self.active(b), b.u32(0));
        let members = b.binary(And, members, active);
        self.offer(b, word, |b, offered| {
            b.do_while(&[zero, initial], |b, state| {
                let (lane, so_far) = (state[0], state[1]);
                let (other, bit) = (offered.of_lane(b, lane), b.binary(LShr, members, lane));
                let bit = b.binary_imm(And, bit, 1);
                let (is_member, with_it) = (b.icmp_imm(IntPredicate::Ne, bit, 0), step(b, [so_far, lane, other]));
                let (result, next) = (b.select(is_member, with_it, so_far), b.binary_imm(Add, lane, 1));
                (b.icmp_imm(IntPredicate::Ult, next, self.lanes.into()), vec![next, result])
            })[1]
        })
    }
}

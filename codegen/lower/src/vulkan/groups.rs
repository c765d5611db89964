//! Collective functions. Vulkan has those of sub-groups; those of work-groups go through shared memory.
//!
//! For `work_group_reduce_add`, the work items write their values to a shared array, 64 at a time. Between two
//! barriers, each of them then adds up all that is there.

use rustc_hash::FxHashMap;
use spirv::Op::{self as Opcode, *};
use spirv::{BuiltIn, GlslStd450Op as Glsl, GroupOperation, MemorySemantics};
use spv_infer_ir::{Args, BinOp, Builder, Global, GlobalId, Inst, IntPredicate, Space, TypeId, Value, leading};
use spv_infer_targets::lanes::with_lanes;
use spv_infer_targets::meetings::{identity, is_meeting, needs_whole_group};
use spv_infer_targets::native::{effect, glsl, literal, unsupported};

use super::{memory, work_items};

/// How many work items share their values at a time.
const ROUND: i64 = 64;

const SUBGROUP_FORMS: [(Opcode, Opcode); 20] = [
    (GroupAll, GroupNonUniformAll),
    (GroupAny, GroupNonUniformAny),
    // Before SPIR-V 1.5, a broadcast takes only a constant id.
    (GroupBroadcast, GroupNonUniformShuffle),
    (GroupNonUniformBroadcast, GroupNonUniformShuffle),
    (GroupIAdd, GroupNonUniformIAdd),
    (GroupFAdd, GroupNonUniformFAdd),
    (GroupUMin, GroupNonUniformUMin),
    (GroupSMin, GroupNonUniformSMin),
    (GroupFMin, GroupNonUniformFMin),
    (GroupUMax, GroupNonUniformUMax),
    (GroupSMax, GroupNonUniformSMax),
    (GroupFMax, GroupNonUniformFMax),
    (GroupIMulKHR, GroupNonUniformIMul),
    (GroupFMulKHR, GroupNonUniformFMul),
    (GroupBitwiseAndKHR, GroupNonUniformBitwiseAnd),
    (GroupBitwiseOrKHR, GroupNonUniformBitwiseOr),
    (GroupBitwiseXorKHR, GroupNonUniformBitwiseXor),
    (GroupLogicalAndKHR, GroupNonUniformLogicalAnd),
    (GroupLogicalOrKHR, GroupNonUniformLogicalOr),
    (GroupLogicalXorKHR, GroupNonUniformLogicalXor),
];

/// A shared array for each type of value.
#[derive(Default)]
pub(super) struct SharedArrays(FxHashMap<TypeId, GlobalId>);

pub(super) fn lower(b: &mut Builder, opcode: Opcode, inst: &Inst, scratch: &mut SharedArrays) -> Option<Value> {
    let is_for_workgroup =
        inst.args.first().and_then(|&scope| b.as_bits(scope)) == Some(spirv::Scope::Workgroup as u64);
    if is_for_workgroup && is_meeting(inst) && !needs_whole_group(inst) {
        return Some(unsupported(b, inst.ty, "Vulkan has this operation only for subgroups"));
    }
    let form = SUBGROUP_FORMS.iter().find(|form| form.0 == opcode).map(|form| form.1);
    let is_shuffle = matches!(opcode, GroupNonUniformBroadcastFirst | GroupNonUniformRotateKHR)
        || (GroupNonUniformShuffle as u32..=GroupNonUniformShuffleDown as u32).contains(&(opcode as u32));
    let form = form.or(is_shuffle.then_some(opcode))?;
    let args = &inst.args[..];
    if !is_for_workgroup {
        let mut args = Args::from_slice(args);
        if let (GroupBroadcast, [_, _, id]) = (opcode, &mut args[..]) {
            // A sub-group has one dimension.
            let first = with_lanes(b, *id, 1);
            *id = b.resize(first, TypeId::I32, false);
        }
        let emit = |b: &mut Builder, ty, args: &[Value]| effect(b, form, ty, args);
        return Some(match b.types.lanes(inst.ty) {
            ..=4 => emit(b, inst.ty, &args),
            _ => b.map_lanes(inst.ty, &args, |b, args| emit(b, b.types.lane(inst.ty), args)),
        });
    }
    let group = WorkItems::new(b, args[0]);
    Some(match opcode {
        GroupBroadcast => {
            let [_, value, id] = leading(args);
            group.broadcast(b, scratch, value, id)
        }
        GroupAll | GroupAny => {
            let vote = b.resize(args[1], TypeId::I32, false);
            let tally =
                group.combine(b, scratch, if opcode == GroupAll { GroupUMin } else { GroupUMax }, vote, group.count);
            b.icmp_imm(IntPredicate::Ne, tally, 0)
        }
        _ => {
            let end = match GroupOperation::from_u32(literal(b, args[1])?)? {
                GroupOperation::InclusiveScan => b.binary_imm(BinOp::Add, group.index, 1),
                GroupOperation::ExclusiveScan => group.index,
                _ => group.count,
            };
            b.map_lanes(inst.ty, &args[2..3], |b, lane| group.combine(b, scratch, opcode, lane[0], end))
        }
    })
}

impl SharedArrays {
    fn slot(&mut self, b: &mut Builder, ty: TypeId, index: Value) -> Value {
        let array = b.types.array(ty, ROUND as u64);
        let array =
            *self.0.entry(ty).or_insert_with(|| b.globals.push(Global::new("collective", Space::WORKGROUP, array)));
        let base = b.address_of(array);
        b.offset(base, 0, &[(index, b.types.size(ty) as i64)])
    }
}

struct WorkItems {
    scope: Value,
    index: Value,
    count: Value,
}

impl WorkItems {
    fn new(b: &mut Builder, scope: Value) -> Self {
        let (index, count) = work_items::index_and_count(b);
        Self { scope, index, count }
    }

    /// Those that are `chosen` write `value` to `slot`, and then all may `read`.
    fn share(
        &self,
        b: &mut Builder,
        chosen: Value,
        slot: Value,
        value: Value,
        read: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        b.if_then(chosen, |b| b.store_aligned(slot, value));
        memory::barrier(b, self.scope, MemorySemantics::WORKGROUP_MEMORY);
        let result = read(b);
        memory::barrier(b, self.scope, MemorySemantics::WORKGROUP_MEMORY);
        result
    }

    fn broadcast(&self, b: &mut Builder, scratch: &mut SharedArrays, value: Value, from: Value) -> Value {
        let id = work_items::load(b, BuiltIn::LocalInvocationId);
        let mut chosen = b.bool(true);
        for (wanted, axis) in b.split_lanes(from).into_iter().zip(0..3) {
            let wanted = b.resize(wanted, TypeId::I32, false);
            let own = b.extract(id, axis);
            let same = b.icmp(IntPredicate::Eq, own, wanted);
            chosen = b.binary(BinOp::And, same, chosen);
        }
        let ty = b.ty(value);
        let first = b.u32(0);
        let slot = scratch.slot(b, ty, first);
        self.share(b, chosen, slot, value, |b| b.load_aligned(ty, slot))
    }

    /// Combines the values of the work items below `end`, in order.
    fn combine(&self, b: &mut Builder, scratch: &mut SharedArrays, opcode: Opcode, value: Value, end: Value) -> Value {
        let ty = b.ty(value);
        if ty == TypeId::BOOL {
            let word = b.resize(value, TypeId::I32, false);
            let combined = self.combine(b, scratch, opcode, word, end);
            return b.icmp_imm(IntPredicate::Ne, combined, 0);
        }
        let zero = b.u32(0);
        let identity = identity(b, opcode, ty).expect("each of a work-group's operations has an identity");
        b.do_while(&[zero, identity], |b, round| {
            let place = b.binary(BinOp::Sub, self.index, round[0]);
            let chosen = b.icmp_imm(IntPredicate::Ult, place, ROUND);
            let place = b.binary_imm(BinOp::And, place, ROUND - 1);
            let slot = scratch.slot(b, ty, place);
            let total = self.share(b, chosen, slot, value, |b| {
                b.do_while(&[zero, round[1]], |b, state| {
                    let slot = scratch.slot(b, ty, state[0]);
                    let other = b.load_aligned(ty, slot);
                    let owner = b.binary(BinOp::Add, round[0], state[0]);
                    let next = b.binary_imm(BinOp::Add, state[0], 1);
                    let counts = b.icmp(IntPredicate::Ult, owner, end);
                    let combined = apply(b, opcode, state[1], other);
                    let room = b.icmp_imm(IntPredicate::Ult, next, ROUND);
                    (b.binary(BinOp::And, counts, room), vec![next, b.select(counts, combined, state[1])])
                })[1]
            });
            let next = b.binary_imm(BinOp::Add, round[0], ROUND);
            (b.icmp(IntPredicate::Ult, next, self.count), vec![next, total])
        })[1]
    }
}

fn apply(b: &mut Builder, opcode: Opcode, left: Value, right: Value) -> Value {
    let function = match opcode {
        GroupIAdd => return b.binary(BinOp::Add, left, right),
        GroupFAdd => return b.binary(BinOp::FAdd, left, right),
        GroupIMulKHR => return b.binary(BinOp::Mul, left, right),
        GroupFMulKHR => return b.binary(BinOp::FMul, left, right),
        GroupBitwiseAndKHR | GroupLogicalAndKHR => return b.binary(BinOp::And, left, right),
        GroupBitwiseOrKHR | GroupLogicalOrKHR => return b.binary(BinOp::Or, left, right),
        GroupBitwiseXorKHR | GroupLogicalXorKHR => return b.binary(BinOp::Xor, left, right),
        GroupUMin => Glsl::UMin,
        GroupSMin => Glsl::SMin,
        GroupFMin => Glsl::NMin,
        GroupUMax => Glsl::UMax,
        GroupSMax => Glsl::SMax,
        _ => Glsl::NMax,
    };
    glsl(b, function, &[left, right])
}

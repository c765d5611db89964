//! What an instruction says of the invocations that meet at it, and the means to make one.

use spirv::MemorySemantics as Semantics;
use spirv::Op::{self as Opcode, *};
use spv_infer_ir::*;

use crate::native::core_opcode;

pub fn meet(b: &mut Builder, party: Party, exchange: Exchange, ty: TypeId, args: &[Value]) -> Value {
    b.emit(Op::Meet(Meeting { party, exchange }), ty, args)
}

/// `__syncthreads`.
pub fn meet_workgroup(b: &mut Builder) -> Value {
    meet(b, Party::Workgroup, Exchange::Nothing, TypeId::VOID, &[])
}

pub fn party_of(inst: &Inst) -> Option<Party> {
    if let Op::Meet(meeting) = inst.op { Some(meeting.party) } else { None }
}

pub fn is_meeting(inst: &Inst) -> bool {
    matches!(inst.op, Op::Meet(_) | Op::Native(Native { kind: NativeKind::Meeting, .. }))
}

/// The group that executes one of SPIR-V's own meetings.
pub fn native_scope(module: &Module, inst: &Inst) -> Option<Scope> {
    let Op::Native(Native { kind: NativeKind::Meeting, .. }) = inst.op else { return None };
    let is_subgroup = module.as_bits(*inst.args.first()?) == Some(spirv::Scope::Subgroup as u64);
    Some(if is_subgroup { Scope::Subgroup } else { Scope::Workgroup })
}

/// Whether SPIR-V requires all of the group to execute a native meeting. The others act on whichever lanes are there.
pub fn needs_whole_group(inst: &Inst) -> bool {
    matches!(inst.op, Op::Native(native) if !native.name.starts_with("GroupNonUniform"))
}

/// OpenCL C and HLSL promise that invocations meet at one instruction, and their compilers keep that promise.
pub fn meets_by_count(module: &Module) -> bool {
    let is_counted = |inst: &Inst| matches!(inst.op, Op::Meet(_));
    module.has_flat_pointers || module.code().any(is_counted)
}

/// Whether the result depends on which invocations are at this very instruction.
pub fn depends_on_place(inst: &Inst, meets_by_count: bool) -> bool {
    match inst.op {
        Op::Meet(meeting) => meeting.party == Party::Present,
        _ => is_meeting(inst) && !meets_by_count && !needs_whole_group(inst),
    }
}

/// The operand that changes no result of a vote, a reduction or a scan.
pub fn identity(b: &mut Builder, opcode: Opcode, ty: TypeId) -> Option<Value> {
    let lowest = -1i64 << (b.types.lane_bits(ty).clamp(1, 64) - 1);
    Some(match opcode {
        GroupIAdd | GroupNonUniformIAdd | GroupUMax | GroupNonUniformUMax => b.int(ty, 0),
        GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor | GroupNonUniformBallot => b.int(ty, 0),
        GroupAny | GroupNonUniformAny | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => b.int(ty, 0),
        GroupUMin | GroupNonUniformUMin | GroupNonUniformBitwiseAnd => b.int(ty, -1),
        GroupAll | GroupNonUniformAll | GroupNonUniformLogicalAnd => b.int(ty, -1),
        GroupBitwiseOrKHR | GroupBitwiseXorKHR | GroupLogicalOrKHR | GroupLogicalXorKHR => b.int(ty, 0),
        GroupBitwiseAndKHR | GroupLogicalAndKHR => b.int(ty, -1),
        GroupNonUniformIMul | GroupIMulKHR => b.int(ty, 1),
        GroupSMin | GroupNonUniformSMin => b.int(ty, !lowest),
        GroupSMax | GroupNonUniformSMax => b.int(ty, lowest),
        GroupFAdd | GroupNonUniformFAdd => b.float(ty, 0.0),
        GroupNonUniformFMul | GroupFMulKHR => b.float(ty, 1.0),
        GroupFMin | GroupNonUniformFMin => b.float(ty, f64::INFINITY),
        GroupFMax | GroupNonUniformFMax => b.float(ty, f64::NEG_INFINITY),
        _ => return None,
    })
}

/// The instruction with which a subgroup does an `Exchange::Reduce`.
pub fn reduction_opcode(op: AtomicOp) -> Opcode {
    match op {
        AtomicOp::Add => GroupNonUniformIAdd,
        AtomicOp::And => GroupNonUniformBitwiseAnd,
        AtomicOp::Or => GroupNonUniformBitwiseOr,
        AtomicOp::Xor => GroupNonUniformBitwiseXor,
        AtomicOp::SMin => GroupNonUniformSMin,
        AtomicOp::SMax => GroupNonUniformSMax,
        AtomicOp::UMin => GroupNonUniformUMin,
        AtomicOp::UMax => GroupNonUniformUMax,
        _ => unreachable!("no front end reduces with `{}`", op.name()),
    }
}

/// The word that changes no result of an `Exchange::Reduce`.
pub fn reduction_identity(b: &mut Builder, op: AtomicOp) -> Value {
    identity(b, reduction_opcode(op), TypeId::I32).expect("each reduction has an identity")
}

/// Whether an instruction orders accesses to buffers or images, or polls memory for another's store.
pub fn orders_resources(module: &Module, inst: &Inst) -> bool {
    match (&inst.op, core_opcode(inst)) {
        (Op::Load { .. } | Op::Store { .. }, _) => inst.flags.has(Flags::VOLATILE),
        (Op::Atomic(_, order, _) | Op::Fence(order, _), _) => *order != Ordering::Relaxed,
        (_, Some(spirv::Op::ControlBarrier | spirv::Op::MemoryBarrier)) => {
            let semantics = inst.args.last().and_then(|&semantics| module.as_bits(semantics)).unwrap_or(0) as u32;
            Semantics::from_bits_truncate(semantics).intersects(Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY)
        }
        _ => false,
    }
}

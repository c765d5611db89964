//! The collective functions of work-groups and sub-groups, with the `cl_khr_subgroup_*` extensions.
//!
//! `sub_group_reduce_add(x)` becomes `OpGroupIAdd Subgroup Reduce x`.

use spirv::GroupOperation as Operation;
use spirv::Op::{self as Opcode, *};
use spv_infer_ir::{Args, Module, NativeKind, TypeId, Value};
use spv_infer_targets::lanes::truth;
use spv_infer_targets::native;

use crate::call::{CallLowering, Declaration, lowering, require};
use crate::idioms::vector_of;
use crate::tables::look_up;

/// Name, instruction and shape. The arguments follow the scope as they are.
const EXCHANGES: [(&str, Opcode, &str); 12] = [
    ("broadcast", GroupBroadcast, "n:ni n:nii n:niii"),
    // Before SPIR-V 1.5, this kind of broadcast takes only a constant id.
    ("non_uniform_broadcast", GroupNonUniformShuffle, "n:ni"),
    ("broadcast_first", GroupNonUniformBroadcastFirst, "n:n"),
    ("ballot_find_lsb", GroupNonUniformBallotFindLSB, "i:I"),
    ("ballot_find_msb", GroupNonUniformBallotFindMSB, "i:I"),
    ("shuffle", GroupNonUniformShuffle, "n:ni"),
    ("shuffle_xor", GroupNonUniformShuffleXor, "n:ni"),
    ("shuffle_up", GroupNonUniformShuffleUp, "n:ni"),
    ("shuffle_down", GroupNonUniformShuffleDown, "n:ni"),
    ("rotate", GroupNonUniformRotateKHR, "n:ni"),
    ("clustered_rotate", GroupNonUniformRotateKHR, "n:nii"),
    ("ballot", GroupNonUniformBallot, "I:i"),
];

/// The same, for those that answer with a condition.
const VOTES: [(&str, Opcode, &str); 8] = [
    ("all", GroupAll, "i:i"),
    ("any", GroupAny, "i:i"),
    ("elect", GroupNonUniformElect, "i:"),
    ("non_uniform_all", GroupNonUniformAll, "i:i"),
    ("non_uniform_any", GroupNonUniformAny, "i:i"),
    ("non_uniform_all_equal", GroupNonUniformAllEqual, "i:n"),
    ("inverse_ballot", GroupNonUniformInverseBallot, "i:I"),
    ("ballot_bit_extract", GroupNonUniformBallotBitExtract, "i:Ii"),
];

/// The instructions for a whole group, and for its active invocations. Each is for unsigned, signed and float values.
const ARITHMETIC: [(&str, [[Opcode; 3]; 2]); 10] = [
    ("add", [[GroupIAdd, GroupIAdd, GroupFAdd], [GroupNonUniformIAdd, GroupNonUniformIAdd, GroupNonUniformFAdd]]),
    ("min", [[GroupUMin, GroupSMin, GroupFMin], [GroupNonUniformUMin, GroupNonUniformSMin, GroupNonUniformFMin]]),
    ("max", [[GroupUMax, GroupSMax, GroupFMax], [GroupNonUniformUMax, GroupNonUniformSMax, GroupNonUniformFMax]]),
    (
        "mul",
        [[GroupIMulKHR, GroupIMulKHR, GroupFMulKHR], [GroupNonUniformIMul, GroupNonUniformIMul, GroupNonUniformFMul]],
    ),
    ("and", [[GroupBitwiseAndKHR; 3], [GroupNonUniformBitwiseAnd; 3]]),
    ("or", [[GroupBitwiseOrKHR; 3], [GroupNonUniformBitwiseOr; 3]]),
    ("xor", [[GroupBitwiseXorKHR; 3], [GroupNonUniformBitwiseXor; 3]]),
    ("logical_and", [[GroupLogicalAndKHR; 3], [GroupNonUniformLogicalAnd; 3]]),
    ("logical_or", [[GroupLogicalOrKHR; 3], [GroupNonUniformLogicalOr; 3]]),
    ("logical_xor", [[GroupLogicalXorKHR; 3], [GroupNonUniformLogicalXor; 3]]),
];

const OPERATIONS: [(&str, Operation); 7] = [
    ("reduce_", Operation::Reduce),
    ("scan_inclusive_", Operation::InclusiveScan),
    ("scan_exclusive_", Operation::ExclusiveScan),
    ("clustered_reduce_", Operation::ClusteredReduce),
    ("ballot_bit_count", Operation::Reduce),
    ("ballot_inclusive_scan", Operation::InclusiveScan),
    ("ballot_exclusive_scan", Operation::ExclusiveScan),
];

pub fn resolve(module: &mut Module, d: &Declaration) -> Option<CallLowering> {
    let (scope, name) = match d.name.split_once("_group_")? {
        ("work", name) => (spirv::Scope::Workgroup, name),
        ("sub", name) => (spirv::Scope::Subgroup, name),
        _ => return None,
    };
    let (opcode, operation) = match EXCHANGES.iter().chain(&VOTES).find(|function| function.0 == name) {
        Some(&(_, opcode, pattern)) => d.fits(pattern).map(|()| (opcode, None))?,
        None => arithmetic(module, d, name).map(|(opcode, operation)| (opcode, Some(operation)))?,
    };
    let logical = name.contains("logical_");
    let takes_condition = logical || name.ends_with("all") || name.ends_with("any") || name == "ballot";
    let gives_condition = logical || VOTES.iter().any(|vote| vote.0 == name);
    let op = native::core(opcode, NativeKind::Effect);
    lowering(move |b, call| {
        let mut values = call.args.to_vec();
        if takes_condition {
            values[0] = truth(b, values[0]);
        }
        if opcode == GroupBroadcast && values.len() > 2 {
            let axes: Vec<Value> = values.split_off(1);
            values.push(vector_of(b, &axes));
        }
        let mut args: Args = [b.u32(scope as u32)].into_iter().collect();
        args.extend(operation.map(|operation| b.literal(operation as u32)).into_iter().chain(values));
        let result = b.emit(op.clone(), if gives_condition { TypeId::BOOL } else { call.ty }, &args);
        b.resize(result, call.ty, false)
    })
}

fn arithmetic(module: &Module, d: &Declaration, name: &str) -> Option<(Opcode, Operation)> {
    let plain = name.strip_prefix("non_uniform_").unwrap_or(name);
    let (kind, operation) = OPERATIONS.iter().find_map(|&(prefix, it)| Some((plain.strip_prefix(prefix)?, it)))?;
    if kind.is_empty() {
        return d.fits("i:I").map(|()| (GroupNonUniformBallotBitCount, operation));
    }
    let clustered = operation == Operation::ClusteredReduce;
    d.fits(if clustered { "n:ni" } else { "n:n" })?;
    let is_bitwise = kind.ends_with("and") || kind.ends_with("or");
    require(!is_bitwise || d.fits("I:=+").is_some())?;
    let is_non_uniform = plain != name || clustered;
    let class = if module.types.is_float(d.result) { 2 } else { usize::from(d.is_signed(0)) };
    Some((look_up(&ARITHMETIC, kind)?[usize::from(is_non_uniform)][class], operation))
}

/// The instruction that combines the values of a subgroup's active lanes in this way, such as `add`.
pub fn non_uniform_arithmetic(kind: &str, is_float: bool, is_signed: bool) -> Option<Opcode> {
    Some(look_up(&ARITHMETIC, kind)?[1][if is_float { 2 } else { usize::from(is_signed) }])
}

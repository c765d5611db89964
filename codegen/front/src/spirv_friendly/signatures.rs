//! The operand types of the instructions that later passes take apart. SPIR-V's grammar calls them all ids.

use spirv::Op::{self as Opcode, *};
use spv_infer_ir::Types;

use crate::call::{Declaration, require};

/// Patterns for [`Declaration::fits`].
const SIGNATURES: [(&[Opcode], &str); 16] = [
    (&[IsNan, IsInf, IsFinite, IsNormal, SignBitSet], "I:F"),
    (&[LessOrGreater, Ordered, Unordered], "I:FF"),
    (&[ControlBarrier, MemoryBarrier], "v:iii v:ii"),
    (&[GroupAsyncCopy], "h:ippii= p:ippii="),
    (&[GroupWaitEvents], "v:iip"),
    (&[GroupAll, GroupAny], "i:ii"),
    (&[GroupBroadcast], "n:i=I"),
    (&[GroupIAdd, GroupUMin, GroupSMin, GroupUMax, GroupSMax], "I:ii="),
    (&[GroupIMulKHR, GroupBitwiseAndKHR, GroupBitwiseOrKHR, GroupBitwiseXorKHR], "I:ii="),
    (&[GroupLogicalAndKHR, GroupLogicalOrKHR, GroupLogicalXorKHR], "I:ii="),
    (&[GroupFAdd, GroupFMulKHR, GroupFMin, GroupFMax], "F:ii="),
    (&[GroupNonUniformBroadcastFirst], "n:i="),
    (
        &[GroupNonUniformShuffle, GroupNonUniformShuffleXor, GroupNonUniformShuffleUp, GroupNonUniformShuffleDown],
        "n:i=i",
    ),
    (&[GroupNonUniformRotateKHR], "n:i=i n:i=ii"),
    (&[ImageRead, ImageFetch, ImageSampleExplicitLod], "n:hn+"),
    (&[ImageWrite], "v:hnn+"),
];

/// `Some` unless the declaration has types that the instruction cannot have.
pub(super) fn check(types: &Types, d: &Declaration, opcode: Opcode) -> Option<()> {
    let Some((_, patterns)) = SIGNATURES.iter().find(|row| row.0.contains(&opcode)) else { return Some(()) };
    d.fits(patterns)?;
    let is_lanewise = |&ty| ty == d.params[0] && types.lanes(ty) == types.lanes(d.result);
    require(!classifies(opcode) || d.params.iter().all(is_lanewise))
}

/// Whether an instruction answers a question about each lane of its floats.
pub(super) fn classifies(opcode: Opcode) -> bool {
    (IsNan as u32..=Unordered as u32).contains(&(opcode as u32))
}

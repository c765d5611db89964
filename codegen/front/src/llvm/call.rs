//! A call of an intrinsic, and what the expansions of several kinds share.

use spirv::OpenclStd100Op;
use spv_infer_ir::*;
use spv_infer_targets::{Profile, native};

/// One call of an intrinsic.
pub(super) struct IntrinsicCall<'a> {
    /// Without `llvm.` and without its type suffixes.
    pub(super) name: &'a str,
    pub(super) ty: TypeId,
    pub(super) args: &'a [Value],
    pub(super) profile: &'a Profile,
}

pub(super) fn maths(b: &mut Builder, op: OpenclStd100Op, ty: TypeId, args: &[Value]) -> Value {
    b.emit(native::opencl(op, NativeKind::Lanewise), ty, args)
}

/// The integer whose lanes have their lowest `ones` bits set.
pub(super) fn low_mask(b: &mut Builder, ty: TypeId, ones: u32) -> Value {
    if ones < 64 {
        return b.int(ty, (1i64 << ones).wrapping_sub(1));
    }
    let all = b.int(ty, -1);
    let zeros = b.types.lane_bits(ty) - ones;
    b.binary_imm(BinOp::LShr, all, zeros.into())
}

/// The least and the greatest integer of a type.
pub(super) fn range(b: &mut Builder, ty: TypeId, signed: bool) -> [Value; 2] {
    if !signed {
        return [b.int(ty, 0), b.int(ty, -1)];
    }
    let bits = b.types.lane_bits(ty);
    let greatest = low_mask(b, ty, bits - 1);
    [if bits <= 64 { b.int(ty, -1 << (bits - 1)) } else { b.not(greatest) }, greatest]
}

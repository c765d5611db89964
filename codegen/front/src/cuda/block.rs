//! A thread's place in its launch. A block is a workgroup.

use spirv::BuiltIn;
use spv_infer_abi::Abi;
use spv_infer_ir::*;
use spv_infer_targets::Profile;
use spv_infer_targets::lanes::fold_lanes;

use crate::opencl::work_items::{BuiltInInput, id_type, value_type};

/// CUDA and HIP allow no larger block.
pub const MOST_THREADS: u32 = 1024;

/// A built-in value, with lanes of 32 bits.
pub fn load(b: &mut Builder, profile: &Profile, built_in: BuiltIn) -> Value {
    let id_type = id_type(&b.types, profile);
    let ty = value_type(&mut b.types, built_in, id_type).expect("compute stages have this value");
    let value = BuiltInInput::new(b, built_in, ty).load(b);
    let words = b.types.with_lane(ty, TypeId::I32);
    b.resize(value, words, false)
}

/// The value behind `blockDim`. `blockIdx * blockDim + threadIdx` must stay right in a last block that is cut short.
pub fn size_built_in(profile: &Profile) -> BuiltIn {
    if profile.host.has(Abi::AnySize) { BuiltIn::EnqueuedWorkgroupSize } else { BuiltIn::WorkgroupSize }
}

/// The thread's position in its block, with x changing fastest. Warps are filled in this order.
pub fn thread_index(b: &mut Builder, profile: &Profile) -> Value {
    let ids = load(b, profile, BuiltIn::LocalInvocationId);
    let sizes = load(b, profile, BuiltIn::WorkgroupSize);
    let mut index = b.extract(ids, 2);
    for axis in [1, 0] {
        let id = b.extract(ids, axis);
        let size = b.extract(sizes, axis);
        let before = b.binary(BinOp::Mul, index, size);
        index = b.binary(BinOp::Add, before, id);
    }
    index
}

/// How many threads the block has.
pub fn thread_count(b: &mut Builder, profile: &Profile) -> Value {
    let sizes = load(b, profile, BuiltIn::WorkgroupSize);
    fold_lanes(b, BinOp::Mul, sizes)
}

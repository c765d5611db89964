//! A thread's place in its launch, and what all the threads of a block do together. A block is a workgroup.

use spirv::{BuiltIn, MemorySemantics};
use spv_infer_core::ir::*;

use crate::reflection::Abi;
use crate::stage1_builtins::opencl::barriers::{BUFFERS_AND_SHARED, control_barrier};
use crate::stage1_builtins::opencl::work_items::{Input, id_type, value_type};
use crate::target::Profile;

/// CUDA and HIP allow no larger block.
pub const MOST_THREADS: u32 = 1024;

/// A built-in value, with lanes of 32 bits.
pub fn load(b: &mut Builder, profile: &Profile, built_in: BuiltIn) -> Value {
    let id_type = id_type(&b.types, profile);
    let ty = value_type(&mut b.types, built_in, id_type).expect("compute stages have this value");
    let (value, words) = (Input::new(b, built_in, ty).load(b), b.types.with_lane(ty, TypeId::I32));
    b.resize(value, words, false)
}

/// The value behind `blockDim`. `blockIdx * blockDim + threadIdx` must stay right in a last block that is cut short.
pub fn size_built_in(profile: &Profile) -> BuiltIn {
    if profile.host.has(Abi::AnySize) { BuiltIn::EnqueuedWorkgroupSize } else { BuiltIn::WorkgroupSize }
}

/// The thread's position in its block, with x changing fastest. Warps are filled in this order.
pub fn thread_index(b: &mut Builder, profile: &Profile) -> Value {
    let (ids, sizes) = (load(b, profile, BuiltIn::LocalInvocationId), load(b, profile, BuiltIn::WorkgroupSize));
    let mut index = b.extract(ids, 2);
    for axis in [1, 0] {
        let (id, size) = (b.extract(ids, axis), b.extract(sizes, axis));
        let before = b.binary(BinOp::Mul, index, size);
        index = b.binary(BinOp::Add, before, id);
    }
    index
}

/// `__syncthreads`.
pub fn synchronise(b: &mut Builder) -> Value {
    control_barrier(b, Scope::Workgroup, Scope::Workgroup, BUFFERS_AND_SHARED)
}

/// A barrier that orders only workgroup memory.
pub fn meet(b: &mut Builder) {
    control_barrier(b, Scope::Workgroup, Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY);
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

/// Adds or unites the `share`s of all the threads that name the same word. That takes three barriers: after the word
/// is cleared, after it is filled, and after it is read.
pub fn tally(b: &mut Builder, op: AtomicOp, word: Value, share: Value) -> Value {
    let zero = b.u32(0);
    b.emit(Op::Atomic(AtomicOp::Store, Ordering::Relaxed, Scope::Workgroup), TypeId::VOID, &[word, zero]);
    meet(b);
    b.emit(Op::Atomic(op, Ordering::Relaxed, Scope::Workgroup), TypeId::I32, &[word, share]);
    meet(b);
    let result = b.load(TypeId::I32, word, 4);
    meet(b);
    result
}

fn tally_over_block(b: &mut Builder, op: AtomicOp, share: Value) -> Value {
    let first = b.u32(0);
    let (word, share) = (shared_word(b, "block.tally", 1, first), b.resize(share, TypeId::I32, false));
    tally(b, op, word, share)
}

/// The sum of each thread's word. For truth values, that is how many are true.
pub fn sum(b: &mut Builder, share: Value) -> Value {
    tally_over_block(b, AtomicOp::Add, share)
}

/// The bits that are set in any thread's word.
pub fn union(b: &mut Builder, share: Value) -> Value {
    tally_over_block(b, AtomicOp::Or, share)
}

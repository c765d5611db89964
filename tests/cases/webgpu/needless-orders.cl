// A barrier orders the tile, and nothing passes through the counters. naga would make a barrier of the fence.
// TARGETS: webgpu
// BUILD: clang-22 -O0 -cl-std=CL2.0
// BUILD: clang-22 -O2 -cl-std=CL2.0
// FLAGS: --workgroup-size 8
// RUN: test global=8 local=8
// ARG: buffer 0*8
// EXPECT: 50 51 52 53 54 55 56 57
// ARG: buffer 0
// EXPECT: 8
// ASM-NOT: OpMemoryBarrier
// WARNING-NOT: order
kernel void test(global uint *out, global atomic_uint *count) {
  local uint word;
  local atomic_uint is_ready;
  if (get_local_id(0) == 3) {
    word = 50;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_store(&is_ready, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint place = atomic_fetch_add(count, 1);
  if (atomic_load(&is_ready)) out[place] = word + place;
}

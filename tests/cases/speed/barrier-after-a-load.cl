// What is loaded reaches workgroup memory ahead of the barrier, so no barrier need order buffers.
// TARGETS: vulkan
// BUILD: clang-22 -target spir64 -O2
// RUN: test global=4 local=4
// EXPECT: 10
// ASM-COUNT: 2 OpControlBarrier
// AFTER-NOT: fences i32 328
// ASM-NOT: Coherent
kernel void test(global uint *out, global uint *in) {
  local uint tile[64];
  uint id = get_local_id(0);
  tile[id] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#pragma nounroll
  for (uint half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    if (id < half_size) tile[id] += tile[id + half_size];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  if (id == 0) out[0] = tile[0];
}

// Nothing is written before this barrier, so no buffer is coherent. The buffers are apart, and one is only read.
// TARGETS: vulkan
// RUN: test global=2 local=2
// EXPECT: 2 1
// ASM-NOT: Coherent
// ASM-NOT: Aliased
// ASM-COUNT: 2 Restrict
// ASM-COUNT: 1 NonWritable
kernel void test(global uint *restrict out, global uint *restrict in) {
  local uint tile[2];
  uint i = get_local_id(0);
  tile[i] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  out[i] = tile[1 - i];
}

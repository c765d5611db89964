// TARGETS: vulkan
// FLAGS: --feature maximal-reconvergence
// RUN: test global=4 local=4
// EXPECT: 8 8 8 8
// ASM: MaximallyReconvergesKHR
// REFLECTION: shaderMaximalReconvergence
// WARNING-NOT: subgroup
kernel void test(global uint *out, global uint *in) {
  if (get_sub_group_id() == 0) {
    uint x = 1;
    if (get_sub_group_local_id() == 1) x = atomic_add(in, 1) + 4;
    out[get_local_id(0)] = sub_group_reduce_add(x);
  }
}

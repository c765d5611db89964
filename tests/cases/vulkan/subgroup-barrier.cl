// The scope of a subgroup needs its capability, though no instruction here does.
// TARGETS: vulkan
// BUILD: clang-22 -O2 -cl-std=CL2.0
// ASM: OpCapability GroupNonUniform
// REFLECTION: VK_SUBGROUP_FEATURE_BASIC_BIT
kernel void test(global int *out) {
  out[get_global_id(0)] = 1;
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  out[63] = out[0];
}

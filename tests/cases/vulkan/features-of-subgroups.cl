// Each feature that the device needs is in the reflection, and so is a required size of subgroup.
// TARGETS: vulkan
// BUILD: clang-22 -O2 -cl-std=CL2.0
// REFLECTION: "subgroup_size": 8
// REFLECTION: shaderSubgroupExtendedTypes
// REFLECTION: shaderSubgroupRotateClustered
// REFLECTION: subgroupSizeControl
// ASM: OpDecorate ... Coherent
__attribute__((intel_reqd_sub_group_size(8))) kernel void test(global volatile int *out, global long *in) {
  out[0] = sub_group_non_uniform_all_equal(in[get_global_id(0)]);
  out[1] = sub_group_clustered_rotate(out[2], 1, 4);
}

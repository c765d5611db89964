// ASM[opencl]: LocalSize 2 3 1
// ASM[opencl]: VecTypeHint 262149
// ASM[opencl]: LocalSize 4 1 1
// ASM[opencl]: LocalSizeHint 8 1 1
// ASM-NOT[vulkan]: BuiltIn WorkgroupSize
// RUN: first global=2,3 local=2,3
// EXPECT: 23
// RUN: second global=4 local=4
// EXPECT: 41
__attribute__((noinline)) static uint sizes(void) { return 10 * get_local_size(0) + get_local_size(1); }

__attribute__((reqd_work_group_size(2, 3, 1), vec_type_hint(float4)))
kernel void first(global uint *out, global uint *in) { *out = sizes(); }

__attribute__((reqd_work_group_size(4, 1, 1), work_group_size_hint(8, 1, 1)))
kernel void second(global uint *out, global uint *in) { *out = sizes(); }

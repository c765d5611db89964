// The flag gives a size only to the kernels that have none.
// FLAGS: --workgroup-size 2,3
// FLAGS: --workgroup-size 2,3 --check-bounds
// RUN: test global=2,3
// EXPECT: 2 3
// ASM: LocalSize 2 3 1
// ASM: LocalSize 5 1 1
kernel void test(global uint *out, global uint *in) { out[0] = get_local_size(0), out[1] = get_local_size(1); }
__attribute__((reqd_work_group_size(5, 1, 1))) kernel void other(global uint *out) { out[0] = 1; }

// The stand-ins must agree with Intel's own instructions.
// TARGETS: intel
// BUILD: clang-22 -O2 -cl-std=CL2.0 -include opencl-c.h
// FLAGS:
// FLAGS: --with SPV_INTEL_subgroups
// RUN: test global=4 local=4
// ARG: buffer 0*20
// EXPECT: 2 2 2 2  2 1 4 3  4 5 6 7  4 5 6 7  1 5 2 6
// ARG: buffer 1..9
// ASM-NOT: " Import
__attribute__((intel_reqd_sub_group_size(4))) kernel void test(global uint *out, global uint *in) {
  uint2 rows = intel_sub_group_block_read2(in);
  uint4 moved = {intel_sub_group_shuffle(rows.x, 1), intel_sub_group_shuffle_xor(rows.x, 1),
                 intel_sub_group_shuffle_down(rows.x, rows.y, 3), intel_sub_group_shuffle_up(rows.x, rows.y, 1)};
  intel_sub_group_block_write4(out, moved);
  if (get_sub_group_local_id() < 2) vstore2(rows, get_sub_group_local_id(), out + 16);
}

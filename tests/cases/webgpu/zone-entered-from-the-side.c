// In the first workgroup some invocations return, and the rest go on to code that the other's loop shares.
// All must enter that loop together, so no condition around it needs agreement but the loop's own.
// TARGETS: webgpu
// BUILD: clang-22 -O0
// FLAGS: --entry test --workgroup-size 4
// RUN: test global=8
// EXPECT: 0 2 3 4 0 6 7 8
// WGSL-COUNT: 1 workgroupUniformLoad
unsigned spv_local_id(unsigned), spv_group_id(unsigned), spv_global_id(unsigned);
void spv_barrier(void);

void test(unsigned *out, const unsigned *in) {
  unsigned own = spv_local_id(0);
  if (spv_group_id(0)) {
    for (unsigned round = 0; round <= own % 2; round++) {
      spv_barrier();
      if (own == 0) return;
    }
  } else if (own == 0) {
    return;
  }
  out[spv_global_id(0)] = in[spv_global_id(0)];
}

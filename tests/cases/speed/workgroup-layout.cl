// With an explicit layout, workgroup memory has aliases too. The two arrays must not overlap, and two kernels' may.
// TARGETS: vulkan
// FLAGS: --profile desktop
// RUN: test global=8 local=8
// EXPECT: 0x04030201 0x08070605 10 17
// RUN: other global=1
// EXPECT: 5
// ASM: WorkgroupMemoryExplicitLayoutKHR
// ASM-NOT: OpAtomic
// REFLECTION: "name": "test"
// REFLECTION: "workgroup_bytes": 64
// REFLECTION: "name": "other"
// REFLECTION: "workgroup_bytes": 16
kernel void test(global uint *out, global uint *in) {
  local uint words[2], more[8];
  uint i = get_local_id(0);
  ((local uchar *)words)[i] = in[i];
  more[i] = 10 + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < 2) out[i] = words[i], out[2 + i] = more[7 * i];
}

kernel void other(global uint *out, global uint *in) {
  volatile local uint few[4];
  few[in[0]] = 5;
  out[0] = few[in[1] - 1];
}

// The array is words, and a host that rounds 7 bytes down gives it one. The module adds another.
// TARGETS: vulkan
// RUN: test global=3 local=3
// ARG: buffer 9 0 0
// EXPECT: 12 11 10
// ARG: local 7
// ASM: OpSpecConstantOp ... IAdd
kernel void test(global uint *out, local uchar *bytes) {
  uint i = get_local_id(0);
  if (i == 0) *(local uint *)bytes = out[0];
  bytes[4 + i] = 1 + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = bytes[6 - i] + bytes[0];
}

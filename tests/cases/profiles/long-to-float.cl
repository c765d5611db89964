// The low word decides a tie, and a double takes both words exactly.
// TARGETS: vulkan
// FLAGS: --without shaderInt64
// RUN: test global=4
// ARG: buffer u64 0x0100000100000000 0x0100000100000001 0xffffffffffffffff 7
// ARG: buffer f32 0*4
// EXPECT: 0x5b800000 0x5b800001 0x5f800000 7
// ARG: buffer f64 0*4
// EXPECT: 0x4370000010000000 0x4370000010000000 -1 7
// ASM-NOT: OpCapability Int64
kernel void test(global ulong *longs, global float *floats, global double *doubles) {
  uint i = get_global_id(0);
  floats[i] = longs[i];
  doubles[i] = (long)longs[i];
}

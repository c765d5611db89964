// No extended instruction is trusted with an infinity, a NaN or the sign of zero.
// TARGETS: vulkan
// RUN: test global=5
// ARG: buffer f32 -0.25 -0.0 0x7f800000 2.5 0.0
// EXPECT: 0x80000000 0x80000000 0x7f800000 3 0
// ARG: buffer f32 4 -0.0 0x7f800000 0.25 0.0
// EXPECT: 1 0xff800000 0 4 0x7f800000
// ASM: RoundingModeRTE 32
// ASM: Ceil
// ASM: OpSelect
// ASM: InverseSqrt
// ASM: OpSelect
// REFLECTION: shaderRoundingModeRTEFloat32
kernel void test(global float *x, global float *y) {
  uint i = get_global_id(0);
  x[i] = ceil(x[i]);
  y[i] = 2 * rsqrt(y[i]);
}

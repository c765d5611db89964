// The sine and the cosine of one angle share a reduction, and even that of a huge angle reads no table.
// TARGETS: vulkan
// BUILD: clang-22 -O2
// ARG: buffer f32 1e30 0
// EXPECT: f32 ulp=4 -0.79116344 -0.61160481
// ASM-COUNT: 1 OpFunctionCall
// ASM-NOT: OpTypeArray
kernel void test(global float *x) {
  float angle = x[0];
  x[0] = sin(angle);
  x[1] = cos(angle);
}

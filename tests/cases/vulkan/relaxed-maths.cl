// Relaxed maths keeps the remainder exact, and tanh of a large number is still 1.
// TARGETS: vulkan
// BUILD: clang-22 -O2 -cl-fast-relaxed-math
// RUN: test
// ARG: buffer f32 1e10 7 100
// EXPECT: 4 ulp=8 1
// ASM-NOT: OpFRem
kernel void test(global float *x) {
  x[0] = fmod(x[0], x[1]);
  x[1] = tanh(x[2]);
}

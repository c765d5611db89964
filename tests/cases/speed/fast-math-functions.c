// With the flag, whatever GLSL can spell in a line is the device's, and calls no function of the library.
// TARGETS: vulkan
// FLAGS: --entry test --fast-math
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -fno-math-errno
// ARG: buffer f32 7.5 -27 3 -2 1 100 -1 2
// EXPECT: ulp=4096 1.5 -3 3.6055513 -8 0.8813736 1 -1
// ARG: value i32 3
// ASM: OpFRem
// ASM-NOT: OpFunctionCall
// ASM-NOT: OpIsNan
void test(float *x, int n) {
  x[0] = __builtin_fmodf(x[0], x[7]);
  x[1] = __builtin_cbrtf(x[1]);
  x[2] = __builtin_hypotf(x[2], x[7]);
  x[3] = __builtin_powif(x[3], n);
  x[4] = __builtin_asinhf(x[4]);
  x[5] = __builtin_tanhf(x[5]);
  x[6] = __builtin_elementwise_minimum(x[6], x[7]);
}

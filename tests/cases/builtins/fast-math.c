// With the flag, arithmetic that has no fast-math flags of its own is the device's, as in GLSL.
// FLAGS: --entry test --fast-math
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -fno-math-errno
// ARG: buffer f32 8 2 0.5
// EXPECT: ulp=4096 2 1.6487213 0.4794255
// ASM[vulkan]: OpFDiv
// ASM-NOT[vulkan]: OpFunctionCall
// ASM-NOT[vulkan]: NoContraction
void test(float *values) {
  values[0] = __builtin_sqrtf(values[0] / values[1]);
  values[1] = __builtin_expf(values[2]);
  values[2] = __builtin_sinf(values[2]);
}

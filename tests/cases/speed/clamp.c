// With fast maths, a comparison that chooses one of its operands is a minimum or a maximum.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test --fast-math
// EXPECT: f32 1 0 0.5
// ASM: FMax
// ASM: FMin
void test(float *out, const unsigned *in) {
#pragma nounroll
  for (unsigned i = 0; i < in[2]; i++) {
    float x = (float[]){3, -2, 0.5f}[i];
    x = x < 0 ? 0 : x;
    out[i] = x > 1 ? 1 : x;
  }
}

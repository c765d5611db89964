// The optimiser widens these counters, and the high product, to 64 bits. The output needs none.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O1
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -fno-vectorize
// FLAGS: --entry test
// EXPECT: 55 3 6 9 12 15 18 21 24 27 30 5
// ASM-NOT: OpCapability Int64
void test(unsigned *out, const unsigned *in) {
  int n = in[9];
  unsigned sum = 0;
  for (int i = 0; i < n; i++) sum += in[i], out[i + 1] = 3 * in[i];
  out[0] = sum;
  out[11] = (unsigned long)in[9] * (in[7] << 28) >> 32;
}

// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 8 9 0 0
// ASM[vulkan]: UMin
static const unsigned table[3000] = {7, 8, 9};
void test(unsigned *out, const unsigned *in) {
  for (int i = 0; i < 3; i++) out[i] = table[in[i]];
  out[3] = table[40 * in[63]];
}

// These are too large for clspv's instructions, and for a constant of SPIR-V.
// BUILD: clang-22 -O2
// FLAGS: --entry test
// REFLECTION[vulkan]: variable_buffer
// EXPECT: 3 9
static volatile unsigned large[100000];
static const unsigned table[70000] = {[1] = 5, [69999] = 9};

void test(unsigned *out, const unsigned *in) {
  large[99998 + in[0]] = in[2];
  out[0] = large[99999];
  out[1] = table[69998 + in[0]];
}

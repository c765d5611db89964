// Each loop is tested at its top, with no guard around it, and still runs no rounds if it should not.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// FLAGS: --entry test
// EXPECT: 15 0 0 120 1 10 0
// AFTER-COUNT: rotation 3 branch<
#define APART __attribute__((noinline))

APART unsigned sum(const unsigned *in, int count) {
  unsigned total = 0;
  for (int i = 0; i < count; i++) total += in[i];
  return total;
}

APART unsigned factorial(unsigned n) {
  unsigned product = 1;
  for (; n != 0; n--) product *= n;
  return product;
}

APART unsigned strided(const unsigned *in, unsigned first, unsigned end) {
  unsigned total = 0;
  for (unsigned i = first; i < end; i *= 2) total += in[i];
  return total;
}

void test(unsigned *out, const unsigned *in) {
  out[0] = sum(in, in[4]), out[1] = sum(in, in[0] - 1), out[2] = sum(in, -in[2]);
  out[3] = factorial(in[4]), out[4] = factorial(in[0] - 1);
  out[5] = strided(in, in[0], in[5]), out[6] = strided(in, in[5], in[0]);
}

// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --host plain
// REFLECTION-NOT: panic
// ASM-NOT: spv-infer reflection
// EXPECT: 1 0
#include <assert.h>
void test(unsigned *out, const unsigned *in) {
  out[0] = 1;
  assert(in[0] == 0);
  out[1] = 2;
}

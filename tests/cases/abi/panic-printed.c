// A library has no kernel that could read a variable, and a device may have no variables.
// TARGETS: opencl
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS:
// FLAGS: --entry test --without programScopeVariables
// READBACK: panicked in `test` at ...panic-printed.c:10: `*in %% 2` does not hold
// ASM-NOT: spv.panic
#include <assert.h>
void test(unsigned *out, const unsigned *in) {
  assert(*in % 2);
  *out = 1;
}

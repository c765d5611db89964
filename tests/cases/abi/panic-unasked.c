// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// REFLECTION: "panics"
// REFLECTION-NOT: variable_buffer
// RUN:
// ARG: buffer 0
// EXPECT: 1
// ARG: value 3
// RUN:
// ARG: buffer 0
// ARG: value 4
// PANICS: panic-unasked.c:16: `count < 4` does not hold
#include <assert.h>
static unsigned launches;
void test(unsigned *out, unsigned count) {
  assert(count < 4);
  *out = ++launches;
}

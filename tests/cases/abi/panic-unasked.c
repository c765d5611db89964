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
// PANICS: `count < 4` does not hold
// PANICS: panic-unasked.c:17
#include <assert.h>
static unsigned launches;
void test(unsigned *out, unsigned count) {
  assert(count < 4);
  *out = ++launches;
}

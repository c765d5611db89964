// An assertion gives its own text and line, a trap takes its line from debug info, and a recursion names its flag.
// BUILD: clang-22 -O0 -g
// FLAGS: --entry test --abi panics --recursion-depth 4
// RUN:
// ARG: buffer 0
// PANICS: `*in != 0` does not hold
// PANICS: panic-causes.c:21
// RUN:
// ARG: buffer 1
// PANICS: it reached a trap
// PANICS: panic-causes.c:22
// RUN:
// ARG: buffer 9
// PANICS: --recursion-depth
_Noreturn void __assert_fail(const char *, const char *, unsigned, const char *);
#define assert(test) ((test) ? (void)0 : __assert_fail(#test, __FILE__, __LINE__, __func__))

static unsigned depth(unsigned n) { return n ? 1 + depth(n - 1) : 0; }

void test(unsigned *in) {
  assert(*in != 0);
  if (*in == 1) __builtin_trap();
  *in = depth(*in);
}

// Only the innermost function names the variable for panics, and PoCL needs the one between it and the kernel inlined.
// BUILD: clang-22 -O2
// FLAGS: --entry test
// ASM-COUNT[opencl]: 1 OpFunction ... DontInline
// RUN:
// EXPECT: 7 13
__attribute__((noinline)) static unsigned checked(unsigned x) {
  if (x > 100) __builtin_trap();
  return 2 * x;
}

__attribute__((noinline)) static unsigned between(const unsigned *in) { return checked(in[0]) + checked(in[1]) + 1; }

void test(unsigned *out, const unsigned *in) {
  out[0] = between(in);
  out[1] = between(in + 1) + 2;
}

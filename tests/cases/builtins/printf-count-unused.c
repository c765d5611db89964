// Nothing counts the characters for a test of failure, or for a caller that ignores them.
// FLAGS: --entry test
// EXPECT: 1
// PRINTS: 1
// PRINTS: 2
// ASM-NOT: snprintf
int printf(const char *, ...);

static int show(int n) { return printf("%d\n", n); }

void test(int *out, const int *in) {
  show(in[0]);
  out[0] = show(in[1]) >= 0;
}

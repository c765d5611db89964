// FLAGS: --entry test
// EXPECT: 9 120
// PRINTS: 3|   ab|
// PRINTS: x
int printf(const char *, ...), putchar(int);

static int show(int n) { return printf("%d|%5s|\n", n, "ab"); }

void test(int *out, const int *in) {
  out[0] = show(in[2]);
  out[1] = putchar('x' + 256);
  putchar('\n');
}

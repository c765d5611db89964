// Indirect calls and a computed goto, in host IR. The constant tables hold addresses.
// FLAGS: --entry test
// EXPECT: 6 9 104 2
static unsigned twice(unsigned x) { return 2 * x; }
static unsigned square(unsigned x) { return x * x; }
static unsigned (*const table[])(unsigned) = {twice, square};
static const char *const words[] = {"one", "three"};

void test(unsigned *out, unsigned *in) {
  out[0] = table[in[0] - 1](in[2]);
  out[1] = table[in[0]](in[2]);
  out[2] = words[in[0]][in[0]];
  void *labels[] = {&&first, &&second};
  goto *labels[in[0]];
first:
  out[3] = 1;
  return;
second:
  out[3] = 2;
}

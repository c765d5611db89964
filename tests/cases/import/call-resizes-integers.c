// A call keeps a callee that another call reaches at its own signature, and extends a narrow integer as its type says.
// BUILD: clang-22 -target x86_64-linux-gnu -O0
// BUILD: clang-22 -target x86_64-linux-gnu -O2
// FLAGS: --entry test
// EXPECT: i32 1 1 -3 253 3 -4
static void add_one(int *p) { *p += 1; }
static void add(int *p, int n) { *p += n; }
static int same(int x) { return x; }
static int low(signed char c) { return c; }
static signed char negative(int x) { return -x; }

void test(int *out, const int *in) {
  volatile unsigned long table[] = {(unsigned long)add_one, (unsigned long)add};
  ((void (*)(int *))table[0])(out);
  ((void (*)(int *, int))table[in[0] - 1])(out + 1, 5);

  int (*volatile of_signed)(signed char) = (void *)same;
  int (*volatile of_unsigned)(unsigned char) = (void *)same;
  int (*volatile of_int[])(int) = {(void *)low, (void *)negative};
  out[2] = of_signed(-in[2]);
  out[3] = of_unsigned(-in[2]);
  out[4] = of_int[0](256 + in[2]);
  out[5] = of_int[1](in[3]);
}

// Many calls that may each reach many functions share one switch.
// FLAGS: --entry test
// AFTER: indirect-calls function @call.0
// AFTER-NOT: indirect-calls @call.1
// EXPECT: 22 36 26 42 30 48 34 60 46 72 50 78 54 90 62 96
#define EIGHT(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7)
#define DEFINE(n) static unsigned times##n(unsigned *x) { return *x * n; }
#define NAME(n) times##n,
EIGHT(DEFINE, 1) EIGHT(DEFINE, 2) EIGHT(DEFINE, 3)
static unsigned (*const table[])(unsigned *) = {EIGHT(NAME, 1) EIGHT(NAME, 2) EIGHT(NAME, 3)};

#define CALL(n) *out++ = table[in[n - 10]](n % 2 ? &own : in + 1);

void test(unsigned *out, unsigned *in) {
  unsigned own = in[2];
  EIGHT(CALL, 1) EIGHT(CALL, 2)
}

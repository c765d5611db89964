// A kernel that reaches the case's own `step0` along 8^6 paths, which are too many to inline.
#define ARM(n, k) case k: return step##n(flag) + 1;
#define LEVEL(m, n) \
  __attribute__((noinline)) static unsigned step##m(volatile unsigned *flag) { \
    switch (*flag) { ARM(n, 0) ARM(n, 1) ARM(n, 2) ARM(n, 3) ARM(n, 4) ARM(n, 5) ARM(n, 6) ARM(n, 7) } \
    return 0; \
  }
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5)

void test(unsigned *out, unsigned *in) { out[0] = step6(in); }

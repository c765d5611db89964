// A loop that only a poll ends could hang with no yield, so a kernel that is too large for one is refused.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test
// REFUSED: with every function that leads to a barrier inlined
__attribute__((noinline)) static unsigned rest(unsigned rounds) { return rounds + 1; }

static unsigned step0(volatile unsigned *flag) {
  unsigned rounds = 0;
  while (*flag) rounds = rest(rounds);
  return rounds;
}

#define ARM(n, k) case k: return step##n(flag) + 1;
#define LEVEL(m, n) \
  __attribute__((noinline)) static unsigned step##m(volatile unsigned *flag) { \
    switch (*flag) { ARM(n, 0) ARM(n, 1) ARM(n, 2) ARM(n, 3) ARM(n, 4) ARM(n, 5) ARM(n, 6) ARM(n, 7) } \
    return 0; \
  }
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5)

void test(unsigned *out, unsigned *in) { out[0] = step6(in); }

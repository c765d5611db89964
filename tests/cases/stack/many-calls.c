// A cycle with many calls selects a function first, and then a state in it.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test --recursion-depth 8
// AFTER: recursion lshr ... i32 16
// EXPECT: 177365 16549
#define EIGHT(m, k) m(k) m(k + 1) m(k + 2) m(k + 3) m(k + 4) m(k + 5) m(k + 6) m(k + 7)
#define ALL(m) EIGHT(m, 0) EIGHT(m, 8) EIGHT(m, 16) EIGHT(m, 24) EIGHT(m, 32) EIGHT(m, 40) EIGHT(m, 48) EIGHT(m, 56) EIGHT(m, 64)
#define TO_PONG(k) case k: return pong(n - 1, ((k) * 7 + 3) % 72) * 3 + (k);
#define TO_PING(k) case k: return ping(n - 1, ((k) * 5 + 1) % 72) * 5 + (k);

static unsigned pong(unsigned n, unsigned key);

static unsigned ping(unsigned n, unsigned key) {
  if (n) switch (key) { ALL(TO_PONG) }
  return key;
}

static unsigned pong(unsigned n, unsigned key) {
  if (n) switch (key) { ALL(TO_PING) }
  return key + 1;
}

void test(unsigned *out, const unsigned *in) {
  out[0] = ping(in[6], in[10]);
  out[1] = pong(in[3], in[63]);
}

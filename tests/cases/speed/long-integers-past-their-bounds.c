// These pass 2³², though each starts in a word, and is compared with one.
// TARGETS: vulkan
// BUILD: clang-22 -target x86_64-linux-gnu -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// FLAGS: --entry test
// EXPECT: 1 2 1 1 4294967295
typedef unsigned long long Long;

void test(unsigned *out, const unsigned *in) {
  Long limit = 0u - in[0], step = in[2] << 30, at = 0;
  while (at < limit) at += step;
  out[0] = at >> 32;
  unsigned rounds = 0;
  for (at = limit - 1; at <= limit; at++) rounds += in[at & 0];
  out[1] = rounds, out[2] = at >> 32;
  Long below = (Long)in[0] - in[1];
  out[3] = below > limit, out[4] = below / in[0] >> 32;
}

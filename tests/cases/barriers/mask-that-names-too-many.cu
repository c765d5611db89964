// This is undefined, since the upper lanes never come to the shuffle. It must still not hang.
// RUN: test global=64 local=64
// EXPECT: 3 2 5 4 7 6 9 8 11 10 13 12 15 14 17 16 1*16 35 34 37 36 39 38 41 40 43 42 45 44 47 46 49 48 1*16
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  unsigned value = 0;
  if (t % 32 < 16) value = __shfl_xor_sync(~0u, in[t], 1);
  out[t] = value + __any_sync(~0u, t % 32 == 3);
}

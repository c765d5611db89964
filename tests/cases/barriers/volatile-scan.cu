// Only the second warp scans, and it counts on lockstep.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 67 102 138 175 213
// EXPECT: 252 292 333 375 418 462 507 553 600 648 697 747 798 850 903 957 1012 1068 1125 1183 1242 1302 1363 1425 1488
// EXPECT: 1552
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  __shared__ volatile unsigned slots[64];
  slots[t] = in[t];
  if (t >= 32)
    for (unsigned step = 1; step < in[31]; step *= 2)
      if (t % 32 >= step) slots[t] += slots[t - step];
  out[t] = slots[t];
}

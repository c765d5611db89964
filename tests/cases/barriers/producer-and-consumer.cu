// The second warp fills a buffer three times, and the first empties it. Each only arrives at the other's barrier.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 7872 7749 7626 7503 7380 7257 7134 7011 6888 6765 6642 6519 6396 6273 6150 6027 5904 5781 5658 5535 5412
// EXPECT: 5289 5166 5043 4920 4797 4674 4551 4428 4305 4182 4059
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  __shared__ unsigned buffer[32];
  for (unsigned round = 1; round <= in[2]; round++) {
    if (t >= 32) {
      buffer[t - 32] = in[t] * round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[t] = out[t] * 10 + buffer[31 - t];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

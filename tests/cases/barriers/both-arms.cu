// The two arms have one barrier between them, and need no loop.
// TARGETS: opencl vulkan intel
// ASM-COUNT: 1 OpControlBarrier
// RUN: test global=64 local=64
// EXPECT: 8 3 14 7 20 11 26 15 32 19 38 23 44 27 50 31 56 35 62 39 68 43 74 47 80 51 86 55 92 59 98 63 104 67 110 71
// EXPECT: 116 75 122 79 128 83 134 87 140 91 146 95 152 99 158 103 164 107 170 111 176 115 182 119 188 123 194 127
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  __shared__ unsigned slots[64];
  if (t % 2) {
    slots[t] = in[t] * 3;
    __syncthreads();
    out[t] = slots[t ^ 1] + 1;
  } else {
    slots[t] = in[t] * 2;
    __syncthreads();
    out[t] = slots[t ^ 1] + 2;
  }
}

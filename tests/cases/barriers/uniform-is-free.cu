// Barriers that all threads reach together stay as they are, in a loop, in a branch and in a helper.
// BUILD: clang-22 -O1
// ASM-COUNT: 2 OpControlBarrier
// ASM-COUNT: 1 OpFunctionCall
// ASM-NOT: block.polls
// RUN: test global=64 local=64
// EXPECT: 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41
// EXPECT: 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 1 2 3
__shared__ unsigned slots[64];

__noinline__ __device__ unsigned next(unsigned t, unsigned value) {
  slots[t] = value;
  __syncthreads();
  value = slots[(t + 1) % 64];
  __syncthreads();
  return value;
}

extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  unsigned value = in[t];
#pragma nounroll
  for (unsigned round = 0; round < in[2]; round++)
    if (blockIdx.x == 0) value = next(t, value);
  out[t] = value;
}

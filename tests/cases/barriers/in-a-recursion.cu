// Each thread goes to a depth of its own, and waits at a barrier on the way back.
// RUN: test global=64 local=64
// EXPECT: 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80
// EXPECT: 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96 0 48 80 96
__noinline__ __device__ unsigned descend(unsigned depth) {
  if (depth == 0) return 0;
  unsigned below = descend(depth - 1);
  return below + __syncthreads_count(1);
}

extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  out[t] = descend(t % 4);
}

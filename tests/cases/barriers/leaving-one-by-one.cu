// Thread t leaves after t % 5 rounds, and a barrier counts only those that are left.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114
// EXPECT: 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114 126 0 51 89 114
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  for (unsigned round = 0; round < t % 5; round++) out[t] += __syncthreads_count(1);
}

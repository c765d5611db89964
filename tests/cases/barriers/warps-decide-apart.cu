// A vote is the same for a warp and not for a block, so the barrier that it guards is reached by only some warps.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 32 32 64 1
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  unsigned all = __syncthreads_count(1);
  if (__any_sync(~0u, t == 40)) return;
  unsigned left = __syncthreads_count(1);
  if (t < 2) out[t] = left;
  if (t == 2) out[2] = all;
  if (t == 3) out[3] = __activemask() != 0;
}

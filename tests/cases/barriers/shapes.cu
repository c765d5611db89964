// A warp is 32 threads in the order of threadIdx, whatever the rows are, and the last may be short.
// TARGETS: opencl vulkan intel
// RUN: test global=32,2 local=32,2
// EXPECT: 528*32 1552*32
// RUN: test global=8,4,2 local=8,4,2
// EXPECT: 528*32 1552*32
// RUN: test global=5,2 local=5,2
// EXPECT: 55*10 0
// RUN: test global=48 local=48
// EXPECT: 528*32 648*16 0
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[t] = __reduce_add_sync(~0u, in[t]);
}

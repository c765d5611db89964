// Lanes that skip a round do not run ahead into the next, and all are together again after the loop.
// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 32 624*2 15276 32 624 439 22343 32*2 22343 22121 32 624*2 15276 32 624 439 22343 32*2 22343 22121 32 624*2
// EXPECT: 15276 32 624 439 22343 32*2 22306 22158 32 624*2 13944 32 624 402 22306 32*2 22306 22158 32 624*2 13944 32
// EXPECT: 624 402 22306 32*2 22306 22158 32 624*2 13944
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  unsigned seen = 0;
  for (unsigned round = 0; round < t % 4; round++)
    if ((t + round) % 3) seen = seen * 37 + __popc(__activemask());
  out[t] = seen * 37 + __popc(__activemask());
}

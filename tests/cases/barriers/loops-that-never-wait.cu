// Neither a queue of tickets nor a retried compare-and-exchange needs a barrier.
// BUILD: clang-22 -O2
// ASM-NOT: OpControlBarrier
// RUN: test global=64 local=64
// EXPECT: 128 64
extern "C" __global__ void test(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x;
  for (unsigned ticket; (ticket = atomicAdd(out, 1)) < 64;) {
    unsigned seen = 0, assumed;
    do {
      assumed = seen;
      if (assumed >= in[ticket]) break;
      seen = atomicCAS(out + 1, assumed, in[ticket]);
    } while (seen != assumed);
  }
}

// A failed assertion tells its text and its place. `exit` ends a thread, and is no panic.
// TARGETS: opencl vulkan intel
// FLAGS: --abi panics
// RUN: test global=32 local=32
// ARG: buffer 0*32
// EXPECT: 0 1 2 0*29
// ARG: value 32
// RUN: test global=32 local=32
// ARG: buffer 0*32
// ARG: value 20
// PANICS: `thread.x < limit` does not hold
#include <cassert>

extern "C" __global__ void test(unsigned *out, unsigned limit) {
  dim3 thread = threadIdx;
  assert(thread.x < limit);
  unsigned value = __shfl_sync(~0u, thread.x, thread.x);
  if (value > 2) asm("exit;");
  out[thread.x] = value;
}

// The carry flag passes from one statement to the next: in a loop, through helpers, and past a false guard.
// RUN: test global=2 local=2
// EXPECT: 1 1
#include "inputs/check.h"

__device__ void clear_carry() { asm volatile("{ .reg .b32 t; add.cc.u32 t, 0, 0; }"); }

__device__ unsigned add_with_carry(unsigned x, unsigned y) {
  asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
  return x;
}

KERNEL {
  START(threadIdx.x);
  // 2^96 - 1 plus the thread's number, so that only the second thread carries.
  unsigned words[4] = {~0u, ~0u, ~0u, 0}, wanted = threadIdx.x ? 0 : ~0u;
  clear_carry();
  for (unsigned i = 0; i < in[3]; i++) words[i] = add_with_carry(words[i], i == 0 ? threadIdx.x : 0);
  CHECK(words[0] == wanted && words[1] == wanted && words[2] == wanted && words[3] == threadIdx.x);

  unsigned long long low, high;
  asm volatile("sub.cc.u64 %0, 0, %1;" : "=l"(low) : "l"(OPAQUE(1ull)));
  asm volatile("{ .reg .pred p; .reg .b32 t; setp.eq.u32 p, %0, 0; @p sub.cc.u32 t, 0, 0; }" : : "r"(threadIdx.x));
  asm volatile("subc.u64 %0, 7, 0;" : "=l"(high));
  CHECK(low == ~0ull && high == 7 - threadIdx.x);
}

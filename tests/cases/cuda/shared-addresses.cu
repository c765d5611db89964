// Addresses of shared memory, as 32-bit integers that are stepped, swizzled, exchanged and passed to helpers.
// RUN: test
// ARG: buffer 0
// EXPECT: 1
// ARG: buffer 1..9
// ARG: local 32
#include "inputs/check.h"

extern __shared__ unsigned sized_at_launch[];

static __device__ __noinline__ unsigned load(unsigned address) {
  unsigned word;
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
  return word;
}

static __device__ __noinline__ unsigned address_of(const void *pointer) {
  return RESULT("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }", "l"(pointer));
}

KERNEL {
  START(0);
  __shared__ __align__(32) unsigned tens[8], hundreds[8];
  for (int i = 0; i < 8; i++) sized_at_launch[i] = in[i], tens[i] = 10 * in[i], hundreds[i] = 100 * in[i];

  unsigned first = __cvta_generic_to_shared(tens), second = __cvta_generic_to_shared(hundreds), sum = 0;
  for (unsigned at = first, end = address_of(tens + 8); at != end; at += 4) sum += load(at);
  CHECK(sum == 360 && load((second + 4) ^ OPAQUE(24)) == 800 && load(address_of(sized_at_launch + 2) + 4) == 4);

  // Two buffers take turns.
  sum = 0;
  for (unsigned i = 0, at = first; i < in[2]; i++, at ^= first ^ second) sum += load(at + 4 * i);
  CHECK(sum == 10 + 200 + 30 && RESULT("ld.shared.u32 %0, [%1+8];", "r"(first + OPAQUE(second - first))) == 300);
  CHECK(RESULT("ld.shared.u32 %0, [%1+20];", "r"(OPAQUE(second - 16))) == 200);

  *(unsigned *)__cvta_shared_to_generic(OPAQUE(second) + 12) = 7;
  CHECK(hundreds[3] == 7);
}

// Statements as programs write them: with carries, guards, blocks, tied operands and addresses.
// RUN: test
// EXPECT: 1
#include "inputs/check.h"

KERNEL {
  START(0);
  unsigned x = OPAQUE(0xdeadbeefu), low, high;
  asm("add.cc.u32 %0, %2, %2; addc.u32 %1, 5, 0;" : "=&r"(low), "=r"(high) : "r"(x));
  CHECK(low == 0xbd5b7dde && high == 6);
  asm("sub.cc.u32 %0, 1, %2; subc.cc.u32 %1, 0, 0; subc.u32 %1, 9, 0;" : "=&r"(low), "=&r"(high) : "r"(x));
  CHECK(low == 0x21524112 && high == 8);
  asm("mad.lo.cc.u32 %0, %2, 16, %2; madc.hi.u32 %1, %2, 16, 0;" : "=&r"(low), "=r"(high) : "r"(x));
  CHECK(low == 0xc989addf && high == 14);

  CHECK(RESULT("bfe.u32 %0, %1, 4, 8;", "r"(x)) == 0xee && RESULT("bfe.s32 %0, %1, 24, 20;", "r"(x)) == 0xffffffde);
  CHECK(RESULT("bfi.b32 %0, %1, 0, 28, 8;", "r"(x)) == 0xf0000000 && RESULT("bfind.s32 %0, %1;", "r"(x)) == 29);
  CHECK(RESULT("lop3.b32 %0, %1, 0xff00, 0xf0f0, %2;", "r"(x), "n"((0xf0 & 0xcc) ^ 0xaa)) == 0x4ef0);
  CHECK(RESULT("prmt.b32 %0, %1, 0, 0x8413;", "r"(x)) == 0xff00bede && RESULT("prmt.b32.b4e %0, %1, 0, 3;", "r"(x)) == 0xefbeadde);
  CHECK(RESULT("shl.b32 %0, %1, %1;", "r"(x)) == 0 && RESULT("shr.s32 %0, %1, 99;", "r"(x)) == ~0u);
  CHECK(RESULT("cvt.sat.s8.s32 %0, %1;", "r"(x)) == -128u && RESULT("cvt.rzi.u32.f32 %0, %1;", "f"(OPAQUE(1e20f))) == ~0u);
  CHECK(RESULT("{ .reg .b32 r<2>; mov.b32 r1, %1; { .reg .b32 r1; mov.b32 r1, 7; } not.b32 %0, r1; }", "r"(x)) == ~x);

  // A false guard keeps the old value, and touches no memory.
  low = high = 3;
  asm volatile("{ .reg .pred p, q; setp.lt.s32 p|q, %2, 0; @p ld.global.u32 %0, [%3+8]; @q ld.u32 %1, [%3+400000]; @!q add.u32 %0, %0, %1; }"
               : "+r"(low), "+r"(high) : "r"(x), "l"(in));
  CHECK(low == 6 && high == 3);
  uint4 four = __ldcs((const uint4 *)in + 1);
  CHECK(four.x == 5 && four.w == 8 && __ldcg(in + 2) == 3 && __ldg(in + 3) == 4);

  __shared__ __align__(16) unsigned tile[8];
  CHECK(__isShared(tile) && !__isShared(in) && __isGlobal(in));
  unsigned address;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(address) : "l"(tile));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, 8; cp.async.wait_all;" : : "r"(address + 16 * in[0]), "l"(in + 4) : "memory");
  asm volatile("st.shared.v2.u32 [%0], {%1, 9};" : : "r"(address), "r"(x) : "memory");
  CHECK(tile[0] == x && tile[1] == 9 && tile[5] == 6 && tile[6] == 0);
}

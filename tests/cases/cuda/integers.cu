// CUDA's functions of integers, through libdevice and without it.
// BUILD: clang-22 -O0
// BUILD: clang-22 -O2
// BUILD: clang-22 -O2 -nocudalib -Xclang -target-feature -Xclang +ptx80
// RUN: test
// EXPECT: 1
#include "inputs/check.h"

extern "C" __device__ unsigned __nv_vhaddu4(unsigned, unsigned), __nv_vcmpgts2(unsigned, unsigned), __nv_vabsss4(unsigned);

KERNEL {
  START(0);
  unsigned a = OPAQUE(0x80f17f04u), b = OPAQUE(0x9010027fu);
  int minus = OPAQUE(-7);
  CHECK(__popc(a) == 14 && __clz(a >> 9) == 9 && __clz(a & 0) == 32 && __ffs(a) == 3 && __ffsll((long long)a << 32) == 35);
  CHECK(__brev(a) == 0x20fe8f01 && __brevll(a) == 0x20fe8f0100000000 && __byte_perm(a, b, 0x7402) == 0x907f04f1);
  CHECK(__mulhi(minus, 1 << 30) == -2 && __umulhi(a, 256) == 0x80 && __mul64hi(minus, 1ll << 62) == -2);
  CHECK(__mul24(0x1000000 + minus, 3) == -21 && __umul24(a, 2) == 0x1e2fe08 && __sad(minus, 5, 1) == 13 && __usad(a, a + 2, 1) == 3);
  CHECK(__hadd(minus, 2) == -3 && __rhadd(minus, 2) == -2 && __uhadd(a, b) == 0x8880c0c1 && __urhadd(a, b) == 0x8880c0c2);
  CHECK(__funnelshift_l(a, b, 40) == 0x10027f80 && __funnelshift_rc(a, b, 40) == b && __fns(a, 0, 3) == 9 && __fns(a, 31, -2) == 23);
  CHECK(__dp4a((int)a, (int)b, 1) == 14859 && __dp4a(a, b, 1u) == 23051 && __dp2a_lo((int)a, (int)b, 0) == 4064478);
  CHECK(__vadd4(a, b) == 0x10018183 && __vaddss4(a, b) == 0x80017f7f && __vaddus4(a, b) == 0xffff8183);
  CHECK(__vsubss2(a, b) == 0xf0e17c85 && __vsubus4(a, b) == 0x00e17d00 && __vavgs4(a, b) == 0x88014142);
  CHECK(__vmaxs4(a, b) == 0x90107f7f && __vminu2(a, b) == 0x80f1027f && __vsadu4(a, b) == 489 && __vcmpgtu4(a, b) == 0x00ffff00);
  CHECK(__nv_vhaddu4(a, b) == 0x88804041 && __nv_vcmpgts2(a, b) == 0xffff && __nv_vabsss4(a) == 0x7f0f7f04);
}

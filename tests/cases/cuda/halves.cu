// RUN: test
// EXPECT: 1
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "inputs/check.h"

__device__ unsigned bits(__half value) { return __half_as_ushort(value); }
__device__ unsigned bits(__nv_bfloat16 value) { return __bfloat16_as_ushort(value); }
__device__ bool is(__half2 pair, float low, float high) { return __low2float(pair) == low && __high2float(pair) == high; }
__device__ bool is(__nv_bfloat162 pair, float low, float high) { return __low2float(pair) == low && __high2float(pair) == high; }

KERNEL {
  START(0);
  float third = OPAQUE(1.0f / 3);
  __half nan = OPAQUE(NAN);
  CHECK(bits(__float2half(third)) == 0x3555 && bits(__float2half_ru(third)) == 0x3556 && bits(__float2half_rd(-third)) == 0xb556);
  CHECK(bits(__float2half_rz(OPAQUE(1e9f))) == 0x7bff && bits(__float2half_ru(OPAQUE(1e-20f))) == 1);
  CHECK(bits(__double2half(OPAQUE(1 + 0x1p-11 + 0x1p-40))) == 0x3c01 && bits(__int2half_ru(OPAQUE(2049))) == 0x6801);
  CHECK(bits(__float2bfloat16(third)) == 0x3eab && bits(__float2bfloat16_rz(third)) == 0x3eaa);
  CHECK(__half2int_rd(OPAQUE(-2.5f)) == -3 && __half2int_rn(OPAQUE(2.5f)) == 2 && __half2ushort_rz(OPAQUE(-7.0f)) == 0);

  __half2 a = __floats2half2_rn(OPAQUE(1.5f), -2), b = __floats2half2_rn(4, OPAQUE(0.25f));
  CHECK(is(a + b, 5.5, -1.75) && is(a - b, -2.5, -2.25) && is(a * b, 6, -0.5) && is(a / b, 0.375, -8));
  CHECK(is(__hfma2(a, b, a), 7.5, -2.5) && is(__hfma2_relu(a, b, a), 7.5, 0) && is(__hadd2_sat(a, b), 1, 0));
  CHECK(is(__hneg2(a), -1.5, 2) && is(__habs2(a), 1.5, 2) && is(__hmax2(a, b), 4, 0.25) && is(__lowhigh2highlow(a), -2, 1.5));
  CHECK(is(__hgt2(a, __hneg2(b)), 1, 0) && __hlt2_mask(a, __hneg2(b)) == 0xffff0000 && __hblt2(a, b));
  CHECK(is(h2floor(a), 1, -2) && is(h2sqrt(b), 2, 0.5) && is(h2log2(b), 2, -2) && is(h2exp2(b), 16, 1.189453125));
  CHECK(__hisnan(nan) && __hmin(nan, a.x) == a.x && __hisnan(__hmin_nan(nan, a.x)) && __hneu(nan, a.x) && !__hne(nan, a.x));
  CHECK(bits(hexp(a.x)) == 0x447b && bits(hrcp(a.x)) == 0x3955);
  // The exact result is just under a tie, and rounding it to a float first would make it one.
  CHECK(bits(__hfma(a.x, 1 + 0x1p-10f, -0x1p-24f)) == 0x3e01);

  __nv_bfloat162 c = __floats2bfloat162_rn(OPAQUE(1.5f), -2), d = __floats2bfloat162_rn(4, OPAQUE(0.25f));
  CHECK(is(c + d, 5.5, -1.75) && is(c - d, -2.5, -2.25) && is(c * d, 6, -0.5) && is(__hmin2(c, d), 1.5, -2));
  CHECK(is(__hneg2(c), -1.5, 2) && is(__hge2(c, __hneg2(d)), 1, 0) && is(h2sqrt(d), 2, 0.5) && c.y < d.y);
  CHECK(bits(__hfma(c.x, __nv_bfloat16(1 + 0x1p-7f), __nv_bfloat16(-0x1p-60f))) == 0x3fc1);
}

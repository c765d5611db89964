// Conversions to and from floats of 8 bits or fewer, against the software that NVIDIA's headers have for older GPUs.
// BUILD: clang-22 -O2
// RUN: test global=64 local=64
// EXPECT: 1*64
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#include "inputs/check.h"

#define NARROW(format, x, y) SHORT_RESULT("cvt.rn.satfinite." format ".f32 %0, %1, %2;", "f"(y), "f"(x))
#define WIDEN(format, pair) RESULT("cvt.rn.f16x2." format " %0, %1;", "h"(pair))

__device__ bool same(unsigned short half, __half_raw wanted) {
  return half == wanted.x || (half & 0x7fff) > 0x7c00 && (wanted.x & 0x7fff) > 0x7c00;
}

KERNEL {
  START(threadIdx.x);
  // Every bfloat, which has each tie, infinities and NaNs, beside the negative of the float after it.
  for (unsigned high = threadIdx.x; high < 1 << 16; high += 64) {
    float x = __uint_as_float(high << 16), y = __uint_as_float((high << 16) + 0x80000001);
    CHECK(NARROW("e4m3x2", x, y) == __nv_cvt_float2_to_fp8x2({x, y}, __NV_SATFINITE, __NV_E4M3));
    CHECK(NARROW("e5m2x2", x, y) == __nv_cvt_float2_to_fp8x2({x, y}, __NV_SATFINITE, __NV_E5M2));
    CHECK(NARROW("e2m3x2", x, y) == __nv_cvt_float2_to_fp6x2({x, y}, __NV_E2M3, cudaRoundNearest));
    CHECK(NARROW("e3m2x2", x, y) == __nv_cvt_float2_to_fp6x2({x, y}, __NV_E3M2, cudaRoundNearest));
    CHECK(RESULT("{ .reg .b8 t; cvt.rn.satfinite.e2m1x2.f32 t, %1, %2; cvt.u32.u8 %0, t; }", "f"(y), "f"(x)) ==
          __nv_cvt_float2_to_fp4x2({x, y}, __NV_E2M1, cudaRoundNearest));
    CHECK(SHORT_RESULT("cvt.rz.ue8m0x2.f32 %0, %1, %2;", "f"(y), "f"(x)) == __nv_cvt_float2_to_e8m0x2({x, y}, __NV_NOSAT, cudaRoundZero));
    CHECK(SHORT_RESULT("cvt.rp.satfinite.ue8m0x2.f32 %0, %1, %2;", "f"(y), "f"(x)) ==
          __nv_cvt_float2_to_e8m0x2({x, y}, __NV_SATFINITE, cudaRoundPosInf));
  }
  for (unsigned short code = threadIdx.x; code < 256; code += 64) {
    unsigned short pair = code << 8 | 0x38;
    CHECK(same(WIDEN("e4m3x2", pair) >> 16, __nv_cvt_fp8_to_halfraw(code, __NV_E4M3)) && (WIDEN("e4m3x2", pair) & 0xffff) == 0x3c00);
    CHECK(same(WIDEN("e5m2x2", pair) >> 16, __nv_cvt_fp8_to_halfraw(code, __NV_E5M2)));
    CHECK(code > 63 || same(WIDEN("e2m3x2", code), __nv_cvt_fp6_to_halfraw(code, __NV_E2M3)));
    CHECK(code > 63 || same(WIDEN("e3m2x2", code), __nv_cvt_fp6_to_halfraw(code, __NV_E3M2)));
    CHECK(same(RESULT("{ .reg .b8 t; cvt.u8.u16 t, %1; cvt.rn.f16x2.e2m1x2 %0, t; }", "h"(code)), __nv_cvt_fp4_to_halfraw(code & 15, __NV_E2M1)));
    CHECK(RESULT("cvt.rn.bf16x2.ue8m0x2 %0, %1;", "h"(pair)) >> 16 == __nv_cvt_e8m0_to_bf16raw(code).x);
  }
  // The halves are -2 and 1.5.
  CHECK(SHORT_RESULT("cvt.rn.satfinite.e4m3x2.f16x2 %0, %1;", "r"(OPAQUE(0xc0003e00u))) == 0xc03c);
  CHECK(SHORT_RESULT("cvt.rn.satfinite.relu.e5m2x2.f16x2 %0, %1;", "r"(OPAQUE(0xc0003e00u))) == 0x003e);
}

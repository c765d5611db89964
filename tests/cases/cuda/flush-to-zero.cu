// `.ftz` takes a subnormal operand or result as a zero of its sign. All floats are written as their bits.
// RUN: test
// EXPECT: 1
#include "inputs/check.h"

#define HOLDS(comparison, ...) RESULT("{ .reg .pred p; " comparison "; selp.u32 %0, 1, 0, p; }", __VA_ARGS__)

KERNEL {
  START(0);
  unsigned tiny = OPAQUE(0x00400000u), minus_tiny = OPAQUE(0x80400000u), least = OPAQUE(0x00800000u);
  CHECK(RESULT("add.ftz.f32 %0, %1, %2;", "r"(tiny), "r"(least)) == least);
  CHECK(RESULT("sub.rz.ftz.f32 %0, %1, 0f00c00000;", "r"(least)) == 0x80000000);
  CHECK(RESULT("sub.rz.f32 %0, %1, 0f00c00000;", "r"(least)) == minus_tiny);
  CHECK(RESULT("mul.ftz.f32 %0, %1, 0f7e800000;", "r"(minus_tiny)) == 0x80000000);
  CHECK(RESULT("fma.rn.ftz.f32 %0, %1, 0.5, 0.0;", "r"(least)) == 0 && RESULT("div.rn.ftz.f32 %0, %1, -4.0;", "r"(least)) == 0x80000000);
  CHECK(RESULT("sqrt.rp.ftz.f32 %0, %1;", "r"(tiny)) == 0 && RESULT("rcp.rz.ftz.f32 %0, %1;", "r"(minus_tiny)) == 0xff800000);
  CHECK(RESULT("ex2.approx.ftz.f32 %0, %1;", "f"(OPAQUE(-130.0f))) == 0);
  CHECK(RESULT("abs.ftz.f32 %0, %1;", "r"(minus_tiny)) == 0 && RESULT("neg.ftz.f32 %0, %1;", "r"(tiny)) == 0x80000000);
  CHECK(RESULT("max.ftz.f32 %0, %1, -1.0;", "r"(tiny)) == 0);
  CHECK(HOLDS("setp.eq.ftz.f32 p, %1, %2", "r"(tiny), "r"(minus_tiny)) && RESULT("slct.ftz.u32.f32 %0, 5, 6, %1;", "r"(minus_tiny)) == 5);

  CHECK(RESULT("cvt.rmi.ftz.s32.f32 %0, %1;", "r"(minus_tiny)) == 0 && RESULT("cvt.ftz.f32.f32 %0, %1;", "r"(tiny)) == 0);
  CHECK(RESULT("cvt.rn.ftz.f32.f64 %0, %1;", "d"(OPAQUE(-0x1p-130))) == 0x80000000);
  CHECK(SHORT_RESULT("cvt.rp.ftz.f16.f32 %0, %1;", "r"(tiny)) == 0);
  // A conversion leaves subnormal halves alone, and arithmetic on halves does not.
  CHECK(SHORT_RESULT("cvt.rz.ftz.f16.f32 %0, %1;", "f"(OPAQUE(0x1p-24f))) == 1);
  CHECK(RESULT("add.ftz.f16x2 %0, %1, %2;", "r"(OPAQUE(0x02000400u)), "r"(OPAQUE(0x04008600u))) == 0x04008000);

  CHECK(__float_as_uint(__nvvm_mul_rn_ftz_f(__uint_as_float(least), -0.5f)) == 0x80000000);
  CHECK(__nvvm_f2i_rp_ftz(__uint_as_float(tiny)) == 0 && __float_as_uint(__nvvm_ceil_ftz_f(__uint_as_float(tiny))) == 0);
}

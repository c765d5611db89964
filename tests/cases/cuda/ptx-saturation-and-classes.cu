// RUN: test
// EXPECT: 1
#include "inputs/check.h"

// One bit for each class that holds, the first lowest.
#define CLASS(name, type, bit) "testp." name "." type " p, %1; @p or.b32 c, c, " bit ";"
#define CLASSES(type, ...) RESULT("{ .reg .pred p; .reg .b32 c; mov.b32 c, 0;" \
  CLASS("finite", type, "1") CLASS("infinite", type, "2") CLASS("number", type, "4") CLASS("notanumber", type, "8") \
  CLASS("normal", type, "16") CLASS("subnormal", type, "32") "mov.b32 %0, c; }", __VA_ARGS__)

KERNEL {
  START(0);
  int big = OPAQUE(70000), three = OPAQUE(3);
  CHECK(RESULT("cvt.pack.sat.u16.s32 %0, %1, %2;", "r"(big), "r"(-three)) == 0xffff0000);
  CHECK(RESULT("cvt.pack.sat.s16.s32 %0, %1, %2;", "r"(-big), "r"(-three)) == 0x8000fffd);
  CHECK(RESULT("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0xabcd1234;", "r"(three), "r"(big)) == 0x123403ff);
  CHECK(RESULT("cvt.pack.sat.s4.s32.b32 %0, %1, %2, 0xabcd1234;", "r"(big), "r"(-three)) == 0xcd12347d);
  CHECK(RESULT("cvt.pack.sat.s2.s32.b32 %0, %1, %2, 1;", "r"(-three), "r"(three)) == 0x19);

  CHECK(RESULT("cvt.rn.satfinite.f16x2.f32 %0, %1, -2.0;", "f"(OPAQUE(1e9f))) == 0x7bffc000);
  CHECK(SHORT_RESULT("cvt.rn.satfinite.bf16.f32 %0, %1;", "f"(OPAQUE(-INFINITY))) == 0xff7f);
  unsigned tie = OPAQUE(0x3f801000u), largest = OPAQUE(0x7f7fffffu);
  CHECK(RESULT("cvt.rna.tf32.f32 %0, %1;", "r"(tie)) == 0x3f802000 && RESULT("cvt.rn.tf32.f32 %0, %1;", "r"(tie)) == 0x3f800000);
  CHECK(RESULT("cvt.rna.tf32.f32 %0, %1;", "r"(largest)) == 0x7f800000);
  CHECK(RESULT("cvt.rna.satfinite.tf32.f32 %0, %1;", "r"(largest)) == 0x7f7fe000);
  CHECK(RESULT("min.xorsign.abs.f32 %0, %1, 2.0;", "f"(OPAQUE(-3.0f))) == 0xc0000000);

  CHECK(CLASSES("f32", "r"(tie)) == 21 && CLASSES("f32", "r"(OPAQUE(0x80000000u))) == 21 && CLASSES("f32", "r"(three)) == 37);
  CHECK(CLASSES("f32", "r"(largest + 1)) == 6 && CLASSES("f32", "r"(largest + 2)) == 8);
  CHECK(CLASSES("f64", "l"(OPAQUE(1ull << 51))) == 37 && CLASSES("f64", "l"(OPAQUE(0xfffull << 52))) == 6);
}

// HIP's halves are LLVM's own, which PoCL lacks.
// TARGETS: vulkan
// BUILD: clang-22 --offload-arch=gfx1100 -O2
// EXPECT: 1
#include "inputs/check.h"

typedef _Float16 Pair __attribute__((ext_vector_type(2)));
extern "C" __attribute__((device)) _Float16 __ocml_cvtrtp_f16_f32(float), __ocml_floor_f16(_Float16);
extern "C" __attribute__((device)) Pair __ocml_sqrt_2f16(Pair);

KERNEL {
  START(0);
  CHECK(__ocml_cvtrtp_f16_f32(OPAQUE(2049.0f)) == 2050 && __ocml_floor_f16(OPAQUE(2.5f)) == 2);
  CHECK(__ocml_sqrt_2f16(Pair{4, (_Float16)OPAQUE(9.0f)}).y == 3);
}

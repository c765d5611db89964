// Each kind of shuffle, at each width, in a block whose rows are not warps.
// TARGETS: opencl vulkan intel
// RUN: test global=4,8,2 local=4,8,2
// EXPECT: 1*64
#include "inputs/check.h"

KERNEL {
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane = t % 32;
  START(t);
  for (int width = OPAQUE(2); width <= 32; width *= 2) {
    int inside = lane % width, first = t - inside;
    CHECK(__shfl_sync(~0u, t, 37, width) == first + 37 % width);
    CHECK(__shfl_up_sync(~0u, t, 3, width) == (inside < 3 ? t : t - 3));
    CHECK(__shfl_down_sync(~0u, t, 3, width) == (inside + 3 < width ? t + 3 : t));
    // A lane may read from an earlier segment, and not from a later one.
    CHECK(__shfl_xor_sync(~0u, t, 4, width) == (width > 4 || lane & 4 ? t ^ 4 : t));
  }
  CHECK(__shfl_xor_sync(~0u, t + 0.5f, 17) == (t ^ 17) + 0.5f);
  CHECK(__shfl_xor_sync(~0u, t, 3, 8) == (t ^ 3));
  CHECK(__shfl_sync(~0u, t * 0x100000001ll, 31 - lane) == (t ^ 31) * 0x100000001ll);
  CHECK(__shfl_down_sync(~0u, t * 0.25, 1) == (lane < 31 ? t + 1 : t) * 0.25);
}

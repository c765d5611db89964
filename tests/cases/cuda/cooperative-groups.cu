// TARGETS: opencl vulkan intel
// RUN: test global=64 local=64
// EXPECT: 1*64
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include "inputs/check.h"
namespace cg = cooperative_groups;

KERNEL {
  auto block = cg::this_thread_block();
  int t = block.thread_rank();
  START(t);
  auto tile = cg::tiled_partition<16>(block);
  CHECK(cg::reduce(tile, t, cg::plus<int>()) == t / 16 * 256 + 120);
  CHECK(cg::reduce(tile, 0.5f * t, cg::greater<float>()) == 0.5f * (t | 15));
  CHECK(cg::inclusive_scan(tile, 2) == 2 * (t % 16 + 1));
  CHECK(tile.ballot(t % 4 == 0) == 0x1111);
  block.sync();
  if (t % 4 == 1) {
    auto active = cg::coalesced_threads();
    CHECK(active.size() == 8 & active.thread_rank() == t % 32 / 4 & active.shfl(t, 2) == t / 32 * 32 + 9);
  }
}

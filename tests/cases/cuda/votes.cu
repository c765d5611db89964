// Votes, matches and reductions, with whole warps, with tiles of eight, and in a last warp that is cut short.
// TARGETS: opencl vulkan intel
// RUN: test global=56 local=56
// EXPECT: 1*56
#include "inputs/check.h"

KERNEL {
  unsigned t = threadIdx.x, lane = t % 32, all = t < 32 ? ~0u : 0xffffff, tile = 0xffu << (lane & 24), below;
  START(t);
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  CHECK(below == (1u << lane) - 1 && __nvvm_read_ptx_sreg_lanemask_ge() == ~below);
  CHECK(__activemask() == all);
  CHECK(__ballot_sync(all, t & 1) == (all & 0xaaaaaaaa));
  CHECK(__ballot_sync(tile, t & 2) == (tile & 0xcccccccc));
  CHECK(__any_sync(tile, t == 9) == (t / 8 == 1));
  CHECK(__all_sync(all, t != 40) == (t < 32));
  CHECK(__uni_sync(tile, t < 20) == (t / 8 != 2));
  CHECK(__match_any_sync(all, t % 4) == (all & 0x11111111u << t % 4));
  CHECK(__match_any_sync(all, (unsigned long long)(t & 1) << 32 | t & 2) == (all & 0x11111111u << t % 4));
  int are_alike;
  CHECK(__match_all_sync(tile, t / 12, &are_alike) == (t / 8 % 3 == 1 ? 0 : tile) & are_alike == (t / 8 % 3 != 1));
  CHECK(__reduce_add_sync(all, t) == (t < 32 ? 496 : 1044));
  CHECK(__reduce_min_sync(tile, -(int)t) == -(int)(t | 7) & __reduce_max_sync(tile, t) == (t | 7));
  CHECK(__reduce_or_sync(tile, 1u << lane) == tile & __reduce_xor_sync(tile, t * (t % 8 == 3)) == (t & ~7) + 3);
  CHECK(__syncthreads_count(t % 5 == 0) == 12);
  CHECK(__syncthreads_and(t < 56) & !__syncthreads_and(t != 3) & __syncthreads_or(t == 55) & !__syncthreads_or(0));
}

// Warps and lanes that go their own ways: through loops of different lengths, into helpers, and out of the kernel.
// TARGETS: opencl vulkan intel
// RUN: test global=96 local=96
// ARG: buffer 0*96
// EXPECT: 1*96
// ARG: buffer 1
// RUN: plain global=4 local=4
// ARG: buffer 0..4
// EXPECT: 3 2 1 0
#include "inputs/check.h"

struct Pair { int value, step; };

__device__ __noinline__ int sum(Pair pair) {
  for (; pair.step > 0; pair.step /= 2) pair.value += __shfl_xor_sync(~0u, pair.value, pair.step);
  return pair.value;
}

// A kernel with no warps shares this helper.
__device__ __noinline__ int mirrored(int value) {
  __shared__ int tile[96];
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void plain(int *data) { data[threadIdx.x] = mirrored(data[threadIdx.x]); }

KERNEL {
  int t = threadIdx.x, lane = t % 32, warp = t / 32, total = 0, last = 0;
  START(t);
  for (int round = 0; round <= warp; round++) total += last = sum({round + 1, OPAQUE(16 >> warp)});
  CHECK(total == (warp == 2 ? 48 : 32 + 16 * warp) && last == (warp + 1) * (32 >> warp));

  // Lanes drop out of the loop one by one, and skip some of its rounds.
  int seen = 0;
  for (int round = 0; round < lane; round++) {
    if ((round + lane) % 2 == OPAQUE(1)) continue;
    unsigned members = (round % 2 ? 0xaaaaaaaa : 0x55555555) & ~1u << round;
    seen += __shfl_sync(members, round, 31 - __clz(members)) == round && __ballot_sync(members, 1) == members;
  }
  CHECK(seen == lane / 2);
  CHECK(mirrored(t) == 95 - t);

  // A loop with two entries.
  int steps = 0;
  if (warp == OPAQUE(1)) goto middle;
  while (steps < 40) {
    steps += __popc(__ballot_sync(~0u, lane < 7));
  middle:
    steps += __shfl_sync(~0u, lane, 10);
  }
  CHECK(steps == (warp == 1 ? 44 : 51));

  __shared__ int slots[96];
  if (warp == 0 || lane >= 16) return;
  slots[t] = t;
  __syncwarp(0xffff);
  CHECK(slots[t ^ 15] == (t ^ 15));
  // Threads that have left do not count at a barrier.
  CHECK(__syncthreads_count(1) == 32);
}

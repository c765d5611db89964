// TARGETS: opencl vulkan intel
// BUILD: clang-22 -O2
// RUN: test global=64 local=64
// EXPECT: 1*64
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include "inputs/check.h"

KERNEL {
  using Scan = cub::BlockScan<long long, 64>;
  using Reduce = cub::BlockReduce<float, 64>;
  using Sort = cub::BlockRadixSort<unsigned, 64, 2>;
  __shared__ Scan::TempStorage scan;
  __shared__ Reduce::TempStorage reduce;
  __shared__ Sort::TempStorage sort;
  unsigned t = threadIdx.x;
  START(t);
  long long before;
  Scan(scan).ExclusiveSum((long long)t << 31, before);
  CHECK(before == (long long)(t * (t - 1) / 2) << 31);
  float total = Reduce(reduce).Sum(in[t]);
  CHECK(t != 0 || total == 2080);
  unsigned keys[2] = {t * 74 % 128, (t * 74 + 37) % 128};
  Sort(sort).Sort(keys, 0, 8);
  CHECK(keys[0] == 2 * t && keys[1] == 2 * t + 1);
}

// A loop that polls is reached along 8^6 paths, which are too many to inline. So it does not yield.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test
// WARNING: too large for its loops that poll memory
// ASM-NOT: OpControlBarrier
static unsigned step0(volatile unsigned *flag) {
  unsigned rounds = 0;
  while (*flag && rounds < 10) rounds++;
  return rounds;
}

#include "inputs/many-paths.h"

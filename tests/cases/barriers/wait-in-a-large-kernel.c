// A loop that only a poll ends could hang with no yield, so a kernel that is too large for one is refused.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test
// REFUSED: with every function that leads to a barrier inlined
__attribute__((noinline)) static unsigned rest(unsigned rounds) { return rounds + 1; }

static unsigned step0(volatile unsigned *flag) {
  unsigned rounds = 0;
  while (*flag) rounds = rest(rounds);
  return rounds;
}

#include "inputs/many-paths.h"

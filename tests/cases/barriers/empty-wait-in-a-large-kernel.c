// A loop that only waits could hang with no yield, so a kernel that is too large for one is refused.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// FLAGS: --entry test
// REFUSED: with every function that leads to a barrier inlined
static unsigned step0(volatile unsigned *flag) {
  while (*flag) {}
  return 0;
}

#include "inputs/many-paths.h"

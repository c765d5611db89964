// A block that the program does not test is a panic, and one that it tests is null.
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry tested --entry untested --entry aborting --heap-size 1024
// RUN: tested
// ARG: buffer 0
// EXPECT: 1
// ARG: value 2000
// RUN: untested
// ARG: buffer 0
// ARG: value 2000
// PANICS: the heap is full, and --heap-size
// RUN: aborting
// ARG: buffer 0
// ARG: value 2000
// PANICS: the heap was full in this launch, and --heap-size
#include <stdlib.h>
static char *volatile kept;

void tested(unsigned *out, unsigned size) {
  kept = malloc(size);
  *out = kept == NULL;
}

void untested(unsigned *out, unsigned size) {
  volatile char *block = malloc(size);
  *block = 3;
  *out = *block;
}

void aborting(unsigned *out, unsigned size) {
  kept = malloc(size);
  if (kept == NULL) abort();
}

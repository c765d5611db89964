// Counts the letters of a text. Each workgroup counts in shared memory, and then adds its share to the totals.
//   clang-22 -O2 -c -emit-llvm histogram.c -o histogram.bc
//   spv-compile histogram.bc --entry histogram --target vulkan -o histogram.spv
#include <stddef.h>

enum { LETTERS = 26 };

size_t spv_global_id(unsigned axis), spv_global_size(unsigned axis);
size_t spv_local_id(unsigned axis), spv_local_size(unsigned axis);
void spv_barrier(void);
extern unsigned spv_shared_counts[LETTERS];

void histogram(unsigned *totals, const char *text, unsigned length) {
  size_t first = spv_local_id(0), stride = spv_local_size(0);
  for (size_t i = first; i < LETTERS; i += stride) spv_shared_counts[i] = 0;
  spv_barrier();
  for (size_t i = spv_global_id(0); i < length; i += spv_global_size(0)) {
    unsigned letter = (text[i] | 0x20) - 'a';
    if (letter < LETTERS) __atomic_fetch_add(&spv_shared_counts[letter], 1, __ATOMIC_RELAXED);
  }
  spv_barrier();
  for (size_t i = first; i < LETTERS; i += stride)
    __atomic_fetch_add(&totals[i], spv_shared_counts[i], __ATOMIC_RELAXED);
}

// `qsort` and `bsearch`. The sort is a heapsort, which needs neither a stack nor a heap.

#include "../runtime.h"

static void swap(u8 *left, u8 *right, size_t size) {
    for (size_t i = 0; i < size; i++) {
        u8 byte = left[i];
        left[i] = right[i];
        right[i] = byte;
    }
}

// One loop first builds the heap and then empties it, so that `compare` is called from few places.
#define HEAPSORT(is_less)                                                                                              \
    u8 *items = base;                                                                                                  \
    for (size_t unsifted = count / 2; count > 1;) {                                                                    \
        if (unsifted > 0) {                                                                                            \
            unsifted--;                                                                                                \
        } else {                                                                                                       \
            count--;                                                                                                   \
            swap(items, items + count * size, size);                                                                   \
        }                                                                                                              \
        for (size_t parent = unsifted, child; (child = 2 * parent + 1) < count; parent = child) {                      \
            if (child + 1 < count && is_less(items + child * size, items + (child + 1) * size)) child++;               \
            if (!is_less(items + parent * size, items + child * size)) break;                                          \
            swap(items + parent * size, items + child * size, size);                                                   \
        }                                                                                                              \
    }

#define IS_LESS(left, right) (compare(left, right) < 0)
#define IS_LESS_IN_CONTEXT(left, right) (compare(left, right, context) < 0)

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) { HEAPSORT(IS_LESS) }

void qsort_r(void *base, size_t count, size_t size, int (*compare)(const void *, const void *, void *), void *context) {
    HEAPSORT(IS_LESS_IN_CONTEXT)
}

void *bsearch(const void *key, const void *base, size_t count, size_t size,
              int (*compare)(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        u8 *item = (u8 *)base + middle * size;
        int order = compare(key, item);
        if (order == 0) return item;
        if (order < 0) high = middle;
        if (order > 0) low = middle + 1;
    }
    return NULL;
}

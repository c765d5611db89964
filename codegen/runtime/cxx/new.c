// Every form of `operator new` and `operator delete`. A device cannot throw, so to run out of memory is a panic.

#include "../runtime.h"

#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

const char nothrow __asm__("_ZSt7nothrow") = 0;

static void *or_panic(void *block) {
    if (block == NULL) __spv_panic("the heap is full, and --heap-size makes it larger");
    return block;
}

#define OPERATORS(kind, new, delete)                                                                                   \
    DEFINE(new MANGLED_SIZE, void *, new_##kind, size_t size) { return or_panic(malloc(size)); }                       \
    DEFINE(new MANGLED_SIZE NOTHROW, void *, try_##kind, size_t size, void *tag) { return malloc(size); }              \
    DEFINE(new MANGLED_SIZE ALIGNED, void *, new_aligned_##kind, size_t size, size_t align) {                          \
        return or_panic(aligned_alloc(align, size));                                                                   \
    }                                                                                                                  \
    DEFINE(new MANGLED_SIZE ALIGNED NOTHROW, void *, try_aligned_##kind, size_t size, size_t align, void *tag) {       \
        return aligned_alloc(align, size);                                                                             \
    }                                                                                                                  \
    DELETE(delete, plain_##kind)                                                                                       \
    DELETE(delete NOTHROW, tried_##kind, void *tag)                                                                    \
    DELETE(delete MANGLED_SIZE, sized_##kind, size_t size)                                                             \
    DELETE(delete ALIGNED, aligned_##kind, size_t align)                                                               \
    DELETE(delete ALIGNED NOTHROW, tried_aligned_##kind, size_t align, void *tag)                                      \
    DELETE(delete MANGLED_SIZE ALIGNED, sized_aligned_##kind, size_t size, size_t align)

#define DELETE(symbol, form, ...)                                                                                      \
    DEFINE(symbol, void, delete_##form, void *block __VA_OPT__(, ) __VA_ARGS__) { free(block); }

OPERATORS(object, "_Znw", "_ZdlPv")
OPERATORS(array, "_Zna", "_ZdaPv")

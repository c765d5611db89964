// Rust's global allocator, for a crate that names none.

#include "../runtime.h"

// What `malloc` promises.
enum { USUAL_ALIGN = 2 * sizeof(size_t) };

void *__rust_alloc(size_t size, size_t align) {
    return align <= USUAL_ALIGN ? malloc(size) : aligned_alloc(align, size);
}

void *__rust_alloc_zeroed(size_t size, size_t align) {
    void *block = __rust_alloc(size, align);
    if (block != NULL) __builtin_memset(__builtin_assume_aligned(block, 4), 0, size);
    return block;
}

void __rust_dealloc(void *block, size_t size, size_t align) { free(block); }

void *__rust_realloc(void *block, size_t old_size, size_t align, size_t size) {
    if (align <= USUAL_ALIGN) return realloc(block, size);
    void *moved = aligned_alloc(align, size);
    if (moved != NULL) {
        __builtin_memcpy(moved, block, size < old_size ? size : old_size);
        free(block);
    }
    return moved;
}

// rustc calls this only so that a link without an allocator fails.
void __rust_no_alloc_shim_is_unstable_v2(void) {}

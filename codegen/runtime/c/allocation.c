// The functions that allocate by way of `malloc`, which may be the program's own.

#include "../runtime.h"

void *calloc(size_t count, size_t size) {
    size_t bytes;
    void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
    if (block != NULL) __builtin_memset(__builtin_assume_aligned(block, 4), 0, bytes);
    return block;
}

void *reallocarray(void *block, size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(block, bytes);
}

void *memalign(size_t align, size_t size) { return aligned_alloc(align, size); }

int posix_memalign(void **result, size_t align, size_t size) {
    if (align < sizeof(void *) || (align & (align - 1)) != 0) return EINVAL;
    void *block = aligned_alloc(align, size);
    if (block == NULL) return ENOMEM;
    *result = block;
    return 0;
}

void free_sized(void *block, size_t size) { free(block); }

void free_aligned_sized(void *block, size_t align, size_t size) { free(block); }

char *strndup(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    char *copy = malloc(length + 1);
    if (copy != NULL) {
        __builtin_memcpy(copy, text, length);
        copy[length] = 0;
    }
    return copy;
}

char *strdup(const char *text) { return strndup(text, SIZE_MAX); }

// The heap: one arena that all invocations share, handed out in granules of 16 bytes.
//
// A bitmap says which granules are taken, and another which of them ends a block. So a block has no header, and free
// neighbours are one run without being merged.
//
// No invocation ever waits for another. It claims a run with an atomic `or` for each word of the bitmap. If another was
// first, it gives back what it got and searches on, so every step moves it forward through the arena.

#include "../runtime.h"

enum { GRANULE = 16, NONE = ~0u };

// `codegen/runtime/src/heap.rs` defines these, since only a flag knows their size. They start as zeros.
extern u32 __spv_heap[] __attribute__((aligned(GRANULE)));
extern u32 __spv_heap_taken[], __spv_heap_ends[];
u32 __spv_heap_granules(void);

// Where the next search starts. Each allocation moves it on, so that those made at once try different places. Each
// release moves it back, so that the arena fills from its start, and large runs stay free.
static u32 next_search __asm__("__spv_heap_next_search");

// The host reads this after a launch, since a program that is given null may not say so.
u32 __spv_heap_was_full;

static void *no_room(void) {
    __atomic_store_n(&__spv_heap_was_full, 1, __ATOMIC_RELAXED);
    return NULL;
}

// The first granule from `at` whose bit differs from those of `skipped`, or `end` if there is none before that.
static u32 find_bit(u32 *bitmap, u32 skipped, u32 at, u32 end) {
    for (; at < end; at = (at | 31) + 1) {
        u32 bits = (__atomic_load_n(&bitmap[at / 32], __ATOMIC_RELAXED) ^ skipped) >> at % 32;
        if (bits != 0) {
            at += __builtin_ctz(bits);
            break;
        }
    }
    return at < end ? at : end;
}

// The bits, in the word of `at`, of the granules from there to `end`.
static u32 mask(u32 at, u32 end) {
    u32 upward = ~0u << at % 32;
    return end > (at | 31) ? upward : upward & ~(~0u << end % 32);
}

static void give_back(u32 at, u32 end) {
    for (; at < end; at = (at | 31) + 1)
        __atomic_fetch_and(&__spv_heap_taken[at / 32], ~mask(at, end), __ATOMIC_RELEASE);
}

// Takes all of the granules, or none.
static bool claim(u32 first, u32 end) {
    for (u32 at = first; at < end; at = (at | 31) + 1) {
        u32 wanted = mask(at, end), before = __atomic_fetch_or(&__spv_heap_taken[at / 32], wanted, __ATOMIC_ACQUIRE);
        if (before & wanted) {
            __atomic_fetch_and(&__spv_heap_taken[at / 32], ~(wanted & ~before), __ATOMIC_RELEASE);
            give_back(first, at);
            return false;
        }
    }
    return true;
}

// Only a block's owner changes its bit, but its neighbours share the word.
static void toggle_end(u32 end) {
    __atomic_fetch_xor(&__spv_heap_ends[(end - 1) / 32], 1u << (end - 1) % 32, __ATOMIC_RELAXED);
}

static u32 end_of_block(u32 first) { return find_bit(__spv_heap_ends, 0, first, __spv_heap_granules()) + 1; }

static void *address_of(u32 granule) { return __spv_heap + granule * (GRANULE / sizeof(u32)); }

// The low half of an address is the same in every address space.
static u32 granule_of(void *block) { return ((u32)(uintptr_t)block - (u32)(uintptr_t)__spv_heap) / GRANULE; }

// `NONE` if the arena is too small even when it is empty.
static u32 granules_for(size_t size) {
    if (size > __spv_heap_granules() * GRANULE) return NONE;
    return size == 0 ? 1 : ((u32)size + GRANULE - 1) / GRANULE;
}

// Claims the first run from `at` that is long enough, and gives its start.
static u32 first_fit(u32 at, u32 count, u32 align) {
    u32 total = __spv_heap_granules();
    for (;;) {
        at = find_bit(__spv_heap_taken, ~0u, at, total);
        if (align > GRANULE) at += (-(u32)(uintptr_t)address_of(at) & (align - 1)) / GRANULE;
        if (at + count > total) return NONE;
        u32 obstacle = find_bit(__spv_heap_taken, 0, at, at + count);
        if (obstacle == at + count && claim(at, at + count)) return at;
        at = (obstacle < at + count ? obstacle : at) + 1;
    }
}

__attribute__((noinline)) void *__spv_allocate(size_t size, u32 align) {
    u32 count = granules_for(size);
    if (count == NONE) return no_room();
    u32 start = __atomic_fetch_add(&next_search, count, __ATOMIC_RELAXED), first;
    // The second search is of the whole arena.
    while ((first = first_fit(start, count, align)) == NONE) {
        __atomic_store_n(&next_search, 0, __ATOMIC_RELAXED);
        if (start == 0) return no_room();
        start = 0;
    }
    if (first != start) __atomic_fetch_max(&next_search, first + count, __ATOMIC_RELAXED);
    toggle_end(first + count);
    return address_of(first);
}

__attribute__((noinline)) void __spv_release(void *block) {
    u32 first = granule_of(block);
    if (block == NULL || first >= __spv_heap_granules()) return;
    u32 end = end_of_block(first);
    toggle_end(end);
    give_back(first, end);
    __atomic_fetch_min(&next_search, first, __ATOMIC_RELAXED);
}

size_t malloc_usable_size(void *block) {
    return block == NULL ? 0 : (end_of_block(granule_of(block)) - granule_of(block)) * GRANULE;
}

// A block stays where it is if it shrinks, or if what follows it is free.
void *realloc(void *block, size_t size) {
    if (block == NULL) return __spv_allocate(size, GRANULE);
    u32 first = granule_of(block), end = end_of_block(first), count = granules_for(size);
    if (count == NONE) return no_room();
    u32 new_end = first + count;
    if (new_end <= __spv_heap_granules() && claim(end, new_end)) {
        toggle_end(end);
        toggle_end(new_end);
        give_back(new_end, end);
        return block;
    }
    void *moved = __spv_allocate(size, GRANULE);
    if (moved != NULL) {
        __builtin_memcpy(__builtin_assume_aligned(moved, GRANULE), (u32 *)address_of(first), (end - first) * GRANULE);
        __spv_release(block);
    }
    return moved;
}

void *malloc(size_t size) { return __spv_allocate(size, GRANULE); }

void *aligned_alloc(size_t align, size_t size) {
    bool is_possible = (align & (align - 1)) == 0 && align <= 1u << 28;
    return is_possible ? __spv_allocate(size, align) : NULL;
}

void free(void *block) { __spv_release(block); }

// The growth of `std::unordered_map` and the hash of its strings, which libstdc++'s headers leave to its binary.

#include "../runtime.h"

typedef struct {
    float most_load;
    // The number of elements at which the table must grow.
    size_t capacity;
} Policy;

typedef struct {
    bool must_grow;
    size_t buckets;
} Growth;

#define METHOD(name) "_ZNKSt8__detail20_Prime_rehash_policy" name

static bool is_prime(u32 number) {
    for (u32 divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0) return false;
    return number >= 2;
}

DEFINE(METHOD("11_M_next_bktE" MANGLED_SIZE), size_t, buckets_for, Policy *policy, size_t least) {
    if (least == 0) return 1;
    // No heap could hold more, so the allocation that follows fails.
    u32 buckets = least < 1u << 30 ? least : 1u << 30;
    while (!is_prime(buckets)) buckets++;
    policy->capacity = buckets * policy->most_load;
    return buckets;
}

DEFINE(METHOD("14_M_need_rehashE" MANGLED_SIZE MANGLED_SIZE MANGLED_SIZE), Growth, growth, Policy *policy,
       size_t buckets, size_t elements, size_t added) {
    enum { FIRST_CAPACITY = 11 };
    elements += added;
    if (elements <= policy->capacity) return (Growth){false, 0};
    if (policy->capacity == 0 && elements < FIRST_CAPACITY) elements = FIRST_CAPACITY;
    size_t needed = (size_t)(elements / policy->most_load) + 1;
    if (needed > buckets) return (Growth){true, buckets_for(policy, needed > 2 * buckets ? needed : 2 * buckets)};
    policy->capacity = buckets * policy->most_load;
    return (Growth){false, 0};
}

// Austin Appleby's MurmurHash64A.
DEFINE("_ZSt11_Hash_bytesPKv" MANGLED_SIZE MANGLED_SIZE, size_t, hash_bytes, const u8 *bytes, size_t size,
       size_t seed) {
    const u64 FACTOR = 0xc6a4a7935bd1e995;
    u64 hash = seed ^ size * FACTOR, word = 0;
    for (size_t i = 0; i < size; i++) {
        word |= (u64)bytes[i] << i % 8 * 8;
        if (i % 8 == 7) {
            word *= FACTOR;
            hash = (hash ^ (word ^ word >> 47) * FACTOR) * FACTOR;
            word = 0;
        }
    }
    if (size % 8 != 0) hash = (hash ^ word) * FACTOR;
    hash = (hash ^ hash >> 47) * FACTOR;
    return hash ^ hash >> 47;
}

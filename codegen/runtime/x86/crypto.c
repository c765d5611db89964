// The extensions for SHA-256, AES, carry-less products and CRC-32C. Code that is built for the processor at hand, as
// Zig's is by default, uses them without asking.

#include "x86.h"

static inline u32 rotated(u32 x, int right) { return __builtin_rotateright32(x, right); }

// These are the functions of FIPS 180-4, section 4.1.2.
static inline u32 small_sigma0(u32 x) { return rotated(x, 7) ^ rotated(x, 18) ^ x >> 3; }
static inline u32 small_sigma1(u32 x) { return rotated(x, 17) ^ rotated(x, 19) ^ x >> 10; }
static inline u32 big_sigma0(u32 x) { return rotated(x, 2) ^ rotated(x, 13) ^ rotated(x, 22); }
static inline u32 big_sigma1(u32 x) { return rotated(x, 6) ^ rotated(x, 11) ^ rotated(x, 25); }

BY_LANE("sha256msg1", U32, a[i] + small_sigma0(i < 3 ? a[(i + 1) % 4] : b[0]), U32 a, U32 b)

INSTRUCTION("sha256msg2", U32, U32 a, U32 b) {
    u32 first = a[0] + small_sigma1(b[2]), second = a[1] + small_sigma1(b[3]);
    return (U32){first, second, a[2] + small_sigma1(first), a[3] + small_sigma1(second)};
}

// The state's names run from the highest lane down.
INSTRUCTION("sha256rnds2", U32, U32 cdgh, U32 abef, U32 words) {
    u32 a = abef[3], b = abef[2], c = cdgh[3], d = cdgh[2], e = abef[1], f = abef[0], g = cdgh[1], h = cdgh[0];
#pragma unroll
    for (int round = 0; round < 2; round++) {
        u32 sum = h + big_sigma1(e) + ((e & f) ^ (~e & g)) + words[round];
        u32 next = sum + big_sigma0(a) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + sum, d = c, c = b, b = a, a = next;
    }
    return (U32){f, e, b, a};
}

// AES computes in GF(2^8). These work on every byte of the state at once, and a word is a column.
enum { LOW_BITS = 0x01010101 };

static inline U32 doubled(U32 x) { return (x & 0x7fu * LOW_BITS) << 1 ^ (x >> 7 & LOW_BITS) * 0x1b; }

static U32 product(U32 x, U32 y) {
    U32 sum = {0};
    for (int bit = 0; bit < 8; bit++, x = doubled(x)) sum ^= x & (y >> bit & LOW_BITS) * 0xff;
    return sum;
}

// The power 254, which is the product of the powers 2, 4 and so on to 128.
__attribute__((noinline)) static U32 reciprocal(U32 x) {
    U32 all = {LOW_BITS, LOW_BITS, LOW_BITS, LOW_BITS};
    for (int i = 0; i < 7; i++) x = product(x, x), all = product(all, x);
    return all;
}

static inline U32 bytes_rotated(U32 x, int left) {
    u32 wrapped = ((1u << left) - 1) * LOW_BITS;
    return (x << left & ~wrapped) | (x >> (8 - left) & wrapped);
}

static U32 substituted(U32 x) {
    x = reciprocal(x);
    return x ^ bytes_rotated(x, 1) ^ bytes_rotated(x, 2) ^ bytes_rotated(x, 3) ^ bytes_rotated(x, 4) ^ 0x63u * LOW_BITS;
}

static U32 unsubstituted(U32 x) {
    return reciprocal(bytes_rotated(x, 1) ^ bytes_rotated(x, 3) ^ bytes_rotated(x, 6) ^ 0x05u * LOW_BITS);
}

// Row `r` takes its byte from `r × step` columns further on.
static inline U32 rows_shifted(U32 x, int step) {
    U32 shifted = {0};
    EACH_LANE(x)
    shifted[i] = (x[i] & 0xff) | (x[(i + step) % 4] & 0xff00) | (x[(i + 2) % 4] & 0xff0000) |
                 (x[(i + 3 * step) % 4] & 0xff000000);
    return shifted;
}

static inline U32 rows_below(U32 x, int rows) { return x >> 8 * rows | x << (32 - 8 * rows); }

static U32 mixed(U32 x) {
    return doubled(x ^ rows_below(x, 1)) ^ rows_below(x, 1) ^ rows_below(x, 2) ^ rows_below(x, 3);
}

static U32 unmixed(U32 x) { return mixed(x ^ doubled(doubled(x ^ rows_below(x, 2)))); }

WHOLE("aesni.aesenc", U64, (U64)mixed(substituted(rows_shifted((U32)state, 1))) ^ key, U64 state, U64 key)
WHOLE("aesni.aesenclast", U64, (U64)substituted(rows_shifted((U32)state, 1)) ^ key, U64 state, U64 key)
WHOLE("aesni.aesdec", U64, (U64)unmixed(unsubstituted(rows_shifted((U32)state, 3))) ^ key, U64 state, U64 key)
WHOLE("aesni.aesdeclast", U64, (U64)unsubstituted(rows_shifted((U32)state, 3)) ^ key, U64 state, U64 key)
WHOLE("aesni.aesimc", U64, (U64)unmixed((U32)key), U64 key)

INSTRUCTION("aesni.aeskeygenassist", U64, U64 key, u8 round_constant) {
    U32 x = substituted((U32)key);
    return (U64)(U32){x[1], rotated(x[1], 8) ^ round_constant, x[3], rotated(x[3], 8) ^ round_constant};
}

INSTRUCTION("pclmulqdq", U64, U64 a, U64 b, u8 halves) {
    u64 x = halves & 1 ? a[1] : a[0], y = halves & 16 ? b[1] : b[0], low = 0, high = 0;
    for (int bit = 0; bit < 64; bit++)
        if (y >> bit & 1) low ^= x << bit, high ^= x >> 1 >> (63 - bit);
    return (U64){low, high};
}

static u32 crc(u32 sum, u32 data, int bits) {
    sum ^= data;
    while (bits-- > 0) sum = sum >> 1 ^ (sum & 1 ? 0x82f63b78 : 0);
    return sum;
}

WHOLE("sse42.crc32.32.8", u32, crc(sum, data, 8), u32 sum, u8 data)
WHOLE("sse42.crc32.32.16", u32, crc(sum, data, 16), u32 sum, u16 data)
WHOLE("sse42.crc32.32.32", u32, crc(sum, data, 32), u32 sum, u32 data)
WHOLE("sse42.crc32.64.64", u64, crc(crc(sum, data, 32), data >> 32, 32), u64 sum, u64 data)

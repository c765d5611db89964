// The instructions of PTX that rearrange the bits and bytes of integers. The row `bfe.u32` is the function
// `ptx.bfe.u32`, which is an instruction's whole opcode. The few such functions that only libdevice has come last.

#include "../runtime.h"

#define PASTE(left, right) left##right
#define NUMBERED(number) PASTE(instruction, number)
#define NAMED(symbol, result, name, ...) DEFINE(symbol, result, name, __VA_ARGS__)
#define ROW(opcode, result, value, ...)                                                                                \
    NAMED("ptx." opcode, result, NUMBERED(__COUNTER__), __VA_ARGS__) { return value; }

// These take any count, and not only one below the width.
#define WIDTH(value) (8 * (u32)sizeof(value))
#define LEFT(value, count) ((count) < WIDTH(value) ? (value) << (count) : 0)
#define RIGHT(value, count) ((count) < WIDTH(value) ? (value) >> (count) : 0)
#define ONES(type, count) (~LEFT(~(type)0, count))

static u32 least(u32 a, u32 b) { return a < b ? a : b; }

// Bit fields, and the search for the highest bit that differs from the sign. A position and a length have 8 bits.
#define FIELDS(bits, type, signed_type)                                                                                \
    static type extract##bits(type a, u32 start, u32 length, bool is_signed) {                                         \
        start &= 255, length &= 255;                                                                                   \
        u32 top = least(start + length - 1, bits - 1), kept = least(length, bits - least(start, bits));                \
        type fill = is_signed && length != 0 && (a >> top & 1) ? ~ONES(type, kept) : 0;                                \
        return (RIGHT(a, start) & ONES(type, kept)) | fill;                                                            \
    }                                                                                                                  \
    static type insert##bits(type field, type into, u32 start, u32 length) {                                           \
        type mask = LEFT(ONES(type, length & 255), start & 255);                                                       \
        return (into & ~mask) | (LEFT(field, start & 255) & mask);                                                     \
    }                                                                                                                  \
    static u32 find##bits(type a, bool is_signed, bool as_shift) {                                                     \
        a = is_signed && (signed_type)a < 0 ? ~a : a;                                                                  \
        return a == 0 ? ~0u : as_shift ? __builtin_clzg(a) : bits - 1 - __builtin_clzg(a);                             \
    }                                                                                                                  \
    ROW("bfe.u" #bits, type, extract##bits(a, start, length, false), type a, u32 start, u32 length)                    \
    ROW("bfe.s" #bits, type, extract##bits(a, start, length, true), type a, u32 start, u32 length)                     \
    ROW("bfi.b" #bits, type, insert##bits(a, b, start, length), type a, type b, u32 start, u32 length)                 \
    ROW("bfind.u" #bits, u32, find##bits(a, false, false), type a)                                                     \
    ROW("bfind.s" #bits, u32, find##bits(a, true, false), type a)                                                      \
    ROW("bfind.shiftamt.u" #bits, u32, find##bits(a, false, true), type a)                                             \
    ROW("bfind.shiftamt.s" #bits, u32, find##bits(a, true, true), type a)
FIELDS(32, u32, int)
FIELDS(64, u64, long long)

ROW("bmsk.wrap.b32", u32, ONES(u32, length & 31) << (start & 31), u32 start, u32 length)
ROW("bmsk.clamp.b32", u32, LEFT(ONES(u32, length), start), u32 start, u32 length)
ROW("szext.wrap.u32", u32, extract32(a, 0, length & 31, false), u32 a, u32 length)
ROW("szext.wrap.s32", u32, extract32(a, 0, length & 31, true), u32 a, u32 length)
ROW("szext.clamp.u32", u32, extract32(a, 0, least(length, 32), false), u32 a, u32 length)
ROW("szext.clamp.s32", u32, extract32(a, 0, least(length, 32), true), u32 a, u32 length)

// The position of the set bit that is number `offset` from `base`: upward, or for a negative offset downward.
static u32 nth_set(u32 mask, u32 base, int offset) {
    if (offset == 0) return RIGHT(mask, base) & 1 ? base : ~0u;
    int step = offset > 0 ? 1 : -1;
    for (u32 position = base; position < 32; position += step) {
        if (mask >> position & 1) offset -= step;
        if (offset == 0) return position;
    }
    return ~0u;
}
ROW("fns.b32", u32, nth_set(mask, base, offset), u32 mask, u32 base, int offset)

// Funnel shifts of the pair `high:low`, by at most 32.
static u32 funnel_right(u32 low, u32 high, u32 count) { return RIGHT(low, count) | LEFT(high, 32 - count); }
ROW("shf.r.wrap.b32", u32, funnel_right(low, high, count & 31), u32 low, u32 high, u32 count)
ROW("shf.r.clamp.b32", u32, funnel_right(low, high, least(count, 32)), u32 low, u32 high, u32 count)
ROW("shf.l.wrap.b32", u32, funnel_right(low, high, 32 - (count & 31)), u32 low, u32 high, u32 count)
ROW("shf.l.clamp.b32", u32, funnel_right(low, high, 32 - least(count, 32)), u32 low, u32 high, u32 count)

// Any function of three bits, given by its truth table.
static u32 look_up(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
#pragma unroll
    for (int row = 0; row < 8; row++) {
        result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    }
    return result;
}
ROW("lop3.b32", u32, look_up(a, b, c, table), u32 a, u32 b, u32 c, u32 table)

// Each four bits of `choices` pick one byte of the pair `high:low`. Their top bit asks for that byte's sign instead.
static u32 permute(u32 low, u32 high, u32 choices) {
    u32 result = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        u32 choice = choices >> 4 * i, byte = (choice & 4 ? high : low) >> 8 * (choice & 3) & 255;
        result |= (choice & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
    }
    return result;
}
// A mode has four lists of choices, of which the lowest two bits of `c` take one.
#define PERMUTATION(mode, c0, c1, c2, c3)                                                                              \
    ROW("prmt.b32." mode, u32, permute(a, b, c & 2 ? (c & 1 ? c3 : c2) : (c & 1 ? c1 : c0)), u32 a, u32 b, u32 c)
ROW("prmt.b32", u32, permute(a, b, c), u32 a, u32 b, u32 c)
PERMUTATION("f4e", 0x3210, 0x4321, 0x5432, 0x6543)
PERMUTATION("b4e", 0x5670, 0x6701, 0x7012, 0x0123)
PERMUTATION("rc8", 0x0000, 0x1111, 0x2222, 0x3333)
PERMUTATION("ecl", 0x3210, 0x3211, 0x3222, 0x3333)
PERMUTATION("ecr", 0x0000, 0x1110, 0x2210, 0x3210)
PERMUTATION("rc16", 0x1010, 0x3232, 0x1010, 0x3232)

// Lane `index` of a word that has lanes of `bits` bits. The names end in PTX's letter for a sign.
static u32 lane_u(u32 word, int index, int bits) { return word << (32 - bits - bits * index) >> (32 - bits); }
static int lane_s(u32 word, int index, int bits) { return (int)(word << (32 - bits - bits * index)) >> (32 - bits); }

// Dot products of four bytes with four, or of two halves with the low or the high two bytes.
#define TERM(x, y, a_bits, i, j) (u32)lane_##x(a, i, a_bits) * (u32)lane_##y(b, j, 8)
#define DOT_PRODUCTS(x, y)                                                                                             \
    ROW("dp4a." #x "32." #y "32", u32,                                                                                 \
        c + TERM(x, y, 8, 0, 0) + TERM(x, y, 8, 1, 1) + TERM(x, y, 8, 2, 2) + TERM(x, y, 8, 3, 3), u32 a, u32 b, u32 c) \
    ROW("dp2a.lo." #x "32." #y "32", u32, c + TERM(x, y, 16, 0, 0) + TERM(x, y, 16, 1, 1), u32 a, u32 b, u32 c)        \
    ROW("dp2a.hi." #x "32." #y "32", u32, c + TERM(x, y, 16, 0, 2) + TERM(x, y, 16, 1, 3), u32 a, u32 b, u32 c)
DOT_PRODUCTS(u, u)
DOT_PRODUCTS(u, s)
DOT_PRODUCTS(s, u)
DOT_PRODUCTS(s, s)

// Products of the low 24 bits. `hi` is bits 16 to 47.
#define LOW_24(x) ((u32)lane_##x(a, 0, 24) * (u32)lane_##x(b, 0, 24))
#define HIGH_24(x) (u32)((long long)lane_##x(a, 0, 24) * lane_##x(b, 0, 24) >> 16)
#define PRODUCTS_24(x)                                                                                                 \
    ROW("mul24.lo." #x "32", u32, LOW_24(x), u32 a, u32 b)                                                             \
    ROW("mul24.hi." #x "32", u32, HIGH_24(x), u32 a, u32 b)                                                            \
    ROW("mad24.lo." #x "32", u32, LOW_24(x) + c, u32 a, u32 b, u32 c)                                                  \
    ROW("mad24.hi." #x "32", u32, HIGH_24(x) + c, u32 a, u32 b, u32 c)
PRODUCTS_24(u)
PRODUCTS_24(s)

// Two numbers saturate to fields of `bits` bits, with `a` above `b`. The low bits of `c` fill the rest of the word.
static u32 saturated(int a, int least, int bits) {
    int most = least + (1 << bits) - 1;
    return (a < least ? least : a > most ? most : a) & ONES(u32, bits);
}
#define PAIR(least, bits) (saturated(a, least, bits) << bits | saturated(b, least, bits))
#define PACKS(bits)                                                                                                    \
    ROW("cvt.pack.sat.u" #bits ".s32.b32", u32, c << 2 * bits | PAIR(0, bits), int a, int b, u32 c)                    \
    ROW("cvt.pack.sat.s" #bits ".s32.b32", u32, c << 2 * bits | PAIR(-(1 << (bits - 1)), bits), int a, int b, u32 c)
PACKS(2)
PACKS(4)
PACKS(8)
ROW("cvt.pack.sat.u16.s32", u32, PAIR(0, 16), int a, int b)
ROW("cvt.pack.sat.s16.s32", u32, PAIR(-32768, 16), int a, int b)

// The video instructions on whole words, in the forms that fuse an addition.
ROW("vadd.u32.u32.u32.add", u32, a + b + c, u32 a, u32 b, u32 c)
ROW("vshl.u32.u32.u32.clamp.add", u32, LEFT(a, b) + c, u32 a, u32 b, u32 c)
ROW("vshr.u32.u32.u32.clamp.add", u32, RIGHT(a, b) + c, u32 a, u32 b, u32 c)

#define LIBDEVICE(name, value, ...) NAMED("libdevice." name, u32, NUMBERED(__COUNTER__), __VA_ARGS__) { return value; }
LIBDEVICE("ffs", __builtin_ffs(a), int a)
LIBDEVICE("ffsll", __builtin_ffsll(a), long long a)
LIBDEVICE("byte_perm", permute(a, b, c & 0x7777), u32 a, u32 b, u32 c)
// Averages that cannot overflow: the bits that both have, and half of the bits that only one has.
LIBDEVICE("hadd", (a & b) + ((a ^ b) >> 1), int a, int b)
LIBDEVICE("uhadd", (a & b) + ((a ^ b) >> 1), u32 a, u32 b)
LIBDEVICE("rhadd", (a | b) - ((a ^ b) >> 1), int a, int b)
LIBDEVICE("urhadd", (a | b) - ((a ^ b) >> 1), u32 a, u32 b)
LIBDEVICE("vhaddu2", (a & b) + ((a ^ b) >> 1 & 0x7fff7fff), u32 a, u32 b)
LIBDEVICE("vhaddu4", (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f), u32 a, u32 b)

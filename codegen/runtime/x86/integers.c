// The instructions of SSE2 on integers, and the commonest of SSSE3 and SSE4.

#include "x86.h"

static inline int clamp(int x, int least, int most) { return x < least ? least : x > most ? most : x; }

static inline u32 distance(U8 a, U8 b, int i) { return a[i] > b[i] ? a[i] - b[i] : b[i] - a[i]; }

#define SUM_OF_FOUR(at) (distance(a, b, at) + distance(a, b, at + 1) + distance(a, b, at + 2) + distance(a, b, at + 3))

BY_LANE("sse2.pavg.b", U8, (a[i] + b[i] + 1) >> 1, U8 a, U8 b)
BY_LANE("sse2.pavg.w", U16, (a[i] + b[i] + 1) >> 1, U16 a, U16 b)
BY_LANE("sse2.pmulh.w", I16, a[i] * b[i] >> 16, I16 a, I16 b)
BY_LANE("sse2.pmulhu.w", U16, (u32)a[i] * b[i] >> 16, U16 a, U16 b)
BY_LANE("sse2.pmadd.wd", U32, (u32)(a[2 * i] * b[2 * i]) + (u32)(a[2 * i + 1] * b[2 * i + 1]), I16 a, I16 b)
BY_LANE("sse2.psad.bw", U64, SUM_OF_FOUR(8 * i) + SUM_OF_FOUR(8 * i + 4), U8 a, U8 b)
BY_BIT("sse2.pmovmskb.128", a[i] < 0, I8 a)

#define JOINED (i < LANES(a) ? a[i % LANES(a)] : b[i % LANES(a)])

BY_LANE("sse2.packsswb.128", I8, clamp(JOINED, -128, 127), I16 a, I16 b)
BY_LANE("sse2.packuswb.128", U8, clamp(JOINED, 0, 255), I16 a, I16 b)
BY_LANE("sse2.packssdw.128", I16, clamp(JOINED, -32768, 32767), I32 a, I32 b)
BY_LANE("sse41.packusdw", U16, clamp(JOINED, 0, 65535), I32 a, I32 b)

// A count past the width shifts every bit out. It is a number, or the low half of a vector.
#define SHIFT(name, size, T, value)                                                                                    \
    WHOLE("sse2." name "i." size, T, value(count), T a, u32 count)                                                     \
    WHOLE("sse2." name "." size, T, value(((U64)counts)[0]), T a, T counts)

#define WIDTH (8 * sizeof a[0])
#define LEFT(count) (count < WIDTH ? a << (int)count : a ^ a)
#define RIGHT(count) (count < WIDTH ? a >> (int)count : a ^ a)
#define RIGHT_WITH_SIGN(count) (a >> (int)(count < WIDTH ? count : WIDTH - 1))

SHIFT("psll", "w", U16, LEFT)
SHIFT("psll", "d", U32, LEFT)
SHIFT("psll", "q", U64, LEFT)
SHIFT("psrl", "w", U16, RIGHT)
SHIFT("psrl", "d", U32, RIGHT)
SHIFT("psrl", "q", U64, RIGHT)
SHIFT("psra", "w", I16, RIGHT_WITH_SIGN)
SHIFT("psra", "d", I32, RIGHT_WITH_SIGN)

static inline u8 byte_of(U32 words, u32 position) { return words[position / 4 % 4] >> position % 4 * 8; }

BY_LANE("ssse3.pshuf.b.128", U8, order[i] < 0 ? 0 : byte_of((U32)a, order[i]), U8 a, I8 order)
BY_LANE("ssse3.pmadd.ub.sw.128", I16, clamp(a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1], -32768, 32767),
        U8 a, I8 b)
BY_LANE("ssse3.pmul.hr.sw.128", I16, (a[i] * b[i] + 0x4000) >> 15, I16 a, I16 b)
BY_LANE("sse41.pblendvb", I8, mask[i] < 0 ? b[i] : a[i], I8 a, I8 b, I8 mask)
WHOLE("sse41.ptestz", int, ((a & b)[0] | (a & b)[1]) == 0, U64 a, U64 b)
WHOLE("sse41.ptestc", int, ((~a & b)[0] | (~a & b)[1]) == 0, U64 a, U64 b)

// Word `at` of eight, and zero past those.
static inline u32 word_of(U32 low, U32 high, u32 at) { return at < 4 ? low[at % 4] : at < 8 ? high[at % 4] : 0; }

static inline U32 joined_right(U32 high, U32 low, u32 bytes) {
    U32 words = {0};
    u32 first = bytes / 4, bits = bytes % 4 * 8;
    EACH_LANE(words) {
        words[i] = word_of(low, high, first + i) >> bits | word_of(low, high, first + i + 1) << 1 << (31 - bits);
    }
    return words;
}

WHOLE("asm.palignr", U32, joined_right(high, low, bytes), U32 high, U32 low, u8 bytes)
WHOLE("asm.paddd", U32, a + b, U32 a, U32 b)
BY_LANE("asm.pshufd", U32, a[order >> 2 * i & 3], U32 a, u8 order)
WHOLE("asm.pslldq", U32, joined_right(a, a ^ a, bytes > 15 ? 0 : 16 - bytes), U32 a, u8 bytes)
WHOLE("asm.pxor", U32, a ^ b, U32 a, U32 b)

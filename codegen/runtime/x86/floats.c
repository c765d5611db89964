// The instructions of SSE, SSE2 and SSE4.1 on floats. The rounding mode is always to the nearest.

#include "x86.h"

// With a NaN, or with two zeros, these give their second operand.
#define MIN(x, y) (x < y ? x : y)
#define MAX(x, y) (x > y ? x : y)

// Each predicate is the set of the four outcomes for which it holds.
enum { LT = 1, EQ = 2, GT = 4, NAN = 8 };

static inline int outcomes_of(u8 predicate) {
    u32 first = EQ | LT << 4 | (LT | EQ) << 8 | NAN << 12;
    // Bit 2 negates a predicate, and bit 3 changes what it says of a NaN.
    return (first >> predicate % 4 * 4 & 15) ^ (predicate & 4 ? 15 : 0) ^ (predicate & 8 ? NAN : 0);
}

#define HOLDS(x, y) ((x < y ? LT : x == y ? EQ : x > y ? GT : NAN) & outcomes_of(predicate) ? -1 : 0)

#define ORDERS(prefix, scalar, F)                                                                                      \
    WHOLE(prefix "eq." scalar, int, a[0] == b[0], F a, F b)                                                            \
    WHOLE(prefix "neq." scalar, int, a[0] != b[0], F a, F b)                                                           \
    WHOLE(prefix "lt." scalar, int, a[0] < b[0], F a, F b)                                                             \
    WHOLE(prefix "le." scalar, int, a[0] <= b[0], F a, F b)                                                            \
    WHOLE(prefix "gt." scalar, int, a[0] > b[0], F a, F b)                                                             \
    WHOLE(prefix "ge." scalar, int, a[0] >= b[0], F a, F b)

// A number that does not fit, and a NaN, become the least integer.
#define TO_I32(x) (x >= -0x1p31f && x < 0x1p31f ? (int)x : -__INT_MAX__ - 1)
#define TO_I64(x) (x >= -0x1p63f && x < 0x1p63f ? (long long)x : -__LONG_LONG_MAX__ - 1)
#define NEAREST(x) __builtin_elementwise_roundeven(x)

// Bit 2 of the mode asks for the current one.
#define ROUNDED(x)                                                                                                     \
    (mode & 4 || mode % 4 == 0 ? NEAREST(x)                                                                            \
     : mode % 4 == 1           ? __builtin_elementwise_floor(x)                                                        \
     : mode % 4 == 2           ? __builtin_elementwise_ceil(x)                                                         \
                               : __builtin_elementwise_trunc(x))

#define FORMAT(set, packed, scalar, number, F, I)                                                                      \
    BY_LANE(set ".min." packed, F, MIN(a[i], b[i]), F a, F b)                                                          \
    BY_LANE(set ".max." packed, F, MAX(a[i], b[i]), F a, F b)                                                          \
    LOW_LANE(set ".min." scalar, F, MIN(a[0], b[0]), F a, F b)                                                         \
    LOW_LANE(set ".max." scalar, F, MAX(a[0], b[0]), F a, F b)                                                         \
    WHOLE("asm.min" scalar, number, MIN(a, b), number a, number b)                                                     \
    WHOLE("asm.max" scalar, number, MAX(a, b), number a, number b)                                                     \
    INSTRUCTION(set ".cmp." packed, F, F a, F b, u8 predicate) {                                                       \
        I masks = {0};                                                                                                 \
        EACH_LANE(a) masks[i] = HOLDS(a[i], b[i]);                                                                     \
        return (F)masks;                                                                                               \
    }                                                                                                                  \
    INSTRUCTION(set ".cmp." scalar, F, F a, F b, u8 predicate) {                                                       \
        I masks = (I)a;                                                                                                \
        masks[0] = HOLDS(a[0], b[0]);                                                                                  \
        return (F)masks;                                                                                               \
    }                                                                                                                  \
    ORDERS(set ".comi", scalar, F)                                                                                     \
    ORDERS(set ".ucomi", scalar, F)                                                                                    \
    BY_BIT(set ".movmsk." packed, ((I)a)[i] < 0, F a)                                                                  \
    WHOLE(set ".cvt" scalar "2si", int, TO_I32(NEAREST(a[0])), F a)                                                    \
    WHOLE(set ".cvt" scalar "2si64", long long, TO_I64(NEAREST(a[0])), F a)                                            \
    WHOLE(set ".cvtt" scalar "2si", int, TO_I32(a[0]), F a)                                                            \
    WHOLE(set ".cvtt" scalar "2si64", long long, TO_I64(a[0]), F a)                                                    \
    WHOLE("asm.sqrt" scalar, number, __builtin_elementwise_sqrt(a), number a)                                          \
    WHOLE("asm.fmadd" scalar, number, __builtin_elementwise_fma(a, b, c), number a, number b, number c)                \
    BY_LANE("sse2.cvt" packed "2dq", I32, i < LANES(a) ? TO_I32(NEAREST(a[i])) : 0, F a)                               \
    BY_LANE("sse2.cvtt" packed "2dq", I32, i < LANES(a) ? TO_I32(a[i]) : 0, F a)                                       \
    BY_LANE("sse41.round." packed, F, ROUNDED(a[i]), F a, u32 mode)                                                    \
    LOW_LANE("sse41.round." scalar, F, ROUNDED(b[0]), F a, F b, u32 mode)                                              \
    WHOLE("asm.round" scalar, number, ROUNDED(a), number a, u8 mode)                                                   \
    BY_LANE("sse41.blendv" packed, F, ((I)mask)[i] < 0 ? b[i] : a[i], F a, F b, F mask)

FORMAT("sse", "ps", "ss", float, F32, I32)
FORMAT("sse2", "pd", "sd", double, F64, I64)

// A processor may give any estimate that is good to 11 bits.
BY_LANE("sse.rcp.ps", F32, 1 / a[i], F32 a)
LOW_LANE("sse.rcp.ss", F32, 1 / a[0], F32 a)
BY_LANE("sse.rsqrt.ps", F32, 1 / __builtin_sqrtf(a[i]), F32 a)
LOW_LANE("sse.rsqrt.ss", F32, 1 / __builtin_sqrtf(a[0]), F32 a)

BY_LANE("sse2.cvtpd2ps", F32, i < 2 ? (float)a[i] : 0, F64 a)
LOW_LANE("sse2.cvtsd2ss", F32, (float)b[0], F32 a, F64 b)

// Every exception is masked, and none has been raised.
INSTRUCTION("sse.stmxcsr", void, u32 *status) { *status = 0x1f80; }

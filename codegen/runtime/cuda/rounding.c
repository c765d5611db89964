// Soft float, for the arithmetic and the conversions that round in a direction which SPIR-V's do not have.
//
// Each function takes and gives the bits of its floats. It computes a significand with a few digits to spare, whose
// lowest bit is set if anything was lost, and `pack` rounds that once. So subnormal numbers are right on any device.

#include "../runtime.h"

#define INLINE static inline __attribute__((always_inline))

// As SPIR-V numbers them.
typedef enum { TO_NEAREST, TO_ZERO, UPWARD, DOWNWARD } Mode;

// The bits of the exponent, times 256, plus those of the fraction.
typedef u32 Format;

INLINE int fraction_bits(Format format) { return format & 255; }
INLINE int bias(Format format) { return (1 << ((format >> 8) - 1)) - 1; }
INLINE u64 sign_bit(Format format) { return 1ull << ((format >> 8) + fraction_bits(format)); }
INLINE u64 infinity(Format format) { return sign_bit(format) - (1ull << fraction_bits(format)); }
INLINE u64 not_a_number(Format format) { return sign_bit(format) - 1; }
INLINE u64 with_sign(bool is_negative, u64 magnitude, Format format) {
    return is_negative ? magnitude | sign_bit(format) : magnitude;
}

// A finite one is `significand * 2^exponent`, and unless it is zero its significand has the hidden bit's position.
typedef struct {
    bool is_negative, is_zero, is_infinite, is_nan;
    u64 significand;
    int exponent;
} Number;

INLINE Number unpack(u64 bits, Format format) {
    int fraction = fraction_bits(format);
    u64 magnitude = bits & (sign_bit(format) - 1);
    int field = magnitude >> fraction == 0 ? 1 : magnitude >> fraction;
    u64 significand = magnitude - ((u64)(field - 1) << fraction);
    int shift = __builtin_clzll(significand | 1) - (63 - fraction);
    return (Number){bits != magnitude,           magnitude == 0,       magnitude == infinity(format),
                    magnitude > infinity(format), significand << shift, field - bias(format) - fraction - shift};
}

// Rounds `significand * 2^exponent`, which is not zero.
static u64 pack(bool is_negative, u64 significand, int exponent, Format format, Mode mode) {
    int shift = __builtin_clzll(significand), field = exponent - shift + 63 + bias(format);
    significand <<= shift;
    // A subnormal result keeps fewer digits. `rest` is what is dropped, as a fraction of the last one that is kept.
    int dropped = 63 - fraction_bits(format) + (field < 1 ? 1 - field : 0);
    u64 kept = dropped < 64 ? significand >> dropped : 0;
    u64 rest = dropped < 64 ? significand << (64 - dropped) : dropped == 64 ? significand : 1;
    bool is_away = mode == (is_negative ? DOWNWARD : UPWARD);
    if (field > 2 * bias(format)) {
        return with_sign(is_negative, infinity(format) - (mode == TO_NEAREST || is_away ? 0 : 1), format);
    }
    kept += mode == TO_NEAREST ? (rest | (kept & 1)) > 1ull << 63 : is_away && rest != 0;
    // The hidden bit adds one to the exponent's field, and so does a carry out of the significand.
    return with_sign(is_negative, ((u64)(field < 1 ? 0 : field - 1) << fraction_bits(format)) + kept, format);
}

DEFINE("cuda.narrow", u64, narrow, u64 bits, Format from, Format to, Mode mode) {
    Number a = unpack(bits, from);
    if (a.is_nan) return not_a_number(to);
    if (a.is_zero || a.is_infinite) return with_sign(a.is_negative, a.is_zero ? 0 : infinity(to), to);
    return pack(a.is_negative, a.significand, a.exponent, to, mode);
}

DEFINE("cuda.from.integer", u64, from_integer, u64 value, int is_signed, Format to, Mode mode) {
    bool is_negative = is_signed && (long long)value < 0;
    return value == 0 ? 0 : pack(is_negative, is_negative ? -value : value, 0, to, mode);
}

// Long division, one bit at a time.
DEFINE("cuda.divide", u64, divide, u64 dividend, u64 divisor, Format format, Mode mode) {
    Number a = unpack(dividend, format), b = unpack(divisor, format);
    bool is_negative = a.is_negative != b.is_negative;
    if (a.is_nan || b.is_nan || (a.is_zero && b.is_zero) || (a.is_infinite && b.is_infinite)) return not_a_number(format);
    if (a.is_infinite || b.is_zero) return with_sign(is_negative, infinity(format), format);
    if (a.is_zero || b.is_infinite) return with_sign(is_negative, 0, format);
    int digits = fraction_bits(format) + 4;
    u64 quotient = 0, rest = a.significand;
    for (int i = 0; i < digits; i++) {
        bool fits = rest >= b.significand;
        quotient = quotient << 1 | fits;
        rest = (fits ? rest - b.significand : rest) << 1;
    }
    return pack(is_negative, quotient | (rest != 0), a.exponent - b.exponent - (digits - 1), format, mode);
}

// The square root, one bit at a time. Each step brings down two bits of the operand.
DEFINE("cuda.root", u64, root, u64 bits, Format format, Mode mode) {
    Number a = unpack(bits, format);
    if (a.is_nan || (a.is_negative && !a.is_zero)) return not_a_number(format);
    if (a.is_zero || a.is_infinite) return bits;
    int shift = 62 - fraction_bits(format), digits = fraction_bits(format) + 4;
    shift += (a.exponent - shift) & 1;
    u64 pending = a.significand << shift, result = 0, rest = 0;
    for (int i = 0; i < digits; i++, pending <<= 2) {
        u64 trial = result << 2 | 1;
        rest = rest << 2 | pending >> 62;
        result = result << 1 | (rest >= trial);
        rest -= rest >= trial ? trial : 0;
    }
    return pack(false, result | (rest != 0), (a.exponent - shift) / 2 + 32 - digits, format, mode);
}

#define FUSED fused_single
#define SYMBOL "cuda.fma.f32"
#define WIDE u64
#include "fused.h"

#define FUSED fused_double
#define SYMBOL "cuda.fma.f64"
#define WIDE unsigned _BitInt(128)
#include "fused.h"

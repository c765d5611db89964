// The functions whose results are exact. They work on bits, so they need no fused multiply-add and no subnormals.

#include "mended.h"

// `significand * 2^(exponent - BIAS - FRACTION_BITS)`, whose significand has its highest bit at `HIDDEN_BIT`.
typedef struct {
    Bits significand;
    int exponent;
} Number;

INLINE Bits magnitude_of(T x) { return to_bits(x) & ~SIGN_BIT; }
INLINE bool has_exponent(T x) { return magnitude_of(x) - 1 < INFINITY_BITS - 1; }

INLINE Number normalised(Bits significand, int exponent) {
    int shift = __builtin_clzg(significand) - (FLOAT_BITS - 1 - FRACTION_BITS);
    return (Number){significand << shift, exponent - shift};
}

INLINE Number unpack(T x) {
    Bits magnitude = magnitude_of(x);
    if (magnitude < HIDDEN_BIT) return normalised(magnitude, 1);
    return (Number){magnitude % HIDDEN_BIT + HIDDEN_BIT, magnitude >> FRACTION_BITS};
}

// The magnitude of the nearest float.
INLINE Bits pack(Number x) {
    if (x.exponent >= TOP_EXPONENT) return INFINITY_BITS;
    if (x.exponent > 0) return ((Bits)(x.exponent - 1) << FRACTION_BITS) + x.significand;
    int dropped = __builtin_elementwise_min(1 - x.exponent, FRACTION_BITS + 2);
    Bits is_odd = x.significand >> dropped & 1;
    return (x.significand + ((Bits)1 << (dropped - 1)) - 1 + is_odd) >> dropped;
}

OPENCL T mended_ldexp(T x, int power) {
    if (!has_exponent(x)) return x;
    Number number = unpack(x);
    number.exponent += __builtin_elementwise_max(__builtin_elementwise_min(power, 2 * TOP_EXPONENT), -2 * TOP_EXPONENT);
    return from_bits(pack(number) | (to_bits(x) & SIGN_BIT));
}

OPENCL int mended_ilogb(T x) {
    return has_exponent(x) ? unpack(x).exponent - BIAS : magnitude_of(x) == 0 ? -__INT_MAX__ - 1 : __INT_MAX__;
}

OPENCL T mended_logb(T x) { return has_exponent(x) ? mended_ilogb(x) : magnitude_of(x) == 0 ? -INFINITY : fabs(x); }

OPENCL T mended_frexp(T x, int *power) {
    *power = has_exponent(x) ? mended_ilogb(x) + 1 : 0;
    return mended_ldexp(x, -*power);
}

// Long division, one bit at a time. `quotient` gets the low bits of the quotient's magnitude.
INLINE T remainder_of(T x, T y, bool rounds_to_nearest, u32 *quotient) {
    *quotient = 0;
    if (magnitude_of(x) >= INFINITY_BITS || magnitude_of(y) - 1 >= INFINITY_BITS) return NAN;
    if (!has_exponent(x) || !has_exponent(y)) return x;
    Number dividend = unpack(x), divisor = unpack(y);
    int steps = dividend.exponent - divisor.exponent + 1;
    if (steps < 0) return x;

    // Each step ends by doubling the rest, so at last it counts in halves of the divisor's last place.
    Bits rest = dividend.significand, sign = to_bits(x) & SIGN_BIT;
    for (; steps > 0; steps--) {
        bool fits = rest >= divisor.significand;
        *quotient = *quotient << 1 | fits;
        rest = (fits ? rest - divisor.significand : rest) << 1;
    }
    if (rounds_to_nearest && rest + (*quotient & 1) > divisor.significand) {
        rest = 2 * divisor.significand - rest;
        sign ^= SIGN_BIT;
        ++*quotient;
    }
    if (rest == 0) return from_bits(sign);
    Number result =
        rest >= 2 * HIDDEN_BIT ? (Number){rest >> 1, divisor.exponent} : normalised(rest, divisor.exponent - 1);
    return from_bits(pack(result) | sign);
}

OPENCL T mended_fmod(T x, T y) { return remainder_of(x, y, false, &(u32){}); }
OPENCL T mended_remainder(T x, T y) { return remainder_of(x, y, true, &(u32){}); }

// OpenCL asks for seven bits of the quotient.
OPENCL T mended_remquo(T x, T y, int *quotient) {
    u32 magnitude;
    T rest = remainder_of(x, y, true, &magnitude);
    int low = magnitude % 128;
    *quotient = (to_bits(x) ^ to_bits(y)) & SIGN_BIT ? -low : low;
    return rest;
}
